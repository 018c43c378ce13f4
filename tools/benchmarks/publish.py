"""Writes the kept results into the performance page and the README. Not a suite.

A row is known by its first two cells, the work and the peer. Its newest result counts.
"""

from __future__ import annotations

import re
import sys
import textwrap

from benchmarks import results
from benchmarks.results import ROOT, Result

PAGE, README = ROOT / "docs" / "performance.md", ROOT / "README.md"
DASH = "\N{EN DASH}"
Key = tuple[str, str]

_UNMEASURED = "Needs a cgroup", "", ""
_ROW = re.compile(rf"^\|[^|\n]+\|[^|\n]+\| (\*\*[\d.]+\*\*|{_UNMEASURED[0]}) \|.*", re.MULTILINE)
_SOURCE = re.compile(r"^The figures are from .*?(?=\n\n)", re.MULTILINE | re.DOTALL)


def rows(text: str) -> dict[Key, list[str]]:
    """The cells of each row of figures, from its ratio on."""
    cells = ([it.strip() for it in row[0].split("|")[1:-1]] for row in _ROW.finditer(text))
    return {(work, peer): figures for work, peer, *figures in cells}


def updated(page: str, readme: str, kept: list[Result]) -> tuple[str, str]:
    """Exits with the reasons, unless the results match the page's rows and belong together."""
    newest = {key: it for it in kept for key in rows(it.row)}
    wanted = {key for key in rows(page) if "under a quota" not in key[0]}
    # An old row that has been renamed, or that this machine cannot measure again, is left out.
    newest = {key: it for key, it in newest.items() if key in wanted or it.code == kept[-1].code}
    used = [it for it in kept if it in newest.values()]
    faults = [
        f"{fault}: {' | '.join(key)}"
        for fault, keys in (
            ("Not measured", wanted - newest.keys()),
            ("Measured, but not on the page", newest.keys() - rows(page).keys()),
            ("In the README, but not on the page", rows(readme).keys() - rows(page).keys()),
        )
        for key in sorted(keys)
    ]
    if faults := faults + _mixtures(used):
        sys.exit("\n".join([f"Nothing was published from {results.FILE}.", *faults]))

    def rewritten(row: re.Match[str]) -> str:
        ((key, old),) = rows(row[0]).items()
        new = rows(newest[key].row)[key] if key in newest else _UNMEASURED
        return f"| {' | '.join([*key, *(it.replace(' to ', DASH) for it in new[: len(old)])])} |"

    page, count = _SOURCE.subn(lambda _: _source(used), _ROW.sub(rewritten, page))
    assert count == 1, "the page must have one paragraph that says where its figures are from"
    return page, _ROW.sub(rewritten, readme)


def _mixtures(used: list[Result]) -> list[str]:
    """Names the suites to run again. Triton's has an environment of its own."""
    versions = {it.suite == "triton": it.versions for it in used}
    odd = {
        "From uncommitted code": [it for it in used if not it.code],
        "From other code than the newest row": [it for it in used if it.code != used[-1].code],
        "From another machine": [it for it in used if it.machine != used[-1].machine],
        "With other versions": [it for it in used if it.versions != versions[it.suite == "triton"]],
    }
    suites = {fault: sorted({it.suite for it in found}) for fault, found in odd.items()}
    return [f"{fault}: {' '.join(names)}" for fault, names in suites.items() if names]


def _source(used: list[Result]) -> str:
    versions = {it.suite == "triton": it.versions for it in used}
    triton = f" (for Triton: {versions[True]})" if True in versions else ""
    where = f"commit `{used[-1].commit}`, on {used[-1].machine}"
    text = f"The figures are from {where}, with {versions[False]}{triton}."
    return textwrap.fill(text, 110, break_on_hyphens=False)


def main() -> None:
    kept = results.kept()
    texts = updated(PAGE.read_text("utf-8"), README.read_text("utf-8"), kept)
    for path, text in zip((PAGE, README), texts):
        path.write_text(text, "utf-8")
    if kept[-1].code != results.product_code():
        print(f"The product has changed since {kept[-1].commit}, which the figures are from.")


if __name__ == "__main__":
    main()
