"""Prints when someone speaks in a WAV file, while a stepper carries Silero VAD's memory.

    pip install --no-deps --target silero silero-vad  # once, for the model
    python examples/detect_speech.py silero/silero_vad/data/silero_vad.onnx talk.wav

It reads 32 ms at a time, as it would from a microphone.
"""

from __future__ import annotations

import argparse
import wave
from collections.abc import Iterable, Iterator

import numpy as np

from devmem import DevmemError, ort

RATE = 16000
FRAME, OVERLAP = 512, 64  # in samples. The model sees each frame after the end of the last one.
STARTS, STOPS = 0.5, 0.35  # the gap between these keeps a wavering score from splitting a word


def scores(session: ort.InferenceSession, audio: wave.Wave_read) -> Iterator[float]:
    """Yields the probability of speech in each whole frame."""
    window = np.zeros((1, OVERLAP + FRAME), np.float32)
    with session.stepper(
        carry={"stateN": "state"},
        initial={"state": np.zeros((2, 1, 128), np.float32)},
        constants={"sr": RATE},
    ) as stepper:
        while len(data := audio.readframes(FRAME)) == 2 * FRAME:
            window[0, :OVERLAP] = window[0, -OVERLAP:]
            window[0, OVERLAP:] = np.frombuffer(data, np.int16) / 32768
            (probability,) = stepper.step({"input": window})
            yield probability.item()


def speech(probabilities: Iterable[float]) -> Iterator[tuple[float, float]]:
    """Yields the start and end of each stretch of speech, in seconds, as soon as it is over."""
    start = None
    for frame, probability in enumerate(probabilities):
        if start is None and probability >= STARTS:
            start = frame * FRAME / RATE
        elif start is not None and probability < STOPS:
            yield start, frame * FRAME / RATE
            start = None
    if start is not None:
        yield start, (frame + 1) * FRAME / RATE


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", help="silero_vad.onnx")
    parser.add_argument("wav", help="16-bit mono audio at 16 kHz")
    args = parser.parse_args()
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1  # the model is too small to gain from more
    try:
        with wave.open(args.wav) as audio, ort.InferenceSession(args.model, options) as session:
            if (audio.getsampwidth(), audio.getnchannels(), audio.getframerate()) != (2, 1, RATE):
                raise wave.Error("it has another format")
            for start, end in speech(scores(session, audio)):
                print(f"{start:.2f} s to {end:.2f} s", flush=True)
    except (wave.Error, EOFError) as error:
        parser.error(
            f"{args.wav} is not a 16-bit mono WAV file at 16 kHz: {str(error) or 'it is cut off'}. "
            "To convert it: ffmpeg -i IN -ac 1 -ar 16000 OUT.wav"
        )
    except DevmemError as error:
        parser.error(f"cannot run {args.model} as Silero VAD: {error}")
    except OSError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
