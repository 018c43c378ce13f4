"""Quantizes a model's weights to four bits, and compares what it then computes."""

import sys
from pathlib import Path

import numpy as np
import onnxruntime
from common import digest
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

source, tokens = f"{sys.argv[1]}/model.onnx", np.arange(2000, 2016).reshape(1, 16)
feed = {"input_ids": tokens, "attention_mask": tokens // tokens, "token_type_ids": tokens * 0}


def states(path):
    return onnxruntime.InferenceSession(path).run(None, feed)[0].ravel()


for is_symmetric in (True, False):
    quantizer = MatMulNBitsQuantizer(source, block_size=32, is_symmetric=is_symmetric)
    quantizer.process()
    quantizer.model.save_model_to_file("small.onnx")
    kinds = [it.op_type for it in quantizer.model.nodes()]
    assert 0.9 < np.corrcoef(states(source), states("small.onnx"))[0, 1] < 1
    print(kinds.count("MatMulNBits"), "MatMulNBits", digest(states("small.onnx")))
    print(digest(np.frombuffer(Path("small.onnx").read_bytes(), np.uint8)))
