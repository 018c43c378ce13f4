import os
import pkgutil
import re
import shutil

import pytest

from tests.support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
TESTED_APART = ("cuda.md", "serving.md", "tensorrt.md", "triton.md")
SNIPPETS = [
    pytest.param(code, id=page.name)
    for page in PAGES
    for code in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
]


def run(code, tmp_path, monkeypatch):
    assert "assert " in code
    shutil.copy(ROOT / "examples" / "double.onnx", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", f"{ROOT}{os.pathsep}{ROOT / 'bindings'}")
    exec(code, {})


@pytest.mark.parametrize("code", [it for it in SNIPPETS if it.id not in TESTED_APART])
def test_code_in_the_docs_runs_and_its_assertions_hold(code, tmp_path, monkeypatch):
    run(code, tmp_path, monkeypatch)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_each_of_our_names_in_the_table_of_names_exists():
    cells = re.findall(
        r"\| ([^|]*) \|$", (ROOT / "docs" / "names.md").read_text("utf-8"), re.MULTILINE
    )
    names = re.findall(r"`([\w.]+)`", "".join(cells))
    assert len(names) > 50
    for name in names:
        assert pkgutil.resolve_name(f"devmem.{name}") is not None
