"""The folders that `tools/dev release` wrote, one for each released commit."""

from pathlib import Path

import pytest

RELEASES = sorted(it.parent for it in Path(__file__).parent.glob("*/api.txt"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda it: it.name)


def released_programs(wanted):
    """Those of the pages whose file name is `wanted`. Each first fetches its release's model."""
    return [
        pytest.param(
            f"__import__('shutil').copy({str(release / 'double.onnx')!r}, '.')\n{it.read_text()}",
            id=f"{release.name}-{it.stem}",
        )
        for release in RELEASES
        for it in sorted(release.glob("programs/*.txt"))
        if wanted(f"{it.stem.rpartition('.')[0]}.md")
    ]
