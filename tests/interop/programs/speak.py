"""Speaks with Kokoro, in a voice of seeded numbers."""

import sys

import numpy as np
import onnxruntime
from common import digest
from kokoro_onnx import Kokoro

np.savez("voices.npz", seeded=np.random.default_rng(0).normal(0, 0.1, (510, 1, 256)))
kokoro = Kokoro.from_session(onnxruntime.InferenceSession(sys.argv[1]), "voices.npz")
samples, rate = kokoro.create("The cat sat on the mat.", "seeded")
assert 0.5 < len(samples) / rate < 5
print(rate, "Hz", digest(samples))
