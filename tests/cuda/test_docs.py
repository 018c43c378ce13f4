import pytest

from tests.test_docs import SNIPPETS, run


@pytest.mark.parametrize("code", [it for it in SNIPPETS if it.id == "cuda.md"])
def test_code_in_the_cuda_page_runs_and_its_assertions_hold(gpu, code, tmp_path, monkeypatch):
    run(code, tmp_path, monkeypatch)
