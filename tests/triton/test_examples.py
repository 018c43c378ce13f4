"""The examples that serve all-MiniLM-L6-v2, each run as a user would run it."""

import asyncio
import contextlib
import json
import re
import signal
import socket
import subprocess
import sys

import aiohttp
import numpy as np
import pytest
from huggingface_hub import hf_hub_download

from devmem import ort
from examples import similar_sentences
from tests.support import ROOT

# No two have as many tokens, so any batch mixes lengths. The last is cut to 128.
TEXTS = ["Été à 東京\0" + " cat" * count for count in (*range(0, 62, 2), 200)]


def command(example, *arguments):
    return [sys.executable, ROOT / "examples" / f"{example}.py", *arguments]


def embed_directly(texts):
    with ort.InferenceSession(hf_hub_download(similar_sentences.MODEL, "onnx/model.onnx")) as it:
        return similar_sentences.embed(it, texts).to_numpy()


@contextlib.contextmanager
def serving():
    """The process of serve_http.py, and its address."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command("serve_http", "--port=0"), **pipes) as process:
        try:
            output = ""
            while not (found := re.search(r"Running on (http://127\.0\.0\.1:\d+)", output)):
                line = process.stdout.readline()
                assert line, f"it ended before it listened:\n{output}"
                output += line
            yield process, found[1]
        finally:
            process.terminate()


def send(url, *bodies):
    """Posts all at once, and returns the status and the text of each answer. None is a GET."""

    async def one(client, body):
        async with client.request("GET" if body is None else "POST", url, data=body) as response:
            return response.status, await response.text()

    async def together():
        async with aiohttp.ClientSession() as client:
            return await asyncio.gather(*(one(client, it) for it in bodies))

    return asyncio.run(together())


def test_serve_onnx_batches_sentences_of_unlike_lengths():
    output = subprocess.check_output(command("serve_onnx"), text=True)
    batches = int(re.match(r"6 requests ran in (\d) batches\n", output)[1])
    lengths, starts, sentences = zip(*re.findall(r"(\d+) tokens  \[(.*) \.\.\.\]  (.*)", output))
    assert 1 < len(set(lengths)) <= batches < 6
    assert list(sentences) == similar_sentences.SENTENCES
    printed = np.float32([it.split() for it in starts])
    np.testing.assert_allclose(printed, embed_directly(sentences)[:, :3], atol=1e-4)


def test_serve_http_batches_texts_of_unlike_lengths_and_stops_on_ctrl_c():
    with serving() as (process, url):
        answers = send(f"{url}/embed", *TEXTS)
        ((_, counts),) = send(f"{url}/statistics", None)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0
        assert process.stdout.read() == "(Press CTRL+C to quit)\n"
    embeddings = [json.loads(text)["embedding"] for _, text in answers]
    np.testing.assert_allclose(embeddings, embed_directly(TEXTS), atol=1e-5)
    assert json.loads(counts)["batches"] < json.loads(counts)["requests"] == len(answers)


def test_serve_http_refuses_bad_input_and_answers_what_came_with_it():
    with serving() as (_, url):
        empty, binary, large, good = send(f"{url}/embed", b" ", b"\xff", b"a" * 2**17, TEXTS[0])
    assert empty == (400, "send the text as the request's body")
    assert binary[0] == 400
    assert "input 'text' is not UTF-8" in binary[1]
    assert large[0] == 413
    (expected,) = embed_directly(TEXTS[:1])
    np.testing.assert_allclose(json.loads(good[1])["embedding"], expected, atol=1e-5)


@pytest.mark.parametrize("is_taken", [True, False])
def test_serve_http_names_a_port_that_it_cannot_have(is_taken):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1] if is_taken else 65536
        ended = subprocess.run(command("serve_http", f"--port={port}"), capture_output=True)
    assert ended.returncode == 2
    assert f"cannot listen on port {port}" in ended.stderr.decode()
