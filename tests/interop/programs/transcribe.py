"""Transcribes a recording with faster-whisper, whose voice filter runs on ONNX Runtime."""

import sys

from common import between_silences
from faster_whisper import WhisperModel

samples, model = between_silences(sys.argv[1]), WhisperModel(sys.argv[2], device="cpu")
segments, info = model.transcribe(samples, language="en", temperature=0, vad_filter=True)
assert 1 < info.duration_after_vad < info.duration - 2
print(info.duration_after_vad, *(f"{it.start} {it.end} {it.text.lower()}" for it in segments))
