import stat
import zipfile
from pathlib import Path

import pytest

from devmem.cli.install import wheels
from tests.cli import support


def unpack(members):
    wheel = wheels.read(support.wheel("some", "1.0", members))
    wheel.unpack(lambda name: name.startswith("some/"), Path())


@pytest.mark.parametrize(("mode", "runs"), [(0o755, True), (0o4755, True), (0o644, False)])
def test_a_program_stays_one_and_gains_no_privilege(mode, runs):
    member = zipfile.ZipInfo("some/stub")
    member.external_attr = (stat.S_IFREG | mode) << 16
    unpack({member: "content"})
    found = Path("some/stub").stat().st_mode
    assert (bool(found & stat.S_IXUSR), found & stat.S_ISUID) == (runs, 0)


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_one_member_does_not_replace_another():
    with pytest.raises(FileExistsError):
        unpack({"some/library": "first", zipfile.ZipInfo("some/library"): "second"})
    assert Path("some/library").read_text() == "first"
