import pytest

import triton_models
from tests.releases.records import released_programs
from tests.test_docs import SNIPPETS, run
from tests.test_docstrings import run_examples

PAGES = "triton.md", "serving.md"


@pytest.mark.parametrize("code", [it for it in SNIPPETS if it.id in PAGES])
def test_code_in_the_triton_pages_runs_as_written(code, tmp_path, monkeypatch):
    run(code, tmp_path, monkeypatch)


@pytest.mark.parametrize("code", released_programs(PAGES.__contains__))
def test_code_in_a_released_page_still_runs(code, tmp_path, monkeypatch):
    triton_models.write(tmp_path / "models", "plain", "stream")
    run(code, tmp_path, monkeypatch)


@pytest.mark.parametrize("package", ["devmem.triton", "devmem.triton.raw"])
def test_the_package_opens_with_an_example_that_runs(package, tmp_path, monkeypatch):
    run_examples(package, tmp_path, monkeypatch)
