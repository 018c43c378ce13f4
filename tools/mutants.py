"""Takes each wait, device switch and keep-alive out of devmem in turn, and expects a test to fail.

    python tools/mutants.py [TEXT]

TEXT picks the mutants whose description contains it. The tests run in a copy of the tree: on the
doubles, and on the real Triton in its own environment. Exits with 1 if any mutant survives.
"""

from __future__ import annotations

import ast
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import compress
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("DEVMEM_TEST_CACHE") or ROOT / ".cache").resolve()
TRITON_PYTHON = f"{sys.prefix}-triton/bin/python"  # where tools/dev puts it
PYTEST = "-m", "pytest", "-x", "-q", "--timeout=60", "--hypothesis-profile=unshrunk"
NO_TEST_MATCHED = 5  # pytest's status, which must not count as a catch

WAITS = {
    *("cudaDeviceSynchronize", "cudaStreamSynchronize", "cudaStreamWaitEvent", "synchronize"),
    *("order_after", "order_after_producer", "prepare_export", "prepare_host_access"),
    *("wait", "wait_for", "wait_for_pending", "resolve_shapes"),
    *("_wait_before_release", "cudaSetDevice", "wait_until_ready", "_follow"),
}
SWITCHES = {"on", "releasing", "current_device", "on_device"}
KEEP_ALIVES = [
    ("cuda/_allocation.py", "[to, origin], (target, source)", "[to, origin], (target,)"),
    ("cuda/_allocation.py", "[to, origin], (target, source)", "[to, origin], (source,)"),
    ("cuda/_allocation.py", "(self.handle, self.keep)", "()"),
    ("cuda/_queues.py", "self.owner = owner", "self.owner = None"),
    ("_tensor/cuda_array.py", "nbytes, producer, *", "nbytes, None, *"),
    ("buffer.py", "self._described = tensor.allocation", "pass"),
    ("ipc/exports.py", "Finalizer(withdraw, block)", "Finalizer(record.revoke)"),
    ("ipc/_gpu.py", ", keep=lease", ""),
    ("ort/_run/ordering.py", "(model, reads, writes)", "(reads, writes)"),
    ("ort/_run/ordering.py", "(model, reads, writes)", "(model, writes)"),
    ("ort/_run/ordering.py", "(model, reads, writes)", "(model, reads)"),
    ("pinning.py", "Handle(unregister, source)", "Handle(unregister)"),
    ("tensorrt/_run/executor.py", "[self._workspace], self.native.keep", "[self._workspace], None"),
    ("tensorrt/_run/executor.py", "work([self._workspace],", "work([],"),
    ("tensorrt/_run/executor.py", "(self.native.keep, keep)", "keep"),
    ("tensorrt/_run/executor.py", "(self.native.keep, keep)", "self.native.keep"),
    ("tensorrt/_run/executor.py", "values()], [self._workspace]", "values()], []"),
    ("tensorrt/_run/executor.py", "writes=not port.is_input", "writes=False"),
    ("tensorrt/_run/executor.py", "accesses.append(tensors[port].access(writes=True))", "pass"),
    ("tensorrt/_abi/objects.py", "keep=(self.keep, keep)", "keep=keep"),
    (
        "tensorrt/_engine.py",
        "partial(get_runtime().releasing, cuda.current_device())",
        "self.releasing",
    ),
]
# The likeliest to fail come first.
CUDA_TESTS = [
    *(f"tests/cuda/test_{it}.py" for it in ("streams", "exchange", "pinning", "devices")),
    *(f"tests/cuda/test_{it}.py" for it in ("handover", "sessions", "capture")),
    "tests/mr",
    *(f"tests/cuda/test_{it}.py" for it in ("buffers", "ipc", "process", "failures")),
]
# For the packages that those do not reach.
OWN_TESTS = {
    "cli": ["tests/cli/test_isolation.py", "tests/cli/test_wheels.py"],
    "ort": [
        "tests/cuda/test_sessions.py",
        *(f"tests/provider/test_{it}.py" for it in ("runs", "official")),
    ],
    "tensorrt": [
        f"tests/tensorrt/test_{it}.py"
        for it in ("context", "lifetimes", "listener", "run", "engine")
    ],
}
# A server takes seconds to start and stop, so each of Triton's mutants meets only the tests that
# have certain words in their names. These are for the ones that WAITS and SWITCHES find.
TRITON_TESTS = "copies_queued or let_go_of_its_inputs or default_stream"
# Its keep-alives, locks and other waits, by those words.
TRITON_GUARDS = {
    "is_kept_until": [
        ("_requests/native.py", "ready = tensor,", "ready = tensor._replace(allocation=None),"),
    ],
    "let_go_of_its_inputs": [
        ("_responses/pending.py", "if not self._awaited.pop():", "if self._awaited.pop():"),
    ],
    "releases_its_inputs_itself": [
        ("_requests/kinds.py", "held = self.inputs", "held = None"),
        ("model.py", "held = request.inputs", "held = None"),
    ],
    "its_owner_kept": [("memory.py", "owner=memory.owner", "owner=None")],
    "keeps_its_bytes": [("tensor.py", "describe(owner, owner)", "describe(owner, None)")],
    "lent_pointer": [("raw.py", "(native.value, native)", "(native.value, None)")],
    "same_metrics": [
        ("metrics.py", "with self.lock:", "if True:"),
        ("metrics.py", "with _REGISTRY.lock:\n            api", "if True:\n            api"),
    ],
    "start_change_and_stop": [("server.py", "with starting():", "if True:")],
    "leaves_another_whole": [("_lifecycle.py", "if not _Servers.in_use:", "if True:")],
    "a_whole_life": [("_lifecycle.py", "not pending.wait_for_all(requests, timeout)", "False")],
    "SIGKILL": [("_python_backend/janitor.py", "while _PIPES:", "while False:")],
}


