import pytest

import triton_models
from tests.releases.records import released_programs
from tests.test_docs import SNIPPETS, run
from tests.test_docstrings import run_examples

PROGRAMS = [it for it in SNIPPETS if it.id == "triton.md"]
PROGRAMS += released_programs(lambda page: page == "triton.md")


@pytest.mark.parametrize("code", PROGRAMS)
def test_code_in_the_triton_page_runs_and_its_assertions_hold(code, tmp_path, monkeypatch):
    triton_models.write(tmp_path / "models", "plain", "stream")
    run(code, tmp_path, monkeypatch)


@pytest.mark.parametrize("package", ["devmem.triton", "devmem.triton.raw"])
def test_the_package_opens_with_an_example_that_runs(package, tmp_path, monkeypatch):
    triton_models.write(tmp_path / "models", "plain")
    run_examples(package, tmp_path, monkeypatch)
