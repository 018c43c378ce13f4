"""Finds the passage nearest to a question, with the ONNX back end of Sentence Transformers."""

import sys

from common import PASSAGES, QUESTION, digest
from sentence_transformers import SentenceTransformer

model = SentenceTransformer(sys.argv[1], backend="onnx", model_kwargs={"export": False})
vectors = model.encode([QUESTION, *PASSAGES])
print(PASSAGES[model.similarity(vectors[:1], vectors[1:]).argmax()])
print(digest(vectors))
