import os
import pkgutil
import re
import shutil

import pytest

from tests.support import ROOT

# `tools/dev docs` checks their links.
PAGES = [ROOT / f"{it}.md" for it in ("README", "CHANGELOG", "CONTRIBUTING", "ARCHITECTURE")]
PAGES += sorted((ROOT / "docs").glob("*.md"))
TESTED_APART = ("cuda.md", "serving.md", "tensorrt.md", "triton.md", "tutorial.md")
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


def test_each_of_our_names_in_the_table_of_names_exists():
    cells = re.findall(
        r"\| ([^|]*) \|$", (ROOT / "docs" / "names.md").read_text("utf-8"), re.MULTILINE
    )
    names = re.findall(r"`([\w.]+)`", "".join(cells))
    assert len(names) > 50
    for name in names:
        assert pkgutil.resolve_name(f"devmem.{name}") is not None
