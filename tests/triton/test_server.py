import itertools
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

import triton_models
from devmem import ClosedError, DevmemError, LibraryError, triton
from devmem.triton import ModelControlMode, Server
from devmem.triton._python_backend import stub
from tests.support import ROOT

FEED = {"x": [1]}


def test_health_metadata_config_and_statistics(server):
    model = server.model("batched")
    assert (server.live(), server.ready(), model.ready()) == (True, True, True)
    assert server.metadata()["name"] == "triton"
    assert (model.metadata()["inputs"][0]["name"], model.config()["max_batch_size"]) == ("x", 8)
    assert model.batch_properties() is triton.ModelBatchFlag.FIRST_DIM
    assert server.model("stream").transaction_properties() is triton.ModelTxnPropertyFlag.DECOUPLED
    assert server.models()["plain", 1].state == "READY"
    for _ in range(2):  # a request is counted only after it is answered
        server.model("pid").run(FEED)
    assert server.model("pid").statistics()["model_stats"][0]["inference_count"] >= 1
    assert 'nv_inference_request_success{model="pid"' in server.metrics()


def test_custom_metrics_appear_and_close_in_any_order(server):
    with triton.MetricFamily(triton.MetricKind.GAUGE, "waiting", "How many wait") as family:
        metric = triton.Metric(family, {"line": "é"})
    metric.set_value(2)
    metric.increment(0.5)
    assert (metric.value(), 'waiting{line="é"} 2.5' in server.metrics()) == (2.5, True)
    metric.close()
    assert "waiting{" not in server.metrics()


def test_metric_families_with_one_name_are_one_family(server):
    def make(kind=triton.MetricKind.COUNTER):
        return triton.Metric(triton.MetricFamily(kind, "hits", "How many"), {"a": "b"})

    metric = make()
    for _ in range(200):
        metric.increment(1)
        metric = make()
    assert (metric.value(), 'hits{a="b"} 200' in server.metrics()) == (200, True)
    with pytest.raises(triton.InvalidArgumentError, match="COUNTER already"):
        make(triton.MetricKind.GAUGE)


