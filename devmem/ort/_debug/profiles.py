"""Runs a model under the library's profiler, and reads the trace that it writes."""

from __future__ import annotations

import contextlib
import json
import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from devmem import ort
from devmem.ort._debug.recipes import recipe_of, refuse_arguments
from devmem.ort._native.api import get_api
from devmem.ort._native.settings import Option, path
from devmem.ort.run_options import RunOptions

_PROFILES_ONE_RUN = 25
# The trace is not always JSON, since an older library does not escape names.
_EVENT = re.compile(
    r'"tid" :(\d+),"dur" :(\d+),"ts" :(\d+),"ph" : "X","name" :"((?s:.*?))","args" :(.*)'
)
_KERNEL = "_kernel_time"


class Call(NamedTuple):
    """One execution of a node. The time leaves out that of any nodes inside it."""

    node: str
    op_type: str
    provider: str
    microseconds: int


class _Profiled(RunOptions):
    __slots__ = ()

    prefix = Option("", path, "RunOptionsEnableProfiling")


def calls(
    model: Any, feed: Mapping[str, Any], runs: int, options: Any, providers: Any
) -> list[Call]:
    """The calls of that many runs, which follow one that warms the session up."""
    with tempfile.TemporaryDirectory() as folder:
        if isinstance(model, ort.InferenceSession) and get_api().version >= _PROFILES_ONE_RUN:
            refuse_arguments(options, providers)
            model.run(None, feed)
            for count in range(runs):
                (profiled := _Profiled()).prefix = f"{folder}/{count}"
                model.run(None, feed, profiled)
            if traces := [*Path(folder).iterdir()]:  # a session that is profiled already has none
                return [it for trace in traces for it in _read(trace, 0)]
        recipe = recipe_of(model, options, providers)
        recipe.options.enable_profiling, recipe.options.profile_file_prefix = True, f"{folder}/all"
        with recipe.load() as session:
            for _ in range(runs + 1):
                session.run(None, feed)
            return [*_read(Path(session.end_profiling()), 1)]


def _read(trace: Path, skipped_runs: int) -> Iterator[Call]:
    """An event is written as it ends, so those inside a node or a run come before it."""
    ended: dict[str, list[tuple[int, int]]] = {}  # when each thread's nodes began, and their times
    for thread, took, began, name, rest in _EVENT.findall(trace.read_text("utf-8", "replace")):
        skipped_runs -= name == "model_run"
        if name.endswith(_KERNEL) and skipped_runs <= 0:
            found = dict(re.findall(r'"(op_name|provider)" : "(.*?)"', rest))
            earlier, own = ended.setdefault(thread, []), int(took)
            while earlier and earlier[-1][0] >= int(began):
                own -= earlier.pop()[1]
            earlier.append((int(began), int(took)))
            op_type = re.sub(r"#\d+$", "", found["op_name"])  # see `_operators`
            with contextlib.suppress(ValueError):
                name = json.loads(f'"{name}"')
            yield Call(name.removesuffix(_KERNEL), op_type, found["provider"], max(own, 0))
