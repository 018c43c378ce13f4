"""Other people's packages, installed by pip where the official wheel is not allowed.

They are large, and their models come from Hugging Face. `tools/dev applications` runs this.
"""

import hashlib
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download, snapshot_download

import preforked
from tests.interop.machine import PROGRAMS, Machine
from tests.support import ROOT

pytestmark = pytest.mark.timeout(900)

# The versions are pinned, or pip would go back through all of them when it finds no onnxruntime.
FASTEMBED, PIPER, SKL2ONNX = "fastembed==0.10.0", "piper-tts==1.8.0", "skl2onnx==1.20.0"
TORCH, ONNX_IR = "torch==2.13.0", "onnx-ir==1.2.0"
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
SAY = 'echo "The cat sat on the mat." | piper --model "$0" --noise-scale 0 --noise-w 0 -f "$1"'

# Each has a program or a shell command, the fixtures that are its arguments, and a pattern that its
# output must match. They share one environment.
PACKAGES = {
    # Text
    "chromadb==1.5.9": ("search.py", ["minilm"], "^The cat dozed"),
    "flashrank==0.2.10": ("rerank.py", ["cross_encoder"], "^The cat dozed"),
    "magika==1.0.3": ("identify.py", [], "^python json"),
    "markitdown==0.1.10": (  # Magika must say that the input is HTML
        "echo '<!DOCTYPE html><html><body><h1>Cats</h1><p>They <b>sit</b>.</p></body></html>'"
        "| markitdown",
        [],
        r"^# Cats\s+They \*\*sit\*\*",
    ),
    "sentence-transformers[onnx]==5.7.0": ("similarity.py", ["minilm"], "^The cat dozed"),
    # Speech
    "faster-whisper==1.2.1": ("transcribe.py", ["speech", "whisper"], "on the mat"),
    "kokoro-onnx==0.6.1": ("speak.py", ["kokoro"], "^24000 Hz"),  # with a seeded voice
    PIPER: (f"set -- said.wav; {SAY} && cksum said.wav", ["voice"], r"^\d+ \d{5} said"),
    "silero-vad[onnx-cpu]==6.3": ("find_speech.py", ["speech"], "^speech from second 2"),
    # Vision
    "ddddocr==1.6.1": ("read_code.py", [], "^47295"),
    "insightface==2.1": ("faces.py", [], r"\(3, 4\).*\(3, 512\)"),  # on seeded models
    "nudenet==3.4.2": ("moderate.py", [], r"^\[{'class': 'FACE_FEMALE'[^{]*$"),
    "rapidocr==3.10.0": ("read_text.py", [], "^The cat sat on the mat"),
    "rembg[cpu]==2.0.86": ("cut_out.py", [], "^alpha from 0 to 255"),  # on a seeded model
    # Tables
    "mlflow==3.19.0": ("track.py", [], r"\nonnxruntime==[\d.]+\n"),
    SKL2ONNX: ("classify_rows.py", [], "^cat dog dog"),
    # Model tools
    "onnxsim[onnxruntime]==0.8.1": ("simplify.py", ["minilm"], "agrees, with fewer nodes"),
    "onnxslim==0.1.99": ("slim.py", ["minilm"], "agrees, with fewer nodes"),
    "optimum-onnx[onnxruntime]==0.1.0": ("quantize.py", ["minilm"], r"(?s)(\(1, 6, 384\).*){2}"),
}


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("machine"))
    failure = machine.run("pip", "install", FASTEMBED)
    assert "No matching distribution found for onnxruntime" in failure.err
    return machine.install(*PACKAGES, FASTEMBED, TORCH, ONNX_IR, "gunicorn==23.0.0", "uv")


def checkpoint(name):
    return snapshot_download(name, allow_patterns=["*.json", "*.txt", "model.safetensors"])


def made(machine, name, *command):
    """What a command makes on the official package, at the path that it is given last."""
    machine.offline(*command, machine.folder / name, PYTHONPATH=str(machine.official))
    return machine.folder / name


@pytest.fixture(scope="module")
def minilm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("minilm")
    texts = ("config", "special_tokens_map", "tokenizer", "tokenizer_config")
    for name in ["onnx/model.onnx", "vocab.txt", *(f"{it}.json" for it in texts)]:
        shutil.copy(hf_hub_download("Xenova/all-MiniLM-L6-v2", name), folder / Path(name).name)
    return folder


@pytest.fixture
def cross_encoder(machine):
    source = checkpoint("cross-encoder/ms-marco-MiniLM-L6-v2")
    export = "optimum-cli", "export", "onnx", "--task=text-classification", "--model", source
    return made(machine, "cross-encoder", *export)


