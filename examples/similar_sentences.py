"""Embeds sentences with all-MiniLM-L6-v2 into a Buffer, and prints which are alike.

    python examples/similar_sentences.py ["A sentence." "Another one." ...]

The first run downloads the model (90 MB) from Hugging Face.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from devmem import Buffer, ort

MODEL = "Xenova/all-MiniLM-L6-v2"
WIDTH = 384
SENTENCES = [
    "The cat is asleep on the sofa.",
    "How do I free GPU memory?",
    "Bake the bread for forty minutes.",
    "A kitten naps on the couch.",
    "My graphics card has run out of RAM.",
    "The loaf needs more time in the oven.",
]


@functools.cache
def load_tokenizer() -> Any:
    tokenizer: Any = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # from version 1.0


def tokenize(sentences: Sequence[str]) -> dict[str, Buffer]:
    """The model's inputs. Its tokenizer pads or cuts each sentence to 128 tokens."""
    rows = load_tokenizer().encode_batch(list(sentences))
    return {
        "input_ids": Buffer.from_array([row.ids for row in rows]),
        "attention_mask": Buffer.from_array([row.attention_mask for row in rows]),
        "token_type_ids": Buffer.from_array([row.type_ids for row in rows]),
    }


def embed(session: ort.InferenceSession, sentences: Sequence[str]) -> Buffer:
    """One vector of unit length for each sentence."""
    inputs = tokenize(sentences)
    mask = inputs["attention_mask"].as_numpy()
    with Buffer.alloc((*mask.shape, WIDTH), "float32") as tokens:
        session.run(None, inputs, out={"last_hidden_state": tokens})
        sums = (tokens.as_numpy() * mask[..., None]).sum(axis=1)
    return Buffer.from_array(sums / np.linalg.norm(sums, axis=1, keepdims=True), dtype="float32")


def main() -> None:
    sentences = sys.argv[1:] or SENTENCES
    if len(sentences) < 2:
        sys.exit(__doc__)
    with ort.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx")) as session:
        embeddings = embed(session, sentences)
    print(f"ONNX Runtime {ort.get_version_string()} gave {embeddings}\n")

    vectors = embeddings.as_numpy()
    similarity = vectors @ vectors.T
    np.fill_diagonal(similarity, -1)
    for sentence, scores in zip(sentences, similarity):
        print(f"{scores.max():.2f}  {sentence}  ~  {sentences[scores.argmax()]}")


if __name__ == "__main__":
    main()
