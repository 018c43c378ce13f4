"""Runs a model with optimum, quantizes it dynamically, and runs that too."""

import hashlib
import sys
import tempfile
from pathlib import Path

from optimum.onnxruntime import ORTModelForFeatureExtraction, ORTQuantizer
from optimum.onnxruntime.configuration import AutoQuantizationConfig
from transformers import AutoTokenizer

tokens = AutoTokenizer.from_pretrained(sys.argv[1])(["The cat sat."], return_tensors="pt")


def run(folder, **options):
    model = ORTModelForFeatureExtraction.from_pretrained(folder, **options)
    states = model(**tokens).last_hidden_state.numpy()
    print(states.shape, hashlib.sha256(states.tobytes()).hexdigest())
    return model, states


model, plain = run(sys.argv[1])
quantizer = ORTQuantizer.from_pretrained(model)
with tempfile.TemporaryDirectory() as folder:
    quantizer.quantize(AutoQuantizationConfig.avx2(is_static=False), save_dir=folder)
    print(hashlib.sha256(Path(folder, "model_quantized.onnx").read_bytes()).hexdigest())
    _, quantized = run(folder, file_name="model_quantized.onnx")
assert (plain != quantized).any()
