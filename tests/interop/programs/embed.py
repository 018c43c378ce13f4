"""Embeds sentences with fastembed: here, in its own workers, and in a pool of spawned ones."""

import hashlib
import multiprocessing
import sys

import numpy as np
from fastembed import TextEmbedding

SENTENCES = [f"The cat sat on mat number {it}." for it in range(16)]


def embed(parallel):
    model = TextEmbedding(
        "sentence-transformers/all-MiniLM-L6-v2", specific_model_path=sys.argv[1], threads=1
    )
    vectors = np.stack(list(model.embed(SENTENCES, batch_size=4, parallel=parallel)))
    return vectors.shape, hashlib.sha256(vectors.tobytes()).hexdigest()


if __name__ == "__main__":
    print(embed(None))
    print(embed(2))
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        print(*pool.map(embed, [None, None]), sep="\n")
