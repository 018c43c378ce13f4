"""Takes each marked wait, lock, device switch and keep-alive out, and expects a test to fail.

    tools/dev mutants [TEXT] [--remember]

`mutation.marks` says how to mark one. mutation/catchers.json has the test that caught each last
time, which is tried first. It only saves time: any other test may catch a mutant.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mutation import marks, trial
from mutation.marks import Mutant
from mutation.trial import Verdict

ROOT = Path(__file__).resolve().parent.parent
CATCHERS = ROOT / "tools" / "mutation" / "catchers.json"
TRITON = "tests/triton"


def find() -> list[Mutant]:
    files = sorted((ROOT / "devmem").rglob("*.py"))
    return marks.find({it.relative_to(ROOT).as_posix(): it.read_text() for it in files})


def candidates(mutant: Mutant, catchers: dict[str, str]) -> Iterator[list[str]]:
    """Groups of tests, the likeliest first."""
    if mutant.name in catchers:
        yield [catchers[mutant.name]]
    nearby = [test for name, test in catchers.items() if name.startswith(f"{mutant.path} ")]
    own = f"tests/{Path(mutant.path).parts[1].lstrip('_')}"
    folders = [own] if own == TRITON else [own, "tests/cuda", "tests/provider", "tests/mr"]
    for path in dict.fromkeys([*(it.partition("::")[0] for it in nearby), *folders]):
        if (ROOT / path).exists():
            yield [path]


def test(tree: Path, tests: Sequence[str], triton_python: str) -> Verdict:
    python = triton_python if tests[0].startswith(TRITON) else sys.executable
    return trial.run(tree, python, tests, "-m", "not other_double", "--hypothesis-profile=unshrunk")


def judge(mutant: Mutant, catchers: dict[str, str], triton_python: str) -> Verdict:
    doubts: list[str] = []
    with trial.copy_of(ROOT, {mutant.path: mutant.source}) as tree:
        for tests in candidates(mutant, catchers):
            verdict = test(tree, tests, triton_python)
            if verdict.catcher:
                return verdict
            doubts += verdict.doubts
    return Verdict(doubts=tuple(dict.fromkeys(doubts)))


def check_that_they_pass(tests: set[str], triton_python: str) -> None:
    """A test that fails anyway has caught nothing."""
    on_triton = {it for it in tests if it.startswith(TRITON)}
    with trial.copy_of(ROOT, {}) as tree:
        for group in filter(None, [on_triton, tests - on_triton]):
            if (verdict := test(tree, sorted(group), triton_python)) != Verdict():
                sys.exit(f"with nothing taken out: {verdict.catcher or verdict.doubts[0]}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("text", nargs="?", default="", help="only mutants whose name has this")
    parser.add_argument("--remember", action="store_true", help=f"update {CATCHERS.name}")
    parser.add_argument("--triton-python", required=True, help="the Python for Triton's tests")
    given = parser.parse_args()
    everything, catchers = find(), json.loads(CATCHERS.read_text())
    chosen = [it for it in everything if given.text in it.name]
    if not chosen:
        parser.error(f"no mutant has {given.text!r} in its name")
    os.environ.setdefault("DEVMEM_TEST_CACHE", str(ROOT / ".cache"))

    if len(everything) < len(catchers):
        gone = sorted(catchers.keys() - {it.name for it in everything})
        print("There are fewer mutants than before. These are gone or renamed:", *gone, sep="\n  ")

    caught: dict[str, str] = {}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = pool.map(lambda it: judge(it, catchers | caught, given.triton_python), chosen)
        for mutant, (catcher, doubts) in zip(chosen, verdicts):
            if catcher:
                caught[mutant.name] = catcher
            else:
                heading = f"not caught, at line {mutant.line} of {mutant.name}"
                print(heading, *doubts, sep="\n  ", flush=True)
    if given.remember:
        known = catchers | caught
        kept = {it.name: known[it.name] for it in everything if it.name in known}
        CATCHERS.write_text(json.dumps(kept, indent=0) + "\n")
    check_that_they_pass(set(caught.values()), given.triton_python)
    print(f"{len(caught)} of {len(chosen)} mutants were caught")
    return int(len(caught) < len(chosen))


if __name__ == "__main__":
    sys.exit(main())