class Mutant(NamedTuple):
    description: str
    path: Path
    source: str
    triton_tests: str = TRITON_TESTS


def mutants() -> Iterator[Mutant]:
    for name, old, new in KEEP_ALIVES:
        yield _listed(name, old, new)
    for words, guards in TRITON_GUARDS.items():
        for name, old, new in guards:
            yield _listed(f"triton/{name}", old, new)._replace(triton_tests=words)
    for file in sorted((ROOT / "devmem").rglob("*.py")):
        source, path = file.read_text(), file.relative_to(ROOT)
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Expr) and _calls(node.value, WAITS):
                yield _replace(path, source, node.value, "None")
            elif isinstance(node, ast.withitem) and _calls(node.context_expr, SWITCHES):
                yield _replace(path, source, node.context_expr, "memoryview(b'')")


def _listed(name: str, old: str, new: str) -> Mutant:
    path = Path("devmem", name)
    source = (ROOT / path).read_text()
    if source.count(old) != 1:
        sys.exit(f"{path} no longer has exactly one {old!r}: update its mutant")
    return Mutant(f"{path}: {old} -> {new}", path, source.replace(old, new))


def _calls(node: ast.expr, names: set[str]) -> bool:
    if not isinstance(node, ast.Call):
        return False
    if isinstance(node.func, ast.Name):  # a bare `wait` is that of concurrent.futures
        return node.func.id in names - {"wait"}
    return getattr(node.func, "attr", None) in names


def _replace(path: Path, source: str, node: ast.expr, harmless: str) -> Mutant:
    old, lines = ast.get_source_segment(source, node) or "", source.splitlines(keepends=True)
    before, rest = "".join(lines[: node.lineno - 1]), "".join(lines[node.lineno - 1 :])
    return Mutant(f"{path}:{node.lineno}: {old}", path, before + rest.replace(old, harmless, 1))


def _is_named_after(test: str, module: Path) -> bool:
    return Path(test).stem.removeprefix("test_") in {module.stem, module.parent.name} - {"cuda"}


def _command_for(mutant: Mutant) -> list[str]:
    package = mutant.path.parts[1]
    if package == "triton":
        return _triton_command(mutant.triton_tests)
    tests = OWN_TESTS.get(package, CUDA_TESTS)
    tests = sorted(tests, key=lambda it: not _is_named_after(it, mutant.path))
    return [sys.executable, *PYTEST, *tests]


def _triton_command(words: str) -> list[str]:
    files = sorted(str(it.relative_to(ROOT)) for it in ROOT.glob("tests/triton/test_*.py"))
    return [TRITON_PYTHON, *PYTEST, *files, "-k", words]


def _baselines(chosen: list[Mutant]) -> Iterator[list[str]]:
    """Commands that run each test of those mutants once, with a process for each group."""
    if words := {it.triton_tests for it in chosen if it.path.parts[1] == "triton"}:
        yield _triton_command(" or ".join(sorted(words)))
    packages = {it.path.parts[1] for it in chosen} - {"triton"}
    for tests in {tuple(OWN_TESTS.get(it, CUDA_TESTS)) for it in packages}:
        yield [sys.executable, *PYTEST, *tests]


def _succeeds(command: list[str], mutant: Mutant | None = None) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(shutil.copytree(ROOT, f"{folder}/tree", ignore=shutil.ignore_patterns(".*")))
        if mutant:
            (tree / mutant.path).write_text(mutant.source)
        settings = {"DEVMEM_TEST_CUDA": "13", "DEVMEM_TEST_TENSORRT": "11.1"}
        settings["DEVMEM_TEST_CACHE"] = str(CACHE)
        done = subprocess.run(command, cwd=tree, env=os.environ | settings, capture_output=True)
    return done.returncode in (0, NO_TEST_MATCHED if mutant else 0)


def survives(mutant: Mutant) -> bool:
    return _succeeds(_command_for(mutant), mutant)


def main() -> int:
    chosen = [it for it in mutants() if "".join(sys.argv[1:]) in it.description]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        if not all(pool.map(_succeeds, _baselines(chosen))):
            sys.exit("the tests fail with nothing taken out")
        survivors = list(compress(chosen, pool.map(survives, chosen)))
    for mutant in survivors:
        print(f"no test needs {mutant.description}")
    print(f"{len(chosen) - len(survivors)} of {len(chosen)} mutants were caught")
    return 1 if survivors else 0


if __name__ == "__main__":
    sys.exit(main())
