"""Transcribes speech with Whisper and beam search, while a stepper carries both of its caches.

    pip install optimum-onnx==0.1.0 transformers==4.57.6 torch==2.13.0 onnxruntime  # to export
    optimum-cli export onnx --model openai/whisper-tiny whisper  # once: it downloads 150 MB
    python examples/transcribe.py whisper talk.mp3
    python examples/transcribe.py whisper --say "The old house stands on a hill by the sea."

It reads audio with the program ffmpeg, and `--say` makes some with flite. Longer audio is cut
every 30 seconds, which may split a word.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Callable

import numpy as np
from tokenizers import Tokenizer

from devmem import DevmemError, ort

RATE, WINDOW, HOP = 16000, 400, 160  # in samples: a second, a frame, and from frame to frame
CLIP = 30 * RATE  # what the encoder takes at once
MOST_TOKENS = 224


def beam_search(
    stepper: Any, scores_after: Callable[[list[int]], Any], first: int, end: int, width: int
) -> list[int]:
    """The likeliest tokens to follow `first`, up to the token `end`.

    `scores_after` steps `stepper`, with a token for each of its rows, and returns their logits.
    """
    beams: list[list[int]] = [[first]]
    totals, finished = np.zeros(1), list[tuple[float, list[int]]]()
    while len(finished) < width and len(beams[0]) <= MOST_TOKENS:
        logits = scores_after([it[-1] for it in beams])
        logits -= logits.max(axis=1, keepdims=True)
        scores = totals[:, None] + logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))
        best = np.argpartition(-scores, 2 * width, axis=None)[: 2 * width]  # enough if all end
        kept: list[tuple[int, int]] = []
        for index in sorted(best, key=lambda it: -scores.flat[it]):
            row, token = divmod(int(index), scores.shape[1])
            if len(kept) == width:
                break
            if token == end:
                finished.append((scores[row, token] / len(beams[row]), beams[row][1:]))
            else:
                kept.append((row, token))
        beams = [[*beams[row], token] for row, token in kept]
        totals = np.array([scores[it] for it in kept])
        stepper.select([row for row, _ in kept])  # each beam goes on from its parent's cache
    return max(finished)[1] if finished else beams[0][1:]


class Whisper:
    """The model that optimum exported to `folder`."""

    def __init__(self, folder: Path) -> None:
        self.config = json.loads((folder / "generation_config.json").read_bytes())
        tokenizer: Any = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # 1.0
        self.encoder = ort.InferenceSession(folder / "encoder_model.onnx")
        self.decoder = ort.InferenceSession(folder / "decoder_model_merged.onnx")

    def transcribe(self, samples: Any, width: int) -> str:
        """The words in up to 30 seconds of audio."""
        with self.decoder.stepper() as stepper:
            tokens = self.search(stepper, self.encode(samples), width)
        return str(self.tokenizer.decode(tokens)).strip()

    def encode(self, samples: Any) -> Any:
        bands: Any = self.encoder.get_inputs()[0].shape[1]
        features = log_mel(samples, bands if isinstance(bands, int) else 80)
        return self.encoder.run(None, {"input_features": features[None]})[0]

    def search(self, stepper: Any, encoded: Any, width: int) -> list[int]:
        config, rows = self.config, encoded.repeat(width, axis=0)
        end = config["eos_token_id"]

        def logits_after(tokens: list[int]) -> Any:
            feed = {"input_ids": np.array([tokens], np.int64).T}
            return stepper.step({**feed, "encoder_hidden_states": rows[: len(tokens)]})[0][:, -1]

        def words_after(tokens: list[int]) -> Any:
            logits = logits_after(tokens)
            logits[:, config["suppress_tokens"]] = logits[:, end + 1 :] = -np.inf
            return logits

        (logits,) = logits_after([config["decoder_start_token_id"]])
        if config["is_multilingual"]:
            logits_after([max(config["lang_to_id"].values(), key=lambda it: logits[it])])
            logits_after([config["task_to_id"]["transcribe"]])
        return beam_search(stepper, words_after, config["no_timestamps_token_id"], end, width)


def log_mel(samples: Any, bands: int) -> Any:
    """The loudness of each band in each frame, which is what the encoder was trained on."""
    padded = np.pad(np.pad(samples, (0, CLIP - len(samples))), WINDOW // 2, "reflect")
    frames = np.lib.stride_tricks.sliding_window_view(padded, WINDOW)[:CLIP:HOP]
    power = abs(np.fft.rfft(frames * np.hanning(WINDOW + 1)[:-1])) ** 2
    # Slaney's scale is linear up to 1 kHz, which is 15 mels, and logarithmic from there.
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * step))
    hertz = np.fft.rfftfreq(WINDOW, 1 / RATE)
    corners = np.lib.stride_tricks.sliding_window_view(edges, 3)
    filters = np.array([np.interp(hertz, it, [0, 2 / (it[2] - it[0]), 0]) for it in corners])
    levels = np.log10(np.maximum(filters @ power.T, 1e-10))
    return (np.maximum(levels, levels.max() - 8) / 4 + 1).astype(np.float32)


def read(path: Path) -> Any:
    """The samples of an audio file in any format, in mono at `RATE`."""
    command = ["ffmpeg", "-nostdin", "-v", "error", "-i", f"file:{path}"]
    command += ["-ac", "1", "-ar", str(RATE), "-f", "f32le", "-"]
    return np.frombuffer(subprocess.run(command, capture_output=True, check=True).stdout, "<f4")


def say(text: str) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "speech.wav")
        command = ["flite", "-voice", "slt", "-t", text, "-o", str(path)]
        subprocess.run(command, capture_output=True, check=True)
        return read(path)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="what optimum-cli wrote")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("audio", type=Path, nargs="?", help="any file that ffmpeg reads")
    source.add_argument("--say", metavar="TEXT", help="speak this, and transcribe that")
    parser.add_argument("--beams", type=int, default=4, choices=range(1, 17), metavar="1 to 16")
    args = parser.parse_args()
    try:
        samples = read(args.audio) if args.say is None else say(args.say)
    except FileNotFoundError as error:
        parser.error(f"install {error.filename}, which this needs")
    except subprocess.CalledProcessError as error:
        parser.error(f"{error.cmd[0]} says: {error.stderr.decode(errors='replace').strip()}")
    try:
        whisper = Whisper(args.folder)
    except Exception as error:  # tokenizers raises nothing narrower
        parser.error(f"cannot load {args.folder}, which optimum-cli should write: {error}")
    try:
        for start in range(0, len(samples), CLIP):
            if (clip := samples[start : start + CLIP]).any():  # it would invent words for silence
                print(whisper.transcribe(clip, args.beams), flush=True)
    except (DevmemError, KeyError) as error:
        parser.error(f"cannot run {args.folder} as Whisper: {error}")


if __name__ == "__main__":
    main()
