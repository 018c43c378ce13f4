"""`devmem cache`: fills the model cache ahead of time, shows it, and empties it."""

from __future__ import annotations

import argparse
import contextlib
import json
import logging
import os
import time

from devmem import ort
from devmem._core.handle import state_of
from devmem.cli import console, signals
from devmem.cli.console import CommandError
from devmem.cli.run import models
from devmem.ort._load.cache import settings
from devmem.ort._load.cache.folder import Entry, Folder

_JSON_FORMAT = 1
_DAMAGED = Entry("", "", {}, 0, "its record is damaged")


def execute(options: argparse.Namespace) -> int:
    if (options.action == "add") != bool(options.models):
        raise CommandError("`cache add` takes one or more models, and `list` and `clear` take none")
    root = settings.folder_of(
        settings.choice_of(True if options.folder is None else options.folder)
    )
    if options.action == "add":
        _forget_refusals(Folder(root))
        return max([_add(it, options.provider, root) for it in options.models])
    if options.action == "list":
        _list(Folder(root), options.json)
    else:
        _clear(Folder(root))
    return 0


def _add(model: str, providers: list[str] | None, root: str) -> int:
    logging.getLogger("devmem.ort").addHandler(logging.NullHandler())  # the reason is told below
    with models.load(model, providers, ort.SessionOptions(), root) as session:
        reason = state_of(session).why_not_cached
    if reason:
        console.tell(f"devmem: error: {model} is not cached: {reason}")
    else:
        console.show(f"{model} is cached in {root}")
    return int(bool(reason))


def _forget_refusals(folder: Folder) -> None:
    """So that each model is really tried."""
    if refused := [key for _, key, entry in folder.entries() if entry and entry.refusal]:
        with contextlib.suppress(OSError), folder.locked():
            for key in refused:
                folder.remove(key)


def _list(folder: Folder, as_json: bool) -> None:
    entries = [
        {
            "key": key,
            "model": entry.model,
            "library": entry.library,
            "bytes": 0 if entry.refusal else entry.nbytes,
            "last_used": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(used)),
            "not_cached": entry.refusal or None,
        }
        for used, key, record in folder.entries()
        for entry in [record or _DAMAGED]
    ]
    limit, total = settings.limit(), sum(int(it["bytes"] or 0) for it in entries)
    if as_json:
        report = {"format": _JSON_FORMAT, "folder": folder.path, "bytes": total, "limit": limit}
        print(json.dumps({**report, "entries": entries}, indent=2))
        return
    rows = [
        (
            *(str(it["key"])[:8], console.size(int(it["bytes"] or 0))),
            *(str(it["last_used"]), str(it["library"])),
            f"{it['model']}" + (f"  not cached: {it['not_cached']}" if it["not_cached"] else ""),
        )
        for it in entries
    ]
    heading = [("key", "size", "last used", "library", "model")] * bool(rows)
    summary = f"{folder.path}: {console.size(total)} of at most {console.size(limit)}"
    console.show(summary, *console.table([*heading, *rows]))


def _clear(folder: Folder) -> None:
    removed = []
    if os.path.isdir(folder.path):
        with signals.unwinding(), folder.locked():
            removed = [folder.remove(key) for _, key, _ in folder.entries()]
    console.show(f"Removed {sum(removed)} of {len(removed)} entries from {folder.path}")
    if not all(removed):
        raise CommandError("the rest are in use: close the programs that have them open")