@pytest.fixture
def whisper(machine):
    options = "--model", checkpoint("openai/whisper-tiny"), "--copy_files", "tokenizer.json"
    return made(machine, "whisper", "ct2-transformers-converter", *options, "--output_dir")


@pytest.fixture
def kokoro():
    return hf_hub_download("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model_quantized.onnx")


@pytest.fixture(scope="module")
def voice():
    hf_hub_download("rhasspy/piper-voices", f"{VOICE}.json")
    return hf_hub_download("rhasspy/piper-voices", VOICE)


@pytest.fixture(scope="module")
def speech(machine, voice):
    return made(machine, "speech.wav", "sh", "-c", SAY, voice)


@pytest.mark.parametrize("package", PACKAGES, ids=lambda it: re.split(r"[\[=]", it)[0])
def test_a_package_gives_the_same_output(package, machine, request):
    program, fixtures, expected = PACKAGES[package]
    command = ("python", PROGRAMS / program) if program.endswith(".py") else ("sh", "-c", program)
    output = machine.compare(*command, *map(request.getfixturevalue, fixtures))
    assert re.search(expected, output), output


def test_the_block_wise_quantizer_writes_the_same_bytes(machine, minilm):
    output = machine.compare("python", PROGRAMS / "quantize_blocks.py", minilm)
    assert output.count("36 MatMulNBits") == 2


def test_fastembed_gives_the_same_vectors_in_spawned_workers(machine, minilm):
    command = "python", PROGRAMS / "embed.py", minilm
    output = machine.compare(*command, processes=4)
    assert output.count("(16, 384)") == 4

    beside_official = {"PYTHONPATH": str(machine.official)}
    again, library, compiled = machine.traced("devmem", "exec", "--", *command, **beside_official)
    assert (again, compiled) == (output, 0)
    assert library >= 4


@pytest.mark.parametrize("threads", [1, 2])
def test_gunicorns_workers_use_the_session_that_was_preloaded(machine, minilm, threads):
    def serve(**variables):
        model = str(minilm / "model.onnx")
        return preforked.serve(["gunicorn"], machine.variables | variables, model, threads)[:2]

    digests, compiled = serve(PYTHONPATH=str(machine.official))
    assert (len(digests), compiled) == (1, {"True"})
    assert serve() == (digests, {"False"})


def test_uv_resolves_with_the_shim_and_locks_its_wheel(machine):
    def uv(*arguments):
        trust = {"SSL_CERT_FILE": os.environ["PIP_CERT"]} if "PIP_CERT" in os.environ else {}
        return machine.run("uv", *arguments, **trust, VIRTUAL_ENV=str(machine.folder / "by-uv"))

    uv("venv", "--python", sys.executable, "by-uv").ok()
    uv("pip", "install", ROOT).ok()
    assert uv("pip", "install", "--no-binary=onnxruntime", PIPER).code
    machine.run("by-uv/bin/devmem", "shim").ok()
    uv("pip", "install", "--no-binary=onnxruntime", PIPER).ok()
    uv("pip", "check").ok()
    machine.run("by-uv/bin/python", "-c", "import piper, sys; sys.modules['devmem.ort']").ok()

    # By its path, or the official release of the same version would be preferred.
    wheel = Path(machine.run("devmem", "shim", "--wheel", "wheels").ok().strip())
    (machine.folder / "requirements.in").write_text(f"{PIPER}\n./{wheel}")
    lock = uv("pip", "compile", "--generate-hashes", "requirements.in").ok()
    assert hashlib.sha256((machine.folder / wheel).read_bytes()).hexdigest() in lock
    assert "onnxruntime==" not in lock


def test_genai_builds_a_language_model_and_finds_the_library_in_the_package(tmp_path):
    # Its builder needs a later transformers than optimum allows.
    builder = TORCH, ONNX_IR, "transformers==5.27.1"
    machine = Machine(tmp_path).install("onnxruntime-genai==0.18.0", *builder)
    source = checkpoint("HuggingFaceTB/SmolLM2-135M-Instruct")
    assert "Thursday, Friday" in machine.compare("python", PROGRAMS / "generate.py", source)


def test_a_package_that_requires_the_gpu_build_runs_on_a_shim_of_that_name(tmp_path, minilm):
    machine = Machine(tmp_path).install("fastembed-gpu==0.9.1", shim=["--as=onnxruntime-gpu"])
    output = machine.compare("python", PROGRAMS / "embed.py", minilm, processes=4)
    assert output.count("(16, 384)") == 4
