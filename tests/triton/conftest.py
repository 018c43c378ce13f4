import pytest

import triton_models
from devmem import triton
from devmem.triton import flight, outputs


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    """Starting one takes seconds. Its path has all that a shell would trip on."""
    repository = tmp_path_factory.mktemp("triton") / "mes modèles; $(touch x) 'a'"
    triton_models.write(repository, *triton_models.MODELS)
    with triton.Server(model_repository=repository, strict_model_config=True) as server:
        yield server


@pytest.fixture
def server(shared_server, live_handles):
    yield shared_server
    assert flight.have_landed(list(flight._FLIGHTS.copy().values()), 30)
    assert outputs.BLOCKS == {}
