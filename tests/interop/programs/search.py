"""Stores passages in Chroma, with its default embedding, and asks a question."""

import shutil
import sys

import chromadb
from chromadb.utils.embedding_functions import ONNXMiniLM_L6_V2
from common import PASSAGES, QUESTION, digest

shutil.copytree(sys.argv[1], ONNXMiniLM_L6_V2.DOWNLOAD_PATH / "onnx")  # so it downloads nothing
client = chromadb.EphemeralClient(chromadb.Settings(anonymized_telemetry=False))
collection = client.create_collection("passages")
collection.add(ids=["a", "b", "c"], documents=PASSAGES)
print(collection.query(query_texts=[QUESTION], n_results=1)["documents"][0][0])
print(digest(collection.get(include=["embeddings"])["embeddings"]))
