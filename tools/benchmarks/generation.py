"""A long context and beam search, beside the official onnxruntime package's `run`. Linux only."""

from __future__ import annotations

import multiprocessing
import time
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, Callable

import numpy as np
import onnxruntime

import real_models
from benchmarks import Case
from benchmarks.inference import session_of, sessions
from devmem import ort

# Type checking knows the examples by other names.
generate_text, transcribe = map(import_module, ("examples.generate_text", "examples.transcribe"))

CONTEXT, CAPACITY, CHUNK, BEAMS = 1900, 2048, 100, 4
_TEXT = (
    "The old lighthouse stands on a rock at the mouth of the harbour. Every evening the keeper "
    "climbs the stairs, cleans the glass and lights the lamp. The fishing boats wait for its beam "
    "before they turn for home. In winter the waves reach the door, and nobody can leave for days."
)


class ByRun:
    """A stepper's `step` and `select`, written with `run` and numpy as a user would.

    With `moves_all`, `select` takes the rows of every cache. Otherwise it leaves a cross-attention
    cache alone while the number of rows stays, which is right for the beams of a single input.
    """

    def __init__(self, session: Any, moves_all: bool = True) -> None:
        self.session, self.moves_all, self.is_first = session, moves_all, True
        inputs = {it.name: it.shape for it in session.get_inputs()}
        self.pasts = [it.name.replace("present", "past_key_values") for it in session.get_outputs()]
        self.state = {it: np.zeros((1, inputs[it][1], 0, 64), np.float32) for it in self.pasts[1:]}
        self.is_merged = "use_cache_branch" in inputs

    def step(self, feed: dict[str, Any]) -> list[Any]:
        switch = {"use_cache_branch": np.array([not self.is_first])} if self.is_merged else {}
        logits, *presents = self.session.run(None, {**feed, **self.state, **switch})
        for name, present in zip(self.pasts[1:], presents):
            if self.is_first or ".encoder." not in name:
                self.state[name] = present
        self.is_first = False
        return [logits]

    def select(self, rows: list[int]) -> None:
        for name, value in self.state.items():
            if self.moves_all or ".encoder." not in name or len(value) != len(rows):
                self.state[name] = value[rows]


class _Timed:
    """Adds up the time that a stepper's calls take once it has all its beams."""

    def __init__(self, stepper: Any) -> None:
        self.stepper, self.seconds, self.steps, self.rows = stepper, 0.0, 0, 1

    def step(self, feed: dict[str, Any]) -> Any:
        self.rows = len(feed["input_ids"])
        self.steps += self.rows == BEAMS
        return self._call(self.stepper.step, feed)

    def select(self, rows: list[int]) -> None:
        self._call(self.stepper.select, rows)

    def _call(self, function: Callable[[Any], Any], argument: Any) -> Any:
        started = time.perf_counter()
        result = function(argument)
        self.seconds += (time.perf_counter() - started) * (self.rows == BEAMS)
        return result


def cases() -> Iterator[Case]:
    for precision, folder in real_models.SMOLLM2_GROUPED.items():
        model, which = str(folder / "model.onnx"), f"SmolLM2 {precision} by stepper"
        ours, peer = sessions(model)
        our_tokens = _tokens(partial(ours.stepper, capacity=CAPACITY))
        peer_tokens = _tokens(partial(ByRun, peer))
        work = f"{which}: a token after {CONTEXT:,} others"
        yield Case(work, "`run`", our_tokens.__next__, peer_tokens.__next__)
        our_peak, peer_peak = (partial(_in_new_process, model, it) for it in (True, False))
        yield Case(f"{which}: peak memory", "`run`", our_peak, peer_peak, unit="MiB", rounds=3)

    for name, folder, search in (
        ("Whisper", real_models.WHISPER, _whisper()),
        ("T5", real_models.T5, _t5()),
    ):
        ours, peer = sessions(str(folder / "decoder_model_merged.onnx"))
        our_step = partial(_mean_step, search, ours.stepper)
        for moves_all, which in ((True, "both caches"), (False, "one cache")):
            peer_step = partial(_mean_step, search, partial(ByRun, peer, moves_all))
            work = f"A step of {name} with four beams"
            yield Case(work, f"`run`, reordering {which}", our_step, peer_step, unit="ms")


def _tokens(start: Callable[[], Any]) -> Iterator[int]:
    """The likeliest tokens to follow a random prompt, which is read in chunks."""
    while True:
        stepper, length = start(), 0
        chunks = np.random.default_rng(0).integers(100, 20000, (CONTEXT // CHUNK, 1, CHUNK))
        pending = [*chunks]
        while length < CAPACITY:
            length += (tokens := pending.pop(0)).shape[1]
            feed = {"input_ids": tokens, "attention_mask": np.ones((1, length), np.int64)}
            token = int(stepper.step(feed)[0][0, -1].argmax())
            if not pending:
                pending.append(np.array([[token]], np.int64))
                yield token


def _in_new_process(model: str, is_ours: bool) -> tuple[float, list[int]]:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_peak, [model, is_ours])


def _peak(model: str, is_ours: bool) -> tuple[float, list[int]]:
    def peak() -> float:
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024

    session = session_of(ort if is_ours else onnxruntime, model)
    Path("/proc/self/clear_refs").write_text("5")  # which forgets the peak of the load
    loaded = peak()
    stream = _tokens(
        partial(session.stepper, capacity=CAPACITY) if is_ours else partial(ByRun, session)
    )
    tokens = [next(stream) for _ in range(32)]
    return peak() - loaded, tokens


def _mean_step(search: Callable[[Any], list[int]], start: Callable[[], Any]) -> tuple[float, Any]:
    timed = _Timed(start())
    tokens = search(timed)
    return timed.seconds / timed.steps * 1000, tokens


def _whisper() -> Callable[[Any], list[int]]:
    whisper = transcribe.Whisper(real_models.WHISPER)
    return partial(whisper.search, encoded=whisper.encode(transcribe.say(_TEXT)), width=BEAMS)


def _t5() -> Callable[[Any], list[int]]:
    tokenizer = generate_text.load_tokenizer(real_models.T5)
    source = np.array([tokenizer.encode(f"translate English to German: {_TEXT}").ids], np.int64)
    mask = np.ones_like(source)
    with ort.InferenceSession(real_models.T5 / "encoder_model.onnx") as encoder:
        (encoded,) = encoder.run(None, {"input_ids": source, "attention_mask": mask})
    given = {"encoder_hidden_states": encoded, "encoder_attention_mask": mask}
    given = {name: it.repeat(BEAMS, axis=0) for name, it in given.items()}

    def logits_after(stepper: Any, tokens: list[int]) -> Any:
        feed = {name: it[: len(tokens)] for name, it in given.items()}
        return stepper.step({**feed, "input_ids": np.array([tokens], np.int64).T})[0][:, -1]

    return lambda it: transcribe.beam_search(it, partial(logits_after, it), 0, 1, BEAMS)
