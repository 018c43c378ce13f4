"""The package's folder, where other packages look for the library."""

import os
import shutil
from pathlib import Path

import pytest

from devmem import ort
from tests.support import run_python

LOOK = """
    import importlib.util, os, sys, devmem.ort
    devmem.ort.install_as_onnxruntime()
    import onnxruntime
    assert devmem.ort._native.api.LIBRARY.bound is None
    (folder,) = importlib.util.find_spec("onnxruntime").submodule_search_locations
    assert [folder] == onnxruntime.__path__ == [os.path.dirname(onnxruntime.__file__)]
    assert onnxruntime.capi.__path__ == [os.path.join(folder, "capi")]
    print(folder)
"""


def folder_for(library, home):
    return Path(
        run_python(LOOK, env={"DEVMEM_ONNXRUNTIME": str(library), "DEVMEM_HOME": str(home)})
    )


@pytest.mark.parametrize("place", ["onnxruntime/capi", "lib"])
def test_the_library_in_use_is_in_its_capi_folder(place, tmp_path):
    (tmp_path / place).mkdir(parents=True)
    library = Path(shutil.copy(os.path.realpath(ort.get_library_path()), tmp_path / place))
    for name in ("libonnxruntime_providers_shared.so", "libother.so"):
        library.with_name(name).touch()
    folder = folder_for(library, tmp_path / "home")
    assert folder == folder_for(library, tmp_path / "home")
    assert (folder / "capi" / library.name).samefile(library)
    assert (folder / "capi" / "libonnxruntime_providers_shared.so").exists()
    # Only a library that is laid out in another way gets links, and only to what belongs to it.
    assert (tmp_path / "home").exists() == (place == "lib")
    assert (folder / "capi" / "libother.so").exists() == (place != "lib")


def test_with_no_library_or_nowhere_to_write_there_is_still_a_folder(tmp_path):
    library = shutil.copy(os.path.realpath(ort.get_library_path()), tmp_path)
    assert folder_for(tmp_path / "absent", tmp_path).is_dir()
    assert folder_for(library, library).is_dir()
