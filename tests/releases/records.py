"""The folders that `tools/dev release` wrote, one for each released commit."""

from pathlib import Path

import pytest

RELEASES = sorted(it.parent for it in Path(__file__).parent.glob("*/api.txt"))


def each_release(having="api.txt"):
    chosen = [it for it in RELEASES if (it / having).exists()]
    return pytest.mark.parametrize("release", chosen, ids=lambda it: it.name)


def released_programs(wanted):
    """Those of the pages whose file name is `wanted`. Each first fetches its release's model."""
    programs = {  # one that several releases show runs once
        it.read_text(): (release, it)
        for release in RELEASES
        for it in sorted(release.glob("programs/*.txt"))
        if wanted(f"{it.stem.rpartition('.')[0]}.md")
    }
    return [
        pytest.param(
            f"__import__('shutil').copy({str(release / 'double.onnx')!r}, '.')\n{code}",
            id=f"{release.name}-{file.stem}",
        )
        for code, (release, file) in programs.items()
    ]