def test_a_whole_life_leaves_the_process_as_it_was_and_the_outputs_valid(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", tempfile.mkdtemp(dir=tmp_path.parent))
    environment = dict(os.environ)
    triton_models.write(tmp_path, "plain", "slow", "stream", "pid")
    with Server(model_repository=tmp_path) as server:
        model, (folder,) = server.model("plain"), Path(tempfile.tempdir).glob("devmem_triton_*")
        y, pid = model.run(FEED)["y"], server.model("pid").run(FEED)["y"].to_numpy().item()
        slow = server.model("slow").infer(inputs={"x": [0.5]})
        endless = server.model("stream").infer(inputs={"x": [-1]}, raise_on_error=False)
    assert (y.to_numpy().tolist(), next(slow).error, list(endless)[-1].final) == ([2], None, True)
    assert (dict(os.environ), list(Path("/dev/shm").glob(f"{folder.name}*"))) == (environment, [])
    assert (folder.exists(), Path(f"/proc/{pid}").exists()) == (False, False)
    server.stop()
    with pytest.raises(ClosedError):
        model.run(FEED)


def test_stopping_one_server_leaves_another_whole(server, tmp_path):
    Server(model_repository=tmp_path).start().stop()
    assert server.model("ensemble").run(FEED)["y"].to_numpy() == 4


def test_loading_unloading_and_registering(tmp_path):
    first = triton_models.write(tmp_path / "first", "pid")
    triton_models.write(first, "plain", prelude="import no_such_module")
    (first / "old copy").mkdir()
    other = triton_models.write(tmp_path / "an other", "plain")
    with Server(model_repository=first, model_control_mode=ModelControlMode.EXPLICIT) as server:
        with pytest.raises(triton.TritonError, match="no_such_module"):
            server.load("plain")
        with pytest.raises(triton.InvalidArgumentError, match="shell"):
            server.load("old copy")

        model = server.load("pid")
        server.unload(model, wait_until_unloaded=True, timeout=60)
        assert (model.ready(), server.models(exclude_not_ready=True)) == (False, {})
        assert server.load("pid").run(FEED)["y"].shape == (1,)

        server.register_model_repository(other, {"plain": "twice"})
        assert server.load("twice").run(FEED)["y"].to_numpy() == 2
        config = json.dumps({**server.model("twice").config(), "max_batch_size": 3})
        assert server.load("twice", {"config": config}).config()["max_batch_size"] == 3
        server.unregister_model_repository(other)
        with pytest.raises(triton.TritonError):
            server.load("twice")


def test_polling_sees_models_come_and_go(tmp_path):
    with Server(model_repository=tmp_path, model_control_mode=ModelControlMode.POLL) as server:
        triton_models.write(tmp_path, "plain")
        server.poll_model_repository()
        assert server.model("plain").run(FEED)["y"].to_numpy() == 2
        shutil.rmtree(tmp_path / "plain")
        server.poll_model_repository()
        assert not server.model("plain").ready()


def test_a_model_that_fails_to_load_is_named_with_its_reason(tmp_path):
    (tmp_path / "reason.txt").write_text("out of tea")
    prelude = "raise RuntimeError(open(__file__.rsplit('/', 3)[0] + '/reason.txt').read())"
    triton_models.write(tmp_path, "plain", prelude=prelude)
    with pytest.raises(triton.InternalError, match=r"plain: .*out of tea"):
        Server(model_repository=tmp_path).start()
    logging = {"log_info": True, "log_file": tmp_path / "log"}
    with Server(model_repository=tmp_path, exit_on_error=False, **logging) as server:
        assert "out of tea" in server.models()["plain", 1].reason
    assert "\nE" in (tmp_path / "log").read_text()  # since one level implies the graver ones


@pytest.mark.parametrize(
    ("name", "config"),
    [
        ("a;touch marker", ""),
        ("a b", ""),
        ("é", ""),
        ("$(touch marker)", ""),
        ("a", 'default_model_filename: "x;touch marker.py"'),
        ("a", 'instance_group [{gpus: [0] name: "`touch marker`"}]'),
        ("a", 'parameters {key: "EXECUTION_ENV_PATH" value {string_value: "/a b"}}'),
    ],
)
def test_nothing_reaches_a_shell_as_syntax(name, config, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = triton_models.write(tmp_path / "models", "plain") / "plain"
    with (model / "config.pbtxt").open("a") as file:
        file.write(config)
    model.rename(model.with_name(name))
    with pytest.raises(triton.InvalidArgumentError, match="to a shell"):
        Server(model_repository="models").start()
    assert os.listdir(tmp_path) == ["models"]


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"model_repository": "/nowhere"}, triton.NotFoundError),
        ({"model_repository": "/nowhere"}, triton.InternalError),
        ({"model_repository": ROOT / "docs", "startup_models": "a"}, TypeError),
        ({"model_repository": ROOT / "docs", "exit_timeout": -1}, ValueError),
        ({"model_repository": ROOT / "docs", "python_executable": "/nowhere"}, LibraryError),
        ({"model_repositry": "."}, TypeError),
    ],
)
def test_bad_options_are_refused(options, error):
    with pytest.raises(error):
        Server(**options).start()


def test_a_refused_request_does_not_hold_up_the_stop_while_its_error_lives(tmp_path):
    triton_models.write(tmp_path, "plain")
    refused = [
        {"inputs": {"x": object()}},
        {"inputs": {"z": [1]}},
        {"inputs": FEED, "priority": -1},
    ]
    errors = []
    with Server(model_repository=tmp_path) as server:
        model = server.model("plain")
        for call, fields in itertools.product((model.run, model.infer), refused):
            with pytest.raises(DevmemError) as caught:
                call(**fields)
            errors.append(caught.value)
    del caught
    errors.clear()


def test_numpy_2_in_the_stub_is_reported_with_its_remedy(tmp_path):
    python = os.environ["DEVMEM_TEST_NUMPY2_PYTHON"]
    with pytest.raises(LibraryError, match=r'has numpy 2.*pip install "numpy<2"'):
        Server(model_repository=tmp_path, python_executable=python).start()


def test_a_missing_libpython_is_reported_with_its_remedy(tmp_path, monkeypatch):
    version = f"{sys.version_info[0]}.{sys.version_info[1]}"
    (tmp_path / f"libpython{version}.so.1.0").write_text("not a library")
    python = stub.describe(sys.executable)._replace(libpython_folder=str(tmp_path))
    monkeypatch.setattr(stub, "describe", lambda _: python)
    with pytest.raises(LibraryError, match=f"needs libpython{version}.so: install"):
        Server(model_repository=triton_models.write(tmp_path, "plain")).start()


def test_a_missing_bash_is_reported_where_triton_would_hang(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(LibraryError, match="bash, which is not on the PATH"):
        Server(model_repository=triton_models.write(tmp_path, "plain")).start()
