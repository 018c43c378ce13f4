import itertools
import tempfile

import pytest

import triton_models
from devmem import triton
from devmem.triton._responses import outputs, pending
from tests.triton.support import FLOATS, leftovers

_NUMBERS = itertools.count()


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    """Starting one takes seconds. Its path has all that a shell would trip on.

    No model here may raise from `execute`, after which the backend sometimes never unloads it. So
    "raises" returns its error, and test_process.py has the model that does raise.
    """
    repository = tmp_path_factory.mktemp("triton") / "mes modèles; $(touch x) 'a'"
    triton_models.write(repository, *triton_models.MODELS)
    source = repository / "raises" / "1" / "model.py"
    before, after = source.read_text().split("raise ValueError('no good')")
    source.write_text(
        f"{before}return pb.InferenceResponse(error=pb.TritonError('no good')){after}"
    )
    with triton.Server(model_repository=repository, strict_model_config=True) as server:
        yield server


@pytest.fixture
def server(shared_server, live_handles):
    yield shared_server
    assert pending.wait_for_all(list(pending.PENDING.copy().values()), 30)
    assert outputs.BLOCKS == {}


@pytest.fixture
def add(server):
    """`add_model` under a new name, until the test ends. By default a function maps x to y."""
    added = []

    def add(model, **arguments):
        if callable(model):
            arguments = {"inputs": {"x": FLOATS}, "outputs": {"y": FLOATS}, **arguments}
        added.append(server.add_model(f"added{next(_NUMBERS)}", model, **arguments))
        return added[-1]

    yield add
    for model in reversed(added):
        server.unload(model, wait_until_unloaded=True, polling_interval=0.001)


@pytest.fixture
def repository(tmp_path, tmp_path_factory, monkeypatch):
    """For `serve`. Afterwards, no process, shared-memory file or private folder may be left."""
    made = tmp_path_factory.mktemp("folders") / "made"
    made.touch()
    with tempfile.TemporaryDirectory() as private:
        monkeypatch.setenv("TMPDIR", private)
        monkeypatch.setenv("FOLDERS_MADE", str(made))
        yield tmp_path
        assert leftovers() == []
