import pytest

import triton_models
from tests.test_docs import SNIPPETS, run


@pytest.mark.parametrize("code", [it for it in SNIPPETS if it.id == "triton.md"])
def test_code_in_the_triton_page_runs_and_its_assertions_hold(code, tmp_path, monkeypatch):
    triton_models.write(tmp_path / "models", "plain", "stream")
    run(code, tmp_path, monkeypatch)
