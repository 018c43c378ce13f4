"""Takes each wait, device switch and keep-alive out of devmem in turn, and expects a test to fail.

    python tools/mutants.py [TEXT]

TEXT picks the mutants whose description contains it. The tests run on the doubles, in a copy
of the tree. Exits with 1 if any mutant survives.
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
from itertools import chain
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent

WAITS = {
    *("cudaDeviceSynchronize", "cudaStreamSynchronize", "cudaStreamWaitEvent", "synchronize"),
    *("follow", "follow_producer", "lend", "settle", "touch", "wait", "wait_for"),
    *("_wait_before_release", "cudaSetDevice"),
}
SWITCHES = {"on", "releasing", "current_device", "on_device"}
KEEP_ALIVES = [
    ("cuda/allocation.py", "[to, origin], (target, source)", "[to, origin], (target,)"),
    ("cuda/allocation.py", "[to, origin], (target, source)", "[to, origin], (source,)"),
    ("cuda/allocation.py", "Handle(wait, self.handle, self.keep)", "Handle(wait)"),
    ("cuda/queues.py", "self.owner = owner", "self.owner = None"),
    ("cuda_array.py", "nbytes, producer, *", "nbytes, None, *"),
    ("buffer.py", "self._described = tensor.allocation", "pass"),
    ("ipc/exports.py", "Handle(withdraw, block)", "Handle(lambda _: record.revoke())"),
    ("ipc/gpu.py", ", keep=lease", ""),
    ("pinning.py", "Handle(unregister, source)", "Handle(unregister)"),
    ("tensorrt/executor.py", "[self._workspace], self.native.keep", "[self._workspace], None"),
    ("tensorrt/executor.py", "work([self._workspace],", "work([],"),
    ("tensorrt/executor.py", "(self.native.keep, keep)", "keep"),
    ("tensorrt/executor.py", "(self.native.keep, keep)", "self.native.keep"),
    ("tensorrt/executor.py", "values()], [self._workspace]", "values()], []"),
    ("tensorrt/executor.py", "writes=not port.is_input", "writes=False"),
    ("tensorrt/executor.py", "accesses.append(_access(tensors[name], writes=True))", "pass"),
    ("tensorrt/objects.py", "parents = self.keep, keep", "parents = keep"),
    (
        "tensorrt/plan.py",
        "partial(get_runtime().releasing, cuda.current_device())",
        "self.releasing",
    ),
]
# The likeliest to fail come first.
CUDA_TESTS = [
    *(f"tests/cuda/test_{it}.py" for it in ("streams", "exchange", "pinning", "devices")),
    "tests/mr",
    *(f"tests/cuda/test_{it}.py" for it in ("buffers", "ipc", "process", "failures")),
]
# For the packages that those do not reach.
OWN_TESTS = {
    "cli": ["tests/cli/test_isolation.py", "tests/cli/test_wheels.py"],
    "tensorrt": [
        f"tests/tensorrt/test_{it}.py"
        for it in ("context", "lifetimes", "listener", "run", "engine")
    ],
}


class Mutant(NamedTuple):
    description: str
    path: Path
    source: str


def mutants() -> Iterator[Mutant]:
    for name, old, new in KEEP_ALIVES:
        path = Path("devmem", name)
        source = (ROOT / path).read_text()
        if source.count(old) != 1:
            sys.exit(f"{path} no longer has exactly one {old!r}: update KEEP_ALIVES")
        yield Mutant(f"{path}: {old} -> {new}", path, source.replace(old, new))
    for file in sorted((ROOT / "devmem").rglob("*.py")):
        source, path = file.read_text(), file.relative_to(ROOT)
        if "triton" in path.parts:  # whose tests need an environment of their own
            continue
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Expr) and _calls(node.value, WAITS):
                yield _replace(path, source, node.value, "None")
            elif isinstance(node, ast.withitem) and _calls(node.context_expr, SWITCHES):
                yield _replace(path, source, node.context_expr, "memoryview(b'')")


def _calls(node: ast.expr, names: set[str]) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "attr", None) in names


def _replace(path: Path, source: str, node: ast.expr, harmless: str) -> Mutant:
    old, lines = ast.get_source_segment(source, node) or "", source.splitlines(keepends=True)
    before, rest = "".join(lines[: node.lineno - 1]), "".join(lines[node.lineno - 1 :])
    return Mutant(f"{path}:{node.lineno}: {old}", path, before + rest.replace(old, harmless, 1))


def _is_named_after(test: str, module: Path) -> bool:
    return Path(test).stem.removeprefix("test_") in {module.stem, module.parent.name} - {"cuda"}


def passes(mutant: Mutant | None) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(shutil.copytree(ROOT, f"{folder}/tree", ignore=shutil.ignore_patterns(".*")))
        if mutant:
            (tree / mutant.path).write_text(mutant.source)
            tests = OWN_TESTS.get(mutant.path.parent.name, CUDA_TESTS)
            tests = sorted(tests, key=lambda it: not _is_named_after(it, mutant.path))
        else:
            tests = list(chain(CUDA_TESTS, *OWN_TESTS.values()))
        settings = {"DEVMEM_TEST_CUDA": "13", "DEVMEM_TEST_TENSORRT": "11.1"}
        settings["DEVMEM_TEST_CACHE"] = str(ROOT / ".cache")
        options = "-x", "-q", "--timeout=60", "--hypothesis-profile=unshrunk"
        command = [sys.executable, "-m", "pytest", *options, *tests]
        done = subprocess.run(command, cwd=tree, env=os.environ | settings, capture_output=True)
    return done.returncode == 0


def main() -> int:
    chosen = [it for it in mutants() if "".join(sys.argv[1:]) in it.description]
    if not passes(None):
        sys.exit("the tests fail with nothing taken out")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        survivors = [it for it, survived in zip(chosen, pool.map(passes, chosen)) if survived]
    for mutant in survivors:
        print(f"no test needs {mutant.description}")
    print(f"{len(chosen) - len(survivors)} of {len(chosen)} mutants were caught")
    return 1 if survivors else 0


if __name__ == "__main__":
    sys.exit(main())
