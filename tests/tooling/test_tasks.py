"""The tiers leave no test out, and `tools/dev` and the workflow agree with them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tasks import changes
from tasks.suites import APART
from tests.support import ROOT


def output(*command, **options):
    return subprocess.check_output(command, text=True, **{"cwd": ROOT, **options})


def tier(tag):
    listing = output(sys.executable, "-m", "nox", "--list", "--json", f"--tags={tag}")
    return [it["session"] for it in json.loads(listing)]


def test_each_file_of_tests_is_run_by_a_task_of_some_tier():
    listing = output(sys.executable, "-m", "pytest", "--collect-only", "-qq", "-n0")
    plain = set(re.findall(r"^(tests/\S+): \d+$", listing, re.MULTILINE))
    named = {path for paths in APART.values() for path in paths}
    for file in (ROOT / "tests").rglob("*.py"):
        path = file.relative_to(ROOT)
        is_in_a_folder = path.name.startswith("test_") and named & set(map(str, path.parents))
        if re.search(r"^def test_", file.read_text(), re.MULTILINE):
            assert str(path) in plain | named or is_in_a_folder, f"no task runs {path}"
    assert set(APART) <= {*tier("gate"), *tier("full")}
    assert all((ROOT / it).exists() for it in named)


@pytest.mark.parametrize("job", ["gate", "full"])
def test_the_workflow_has_a_job_for_each_task(job):
    text = (ROOT / ".github" / "workflows" / "ci.yml").read_text()
    matrix = text.split(f"\n  {job}:\n")[1].split("steps:")[0]
    assert re.findall(r"^ +- (\S+)$", matrix, re.MULTILINE) == tier(job)


def test_the_table_of_paths_names_real_paths_and_every_slow_task():
    assert sorted(changes.EVERY_TASK) == sorted(tier("full"))
    for path, tasks in changes.COVERED_BY.items():
        assert (ROOT / path).exists()
        assert set(tasks) <= set(changes.EVERY_TASK)


@pytest.mark.parametrize(
    ("paths", "tasks"),
    [
        (["docs/cuda.md", "CHANGELOG.md", "CONTRIBUTING.md", "tools/manual/conf.py"], []),
        (["tests/triton/test_server.py"], ["mutants"]),
        (
            ["tools/conformance.py", "tests/examples/test_new.py"],
            ["examples", "conformance", "rehearsal"],
        ),
        (["devmem/_core/handle.py"], changes.EVERY_TASK),
        (["a new folder/file"], changes.EVERY_TASK),
    ],
)
def test_a_change_gets_the_tasks_that_cover_it(paths, tasks):
    assert changes.tasks_for(paths) == tasks


def test_a_change_to_a_test_module_gets_the_slow_tasks_that_import_it():
    slow = [(task, path) for task in changes.EVERY_TASK for path in APART.get(task, ())]
    for task, path in slow:
        for file in [ROOT / path] if path.endswith(".py") else (ROOT / path).glob("test_*.py"):
            for module in re.findall(r"^from (tests\S*) import", file.read_text(), re.MULTILINE):
                imported = module.replace(".", "/")
                imported += "" if (ROOT / imported).is_dir() else ".py"
                assert task in changes.tasks_for([imported]), f"{file} imports {module}"


def test_changes_include_moved_uncommitted_and_new_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    git = "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for name in ("moved", "edited", "same"):
        Path(name).write_text(name)
    for command in ("init", "add .", "commit -m 1", "mv moved é", "commit -m 2"):
        output(*git, "-c", "commit.gpgsign=false", *command.split(), cwd=tmp_path)
    Path("edited").write_text("again")
    Path("new file").touch()
    assert sorted(changes.changed_since("HEAD~1")) == ["edited", "moved", "new file", "é"]


def test_the_gpu_task_installs_nothing(tmp_path):
    shutil.copytree(ROOT / "tools", tmp_path / "tools")
    variables = {**os.environ, "PYTHON": sys.executable}
    assert "tensorrt" in output(tmp_path / "tools" / "dev", "gpu", "--help", env=variables)
    assert os.listdir(tmp_path) == ["tools"]


def test_each_package_in_this_environment_is_pinned():
    def names(text):
        return {it.lower().replace("_", "-") for it in re.findall(r"^(\S+)==\S+", text, re.M)}

    installed = names(output(sys.executable, "-m", "pip", "list", "--format=freeze"))
    pinned = names((ROOT / "tools" / "pins" / "test.txt").read_text())
    assert installed - pinned == {"devmem-ctypes"}
