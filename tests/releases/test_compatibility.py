"""Today's code keeps what each release gave its users."""

import base64
import json
import os
import pickle
import shutil
from pathlib import Path

import pytest

import cache_samples
import pickle_samples
from devmem import Buffer, cuda, ort
from tests.cli.standin.test_shim import USE, Environment
from tests.cli.support import spawn, tree
from tests.releases.records import RELEASES, each_release, released_programs
from tests.support import run_python
from tests.test_docs import TESTED_APART, run


def test_each_release_is_on_record_with_all_that_it_could_store():
    stores = {it.name: {*os.listdir(it)} & {"home", "cache", "shim"} for it in RELEASES}
    assert stores["af3ecfb"] == {"home"}
    assert stores["c7448f9"] == {"home", "cache", "shim"}


@each_release()
def test_every_name_in_its_manual_is_still_there_and_takes_the_same_arguments(release):
    # In a process of its own, where `onnxruntime` can be devmem.
    source = """
        import pathlib, sys, public_api
        print(*public_api.broken(pathlib.Path(sys.argv[1]).read_text().splitlines()), sep="\\n")
    """
    assert run_python(source, release / "api.txt").splitlines() == []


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


def test_the_error_that_c7448f9_pickled_for_a_missing_library_opens_with_its_search():
    stored = (
        "gASVwgEAAAAAAACMDWRldm1lbS5lcnJvcnOUjAxMaWJyYXJ5RXJyb3KUk5SMj2Nhbm5vdCBsb2FkIGxpYm9ubnhy"
        "dW50aW1lLiBUcmllZDoKICBERVZNRU1fT05OWFJVTlRJTUUgKC9ub3doZXJlKTogbm90IHRoZXJlCkNvcnJlY3Qg"
        "REVWTUVNX09OTlhSVU5USU1FLCBvciBsZWF2ZSBpdCBvdXQgdG8gbGV0IGRldm1lbSBzZWFyY2gulIWUUpR9lIwG"
        "c2VhcmNolIwTZGV2bWVtLl9jb3JlLmxvYWRlcpSMDEZhaWxlZFNlYXJjaJSTlCmBlH2UKIwEbmFtZZSMC29ubnhy"
        "dW50aW1llIwIYXR0ZW1wdHOUXZRoCIwHQXR0ZW1wdJSTlCmBlH2UKIwGc291cmNllIwdREVWTUVNX09OTlhSVU5U"
        "SU1FICgvbm93aGVyZSmUjAdvdXRjb21llIwJbm90IHRoZXJllIwFZm91bmSUiXViYYwGcmVtZWR5lIxBQ29ycmVj"
        "dCBERVZNRU1fT05OWFJVTlRJTUUsIG9yIGxlYXZlIGl0IG91dCB0byBsZXQgZGV2bWVtIHNlYXJjaC6UdWJzYi4="
    )
    search = pickle.loads(base64.b64decode(stored)).search
    assert [it.source for it in search.attempts] == ["DEVMEM_ONNXRUNTIME (/nowhere)"]
    assert search.remedy.startswith("Correct DEVMEM_ONNXRUNTIME")


@pytest.mark.parametrize(
    ("base", "method"),
    [
        (b"devmem._tensor.copies\nCopies", Buffer.copy_from_slice),
        (b"devmem.ort.session_info\nSessionInfo", ort.InferenceSession.get_inputs),
    ],
)
def test_a_method_that_c7448f9_pickled_by_its_base_class_opens(base, method):
    stored = b"c__builtin__\ngetattr\n(c%s\nV%s\ntR." % (base, method.__name__.encode())
    assert pickle.loads(stored) is method


@each_release()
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


@each_release()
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
        described = json.loads(devmem("inspect", "double.onnx", "--json").ok())
        assert (described["inputs"][0]["shape"], described["load_error"]) == (["N", 4], None)
    assert f"Removed {name}" in devmem("uninstall", name).ok()
    assert tree(home / name) == []


@each_release(having="cache")
@pytest.mark.since(21)  # older libraries cannot read the packed weights of a newer one's entry
@pytest.mark.parametrize("sample", cache_samples.SAMPLES)
def test_its_model_cache_is_used_as_it_is_and_can_be_listed_and_cleared(release, sample, tmp_path):
    cache = shutil.copytree(release / "cache", tmp_path / "cache")
    model, entries = cache / "model.onnx", cache / "models-1"
    entries.chmod(0o700)  # as the release made it, which git does not keep
    key = cache_samples.key_in_format_1(sample, model)
    (weights,) = (entries / sample).rename(entries / key).glob("weights-*")

    with cache_samples.load(sample, model, cache) as session:
        assert session.run(None, cache_samples.FEED)[0].tolist() == cache_samples.RESULT
        assert str(weights) in Path("/proc/self/maps").read_text()

    (listed,) = json.loads(spawn("cache", "list", "--json", "--folder", cache).ok())["entries"]
    stored = json.loads((release / "cache" / "models-1" / sample / "entry.json").read_text())
    assert (listed["key"], listed["not_cached"]) == (key, None)
    assert (listed["model"], listed["bytes"]) == (stored["model"], stored["nbytes"])
    spawn("cache", "clear", "--folder", cache).ok()
    assert not weights.parent.exists()


@each_release(having="shim")
@pytest.mark.parametrize("is_updated", [False, True], ids=["as it is", "updated"])
def test_the_shim_that_it_installed_works_and_can_be_updated_and_removed(
    release, is_updated, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    shutil.copy(release / "double.onnx", ".")
    venv = Environment()
    before = venv.contents()
    shutil.copytree(release / "shim", venv.packages, dirs_exist_ok=True)
    if is_updated:
        venv.devmem("shim").ok()

    (record,) = venv.packages.glob("onnxruntime-*.dist-info")
    version = record.stem.partition("-")[2]
    assert venv.python(USE).ok() == f"{version} 20.0\n"
    report = json.loads(venv.devmem("doctor", "onnxruntime", "--json").ok())
    assert version in report["libraries"]["onnxruntime"]["details"]["shim"]
    assert "Removed" in venv.devmem("shim", "--remove").ok()
    assert venv.contents() == before
