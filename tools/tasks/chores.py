"""The tasks that belong to no tier, since they write files or take measurements."""

from __future__ import annotations

import nox
from nox.command import CommandFailed

from tasks import environments, libraries, suites
from tasks.environments import GROUPS, PINS

_SUITES = """smollm2 generation vad minilm tabular steps inference values standin sizes startup
workers cache limits operators buffers growth triton"""


@nox.session
def generate(session: nox.Session) -> None:
    """Writes bindings/devmem_raw/ from headers/, and the stand-in's stubs from its names."""
    suites.python(session, environments.python(), "tools/generate.py", *session.posargs)
    if not session.posargs:
        suites.python(session, environments.python(), "tools/standin_stubs.py")


@nox.session
def release(session: nox.Session) -> None:
    """Records a released COMMIT in tests/releases/."""
    suites.python(session, environments.python(), "tools/record_release.py", *session.posargs)


@nox.session
def pin(session: nox.Session) -> None:
    """Writes tools/pins/ from the dependency groups. With --upgrade, it takes the newest."""
    for name, groups in GROUPS.items():
        # Only the tests' own environment is made on every Python.
        pythons = ["--universal", "--python-version=3.9"] if name == "test" else []
        environments.uv(
            *("pip", "compile", "--no-header", "--no-annotate"),
            *(pythons or ["--python-version=3.11", "--python-platform=x86_64-manylinux_2_36"]),
            *(f"--group={it}" for it in groups),
            *(f"--output-file={PINS / name}.txt", *session.posargs),
        )


@nox.session
def benchmark(session: nox.Session) -> None:
    """Times devmem beside its peers. Takes the names of suites and options, or else --publish."""
    if session.posargs == ["--publish"]:
        docs = environments.python("docs")  # which has matplotlib
        for module in ("publish", "chart"):
            suites.python(session, docs, "-m", f"benchmarks.{module}", PYTHONPATH="tools")
        return
    failed = []
    for arguments in [session.posargs] if session.posargs else [[it] for it in _SUITES.split()]:
        try:
            _measure(session, arguments)
        except CommandFailed:
            failed.append(" ".join(arguments))
    if failed:
        session.error(f"These failed, and each can be run again alone: {', '.join(failed)}")


def _measure(session: nox.Session, arguments: list[str]) -> None:
    if "vad" in arguments:
        libraries.silero()
    if "generation" in arguments:
        libraries.generation()
    if "tabular" in arguments:
        libraries.classifiers()
    if "operators" in arguments:
        libraries.operator_peers()
    only_minilm = "--only MiniLM" in " ".join(arguments).replace("=", " ")
    if "smollm2" in arguments or ("cache" in arguments and not only_minilm):
        libraries.smollm2()
    python = libraries.triton_peers() if arguments[0] == "triton" else environments.python()
    suites.python(session, python, "tools/benchmark.py", "--keep", *arguments)


@nox.session
def soak(session: nox.Session) -> None:
    """Measures resident memory over very many runs and requests."""
    suites.python(session, environments.python(), "tools/soak.py", "onnxruntime")
    suites.python(session, environments.python("triton"), "tools/soak.py", "triton")
