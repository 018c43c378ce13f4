"""Today's code keeps what each release gave its users."""

import base64
import json
import pickle
import re
import shutil

import pytest

import pickle_samples
from devmem import cuda, ort
from tests.cli.support import spawn, tree
from tests.releases.records import RELEASES, each_release, released_programs
from tests.support import ROOT, run_python
from tests.test_docs import TESTED_APART, run


def test_the_first_release_is_on_record():
    assert "af3ecfb" in [it.name for it in RELEASES]


@each_release
def test_every_public_name_is_still_there_and_takes_the_same_arguments(release):
    # In a process of its own, where `onnxruntime` can be devmem.
    source = """
        import pathlib, sys, public_api
        print(*public_api.broken(pathlib.Path(sys.argv[1]).read_text().splitlines()), sep="\\n")
    """
    assert run_python(source, release / "api.txt").splitlines() == []


@each_release
def test_its_commands_are_still_installed(release):
    scripts = re.findall(r"^\$ (\S+)=(\S+)\.(\w+):", (release / "api.txt").read_text(), re.M)
    assert scripts
    for script, module, function in scripts:
        assert f'\n{script} = "{module}:{function}"' in (ROOT / "pyproject.toml").read_text()


@pytest.mark.parametrize("code", released_programs(lambda page: page not in TESTED_APART))
def test_the_programs_of_its_manual_still_run(code, tmp_path, monkeypatch):
    run(code, tmp_path, monkeypatch)


def as_recorded(seen, recorded):
    """Leaves out the attributes that later releases added."""
    if isinstance(seen, dict) and isinstance(recorded, dict):
        return {key: as_recorded(it, recorded[key]) for key, it in seen.items() if key in recorded}
    if isinstance(seen, list) and isinstance(recorded, list) and len(seen) == len(recorded):
        return list(map(as_recorded, seen, recorded))
    return seen


@each_release
def test_its_pickles_open_whole(release, monkeypatch):
    monkeypatch.chdir(release)
    samples = list(map(json.loads, (release / "pickles.jsonl").read_text().splitlines()))
    names = [it["name"].split()[0] for it in samples if it["name"].endswith(" itself")]
    known, problems = pickle_samples.by_identity(names), []
    for sample in samples:
        try:
            seen = pickle_samples.observe(pickle.loads(base64.b64decode(sample["pickle"])), known)
        except Exception as error:
            seen = repr(error)
        if as_recorded(seen, sample["shows"]) != sample["shows"]:
            problems.append(f"{sample['name']}: {seen}, and not {sample['shows']}")
    assert not problems, "\n".join(problems)


@each_release
@pytest.mark.parametrize(("name", "module"), [("onnxruntime", ort), ("cudart", cuda)])
def test_what_it_installed_is_found_loaded_and_uninstalled(release, name, module, tmp_path):
    home = shutil.copytree(release / "home", tmp_path / "home")
    (library,) = home.rglob(f"lib{name}.so*")
    shutil.copy(module.get_library_path(), library)

    def devmem(*arguments):
        return spawn(*arguments, bare=True, env={"DEVMEM_HOME": str(home)}, cwd=release)

    report = json.loads(devmem("doctor", name, "--json").out)["libraries"][name]
    assert (report["path"], report["source"]) == (str(library), "devmem install")
    assert report["status"] != "broken"
    assert report["version"]
    if name == "onnxruntime":
        assert "x  float32  [N, 4]" in devmem("inspect", "double.onnx").ok()
    assert f"Removed {name}" in devmem("uninstall", name).ok()
    assert tree(home / name) == []
