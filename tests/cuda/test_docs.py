import pytest

from tests.releases.records import released_programs
from tests.test_docs import SNIPPETS, run
from tests.test_docstrings import run_examples

PROGRAMS = [it for it in SNIPPETS if it.id == "cuda.md"]
PROGRAMS += released_programs(lambda page: page == "cuda.md")


@pytest.mark.parametrize("code", PROGRAMS)
def test_code_in_the_cuda_page_runs_and_its_assertions_hold(gpu, code, tmp_path, monkeypatch):
    run(code, tmp_path, monkeypatch)


@pytest.mark.parametrize("package", ["devmem.cuda", "devmem.cuda.raw", "devmem.pinning"])
def test_the_package_opens_with_an_example_that_runs(gpu, package, tmp_path, monkeypatch):
    run_examples(package, tmp_path, monkeypatch)
