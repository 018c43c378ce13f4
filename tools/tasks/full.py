"""The slow tasks of `.ci/run full` that run on this machine's own platform."""

from __future__ import annotations

import os

import nox

from tasks import environments, libraries, suites
from tasks.environments import CACHE, INTERPRETERS
from tasks.suites import APART

task = nox.session(tags=["full"])


def _versions(*in_full: str) -> list[nox._parametrize.Param]:
    """Every interpreter. Those that are named belong to the tier, and the rest run on request."""
    return [
        nox.param(it, id=it, tags=["full", "pythons"] if it in in_full else [])
        for it in INTERPRETERS
    ]


@nox.session
@nox.parametrize("version", [it for it in _versions("3.9", "3.14", "3.14t") if it.id != "pypy"])
def suite(session: nox.Session, version: str) -> None:
    """The product's tests on another Python: on 3.9 with the oldest numpy."""
    libraries.cuda()
    libraries.tensorrt()
    python = environments.other_python(version, "test")
    suites.pytest(session, python, [])
    if not session.posargs:
        apart = [*APART["releases"], *APART["tensorrt"], "tests/test_packaging.py"]
        suites.pytest(session, python, apart)


@nox.session
@nox.parametrize("version", _versions("3.9", "pypy"))
def bare(session: nox.Session, version: str) -> None:
    """What works with numpy absent, on the library that `devmem install` gets."""
    suites.bare(session, environments.other_python(version, "pytest"), CACHE / f"home-{version}")


@nox.session(tags=["full", "pythons"])
def races(session: nox.Session) -> None:
    """The stress tool for a minute without the GIL, and for one with it and Triton's stubs."""
    free_threaded, python = (
        environments.other_python("3.14t", "test"),
        environments.python("triton"),
    )
    (library,) = python.parents[1].glob("lib/*/site-packages/nvidia_pytriton.libs")
    tool = "tools/stress.py", *session.posargs
    suites.python(session, free_threaded, *tool, "--no-stubs", DEVMEM_TRITONSERVER=str(library))
    suites.python(session, python, *tool)


@task
def forks(session: nox.Session) -> None:
    """10,000 forks beside a session's thread pool."""
    tests = ["tests/ort/load/test_fork_beside_pool.py"]
    suites.pytest(session, environments.python(), tests, DEVMEM_TEST_FORKS="2500")


@task
def versions(session: nox.Session) -> None:
    """The ONNX Runtime tests on older libraries."""
    python = environments.python()
    for library in libraries.older_onnxruntimes():
        suites.pytest(session, python, ["tests/ort"], DEVMEM_ONNXRUNTIME=str(library))


@task
def applications(session: nox.Session) -> None:
    """Some twenty packages and gunicorn on the shim, and frozen applications."""
    suites.pytest(session, environments.python(), APART["applications"], workers="0")


@task
def examples(session: nox.Session) -> None:
    """The stepper's examples and benchmarks, on SmolLM2, Whisper, T5 and Silero VAD."""
    libraries.silero()
    libraries.smollm2()
    libraries.generation()
    suites.pytest(session, environments.python(), APART["examples"], workers="0")


@task
def tutorial(session: nox.Session) -> None:
    """The README's first command, the tutorial and two guides, in a new environment."""
    suites.pytest(session, environments.python(), APART["tutorial"], workers="0")


@task
def interop(session: nox.Session) -> None:
    """torch, Dask, magika, scikit-learn, WebGPU and a custom operator."""
    libraries.headers()
    loader, driver = libraries.software_vulkan()
    suites.pytest(
        session,
        environments.python("interop"),
        APART["interop"],
        workers="0",
        LD_LIBRARY_PATH=f"{loader}:{os.environ.get('LD_LIBRARY_PATH', '')}".rstrip(":"),
        VK_DRIVER_FILES=str(driver),
        ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER="1",
    )


@task
def installs(session: nox.Session) -> None:
    """`devmem install` through pip, from an old and a new Python."""
    suites.pytest(
        session,
        environments.python(),
        APART["installs"],
        DEVMEM_TEST_OLD_PYTHON=str(environments.interpreter("3.9")),
        DEVMEM_TEST_NEW_PYTHON=str(environments.interpreter("3.13")),
    )


@task
def abi(session: nox.Session) -> None:
    """headers/ against the makers' headers, and against TensorRT's own bindings."""
    python, check = environments.python(), "tools/check_abi.py"
    for library in ("onnxruntime", "dlpack"):
        suites.python(session, python, check, library, libraries.headers())
    for folder in libraries.cuda():
        suites.python(session, python, check, "cudart", *sorted(folder.glob("nvidia/*/include")))
    listing = "from devmem.tensorrt._abi.releases import SUPPORTED as it\n"
    listing += "print(*(f'{major}.{minor}' for major, minor in it))"
    for release in str(session.run(python, "-c", listing, silent=True, stderr=None)).split():
        libraries.tensorrt_bindings(release)
    suites.pytest(session, python, APART["abi"])


@task
def conformance(session: nox.Session) -> None:
    """onnx's node cases, beside the official package."""
    suites.python(session, environments.python(), "tools/conformance.py", *session.posargs)


@task
def tooling(session: nox.Session) -> None:
    """The tests of the tools themselves."""
    libraries.cuda("13")
    libraries.operator_peers()
    suites.pytest(session, environments.python(), APART["tooling"])


@task
def rehearsal(session: nox.Session) -> None:
    """`tools/dev gpu`, on a machine made of the doubles."""
    libraries.cuda("13")
    environments.python("triton")  # whose library goes into the pack
    suites.pytest(session, environments.python(), APART["rehearsal"][:1], workers="0")


@task
def tensorrt(session: nox.Session) -> None:
    """NVIDIA's TensorRT libraries, as far as they go with no GPU."""
    libraries.tensorrt()
    suites.pytest(session, environments.python(), APART["tensorrt"])


@task
def mutants(session: nox.Session) -> None:
    """A test needs each marked wait, lock and keep-alive, and each bound. Takes a text."""
    libraries.cuda_provider()
    python, triton = environments.python(), libraries.triton()
    if not session.posargs:
        suites.pytest(session, python, APART["mutants"], workers="0")
    tool = "tools/mutants.py", f"--triton-python={triton}", *session.posargs
    suites.python(session, python, *tool, DEVMEM_TEST_NUMPY2_PYTHON=str(python))
