"""Embeds each line of a text file on a local Dask cluster, with one session in each worker.

pip install ".[examples]" "dask[distributed]" && devmem install onnxruntime
python examples/embed_on_dask.py corpus.txt embeddings.npy [--workers 2]
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import similar_sentences
from distributed import Client, LocalCluster, progress
from huggingface_hub import hf_hub_download

from devmem import ort

BATCH = 32


def embed_all(client: Client, session: ort.InferenceSession, lines: Sequence[str]) -> Any:
    """The session goes to each worker once, as its recipe. The results come back as Buffers."""
    client.upload_file(similar_sentences.__file__)
    everywhere = client.scatter(session, broadcast=True, hash=False)
    batches = [lines[start : start + BATCH] for start in range(0, len(lines), BATCH)]
    futures = [client.submit(similar_sentences.embed, everywhere, it, pure=False) for it in batches]
    progress(futures)
    return np.concatenate([buffer.as_numpy() for buffer in client.gather(futures)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()
    try:
        with args.corpus.open(encoding="utf-8-sig") as corpus:
            lines = [line.rstrip("\n") for line in corpus]
    except (OSError, UnicodeError) as error:
        parser.error(f"cannot read {args.corpus} as UTF-8: {error}")
    if not lines or args.workers < 1 or not args.output.parent.is_dir():
        parser.error("it needs a line to embed, a worker, and a folder for the output")

    options = ort.SessionOptions()
    options.intra_op_num_threads = 1  # the workers share the cores
    path = hf_hub_download(similar_sentences.MODEL, "onnx/model.onnx")
    cluster = LocalCluster(
        n_workers=args.workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
    )
    with cluster, Client(cluster) as client:
        embeddings = embed_all(client, ort.InferenceSession(path, options), lines)
    with args.output.open("wb") as output:
        np.save(output, embeddings)
    print(f"\nWrote {len(embeddings)} embeddings to {args.output}")


if __name__ == "__main__":
    main()
