"""Finds the speech in a recording with Silero VAD."""

import sys

import torch
from common import between_silences, digest
from silero_vad import get_speech_timestamps, load_silero_vad

model, samples = load_silero_vad(onnx=True), torch.from_numpy(between_silences(sys.argv[1]))
(span,) = get_speech_timestamps(samples, model, return_seconds=True)
print(f"speech from second {span['start']:.0f}", span)
print(digest(model.audio_forward(samples, 16_000)))
