"""A small process that clears up after a server whose own process was killed.

Triton's stubs ignore SIGTERM, and a busy one hangs when it finds that its parent has gone.
"""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

from devmem._core.process import after_fork

# A line on its input dismisses it. The input ends with none only when this process has gone.
_SCRIPT = """
trap '' HUP INT TERM
cd /
read -r _ && exit
for file in $(grep -lsaF "$1/" /proc/[0-9]*/cmdline); do
    pid=${file%/*}
    grep -qsaF triton_python_backend_stub "$file" && kill -9 "${pid##*/}"
done
rm -rf "$1" /dev/shm/"${1##*/}"_*
"""
_PIPES: set[tuple[int, int]] = set()


class Janitor:
    """Removes the stubs, shared memory and folder of `workspace`, unless it is dismissed."""

    def __init__(self, workspace: Path) -> None:
        self._pipe, self._pid = os.pipe(), None
        _PIPES.add(self._pipe)
        quiet = [(os.POSIX_SPAWN_OPEN, it, os.devnull, os.O_WRONLY, 0) for it in (1, 2)]
        with contextlib.suppress(FileNotFoundError):  # with no shell, there can be no stubs either
            self._pid = os.posix_spawn(
                "/bin/sh",
                ["sh", "-c", _SCRIPT, "devmem-janitor", str(workspace)],
                {"PATH": os.pathsep.join([*os.get_exec_path(), os.defpath])},
                file_actions=[(os.POSIX_SPAWN_DUP2, self._pipe[0], 0), *quiet],
                setpgroup=0,  # to be spared by a signal to this process's whole group
            )

    def dismiss(self) -> None:
        """Ends the process, and waits for it. Calling this twice is harmless."""
        pipe, self._pipe = self._pipe, (-1, -1)
        try:
            _PIPES.remove(pipe)
        except KeyError:
            return
        os.write(pipe[1], b"\n")
        _close(pipe)
        if self._pid is not None:
            with contextlib.suppress(ChildProcessError):  # the program reaps its children itself
                os.waitpid(self._pid, 0)


def _close(pipe: tuple[int, int]) -> None:
    for end in pipe:
        os.close(end)


@after_fork
def _let_go_of_the_parents_pipes() -> None:
    """Or a janitor would go on waiting for as long as the child lived."""
    while _PIPES:  # needed: or a kill leaves the stubs running
        with contextlib.suppress(OSError):
            _close(_PIPES.pop())
