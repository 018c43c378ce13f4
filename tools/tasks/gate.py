"""The gate: the tasks that every change must pass, in the order that they run."""

from __future__ import annotations

import shutil

import nox
from filelock import FileLock

from tasks import environments, libraries, suites
from tasks.suites import APART, modules

task = nox.session(tags=["gate"])

ONE_DOUBLE = "-m", "not other_double"
# What an old numpy, an old Python or the lack of a GIL is likeliest to break.
SLICE = [
    *suites.PORTABLE,
    *modules("", "docs docstrings dtypes import races"),
    *modules("core/", "busy_threads callbacks interrupts locks process"),
    *modules("cuda/", "exchange streams"),
    *modules("ort/", "pickles"),
    *modules("ort/run/", "serving"),
    *modules("tensorrt/", "run"),
]


@task
def lint(session: nox.Session) -> None:
    """ruff, the import order and strict mypy."""
    python = environments.python()
    for command in ("ruff check .", "ruff format --check .", "lint-imports", "mypy"):
        program, *arguments = command.split()
        session.run(python.with_name(program), *arguments)


@task
def docs(session: nox.Session) -> None:
    """Builds the manual's site in .cache/site. A warning or a broken link fails it."""
    source, site = environments.CACHE / "site-source", environments.CACHE / "site"
    options = "--quiet", "--fail-on-warning", "--conf-dir=tools/manual"
    command = "-m", "sphinx", *options, f"--doctree-dir={source / '.doctrees'}", source, site
    python = environments.python("docs")
    with FileLock(f"{site}.lock"):
        for folder in (source, site):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        suites.python(session, python, *command, PYTHONPATH=str(environments.ROOT / "tools"))
    session.log(f"Open {site / 'index.html'}")


@task
def releases(session: nox.Session) -> None:
    """The names and programs that released manuals show, and what those releases stored."""
    suites.pytest(session, environments.python(), APART["releases"])


@task
def provider(session: nox.Session) -> None:
    """ONNX Runtime's real CUDA provider, over the double of libcudart."""
    libraries.cuda_provider()
    suites.pytest(session, environments.python(), APART["provider"])


@task
def test(session: nox.Session) -> None:
    """The product's own tests, on one double of each GPU library. Takes pytest's arguments."""
    libraries.cuda("13")
    suites.pytest(session, environments.python(), [], *ONE_DOUBLE)


@task
def doubles(session: nox.Session) -> None:
    """The CUDA and TensorRT tests, on the doubles of the other releases."""
    libraries.cuda()
    suites.pytest(session, environments.python(), [], "-m", "other_double")


@task
def packaging(session: nox.Session) -> None:
    """The wheel installs and runs, and its bindings are those of headers/."""
    suites.pytest(session, environments.python(), APART["packaging"])


@task
@nox.parametrize("version", [nox.param(it, id=it) for it in ("3.9", "3.14t")])
def slices(session: nox.Session, version: str) -> None:
    """A slice of the tests, on the oldest Python and numpy or without the GIL."""
    libraries.cuda("13")
    suites.pytest(session, environments.other_python(version, "test"), SLICE, *ONE_DOUBLE)


@task
def triton(session: nox.Session) -> None:
    """Triton's tests, on the real library."""
    numpy2 = {"DEVMEM_TEST_NUMPY2_PYTHON": str(environments.python())}
    # They mostly wait for a server to start or stop.
    suites.pytest(session, libraries.triton(), APART["triton"], workers="4", **numpy2)


@task
def stress(session: nox.Session) -> None:
    """Threads, closes, interrupts, forks and kills together. Takes the tool's arguments."""
    # Two rounds, since every other one has interrupts.
    python = environments.python("triton")
    suites.python(session, python, "tools/stress.py", "--seconds=24", *session.posargs)
