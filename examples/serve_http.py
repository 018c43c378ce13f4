"""Embeds text over HTTP, with aiohttp in front of an ensemble on an in-process Triton.

    pip install ".[examples]" && devmem install onnxruntime && devmem install triton
    python examples/serve_http.py [--port 8000]

    curl 127.0.0.1:8000/embed -d "The cat is asleep."  # {"embedding": [384 numbers]}
    curl 127.0.0.1:8000/statistics                     # {"requests": 1, "batches": 1}

Only a text's first 128 tokens count. Ctrl-C stops the server, once it has answered its requests.
"""

from __future__ import annotations

import argparse
import socket
from typing import Any

import numpy as np
from aiohttp import web
from huggingface_hub import hf_hub_download
from serve_onnx import tokenize_tightly
from similar_sentences import MODEL, WIDTH, load_tokenizer

from devmem import triton


def pool(last_hidden_state: Any, attention_mask: Any) -> dict[str, Any]:
    """The mean of each text's tokens, scaled to unit length."""
    sums = last_hidden_state.sum(axis=1, where=attention_mask[..., None] == 1)
    return {"embedding": sums / np.linalg.norm(sums, axis=1, keepdims=True)}


def add_embedder(server: triton.Server) -> triton.Model:
    """Adds three steps, and an ensemble that joins their tensors by name."""
    load_tokenizer()  # now, and not in the first request
    ids = "int64", [-1]
    # Texts that come within 10 ms are padded to one length, so the later steps batch them too.
    server.add_model(
        "tokenize",
        tokenize_tightly,
        inputs={"text": (str, [])},
        outputs={"input_ids": ids, "attention_mask": ids, "token_type_ids": ids},
        max_batch_size=16,
        batch_delay=0.01,
    )
    path = hf_hub_download(MODEL, "onnx/model.onnx")
    server.add_model("minilm", path, max_batch_size=16, batch_delay=0.002)
    server.add_model(
        "pool",
        pool,
        inputs={"last_hidden_state": ("float32", [-1, WIDTH]), "attention_mask": ids},
        outputs={"embedding": ("float32", [WIDTH])},
        max_batch_size=16,
    )
    return server.add_model("embed", ["tokenize", "minilm", "pool"])


def make_app(server: triton.Server) -> web.Application:
    embedder = add_embedder(server)

    async def embed(request: web.Request) -> web.Response:
        text = await request.read()
        if not text.strip():
            raise web.HTTPBadRequest(text="send the text as the request's body")
        try:
            outputs = await embedder.arun({"text": [[text]]})
        except triton.InvalidArgumentError as error:  # such as text that is not UTF-8
            raise web.HTTPBadRequest(text=str(error)) from None
        return web.json_response({"embedding": outputs["embedding"].as_numpy()[0].tolist()})

    async def statistics(request: web.Request) -> web.Response:
        (counts,) = server.model("minilm").statistics()["model_stats"]
        return web.json_response(
            {"requests": counts["inference_count"], "batches": counts["execution_count"]}
        )

    app = web.Application(client_max_size=2**16)  # a larger body gets 413
    app.add_routes([web.post("/embed", embed), web.get("/statistics", statistics)])
    return app


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--port", type=int, default=8000, help="0 takes any that is free")
    port = parser.parse_args().port
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        parser.error(f"cannot listen on port {port}: {error}")
    with listener, triton.Server() as server:
        web.run_app(make_app(server), sock=listener, print=lambda it: print(it, flush=True))


if __name__ == "__main__":
    main()
