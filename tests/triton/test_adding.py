"""What `add_model` takes and refuses, ensembles, and added models in each control mode."""

import numpy as np
import pytest

import tiny_models
from devmem import DataTypeError, triton
from tests.triton.support import FLOATS, TOGETHER, counts, results

SIGNATURE = {"inputs": {"x": FLOATS}, "outputs": {"y": FLOATS}}


def twice(x):
    return {"y": x + x}


async def awaited(x):
    return {"y": x}


@pytest.mark.parametrize(
    ("model", "arguments", "message"),
    [
        (3, {}, "a model is a function, .* not int"),
        (awaited, {}, "cannot be `async`"),
        (lambda z: z, {}, r"cannot take \['x'\]"),
        (twice, {"inputs": None}, "inputs must be a dict"),
        (twice, {"inputs": {"x": "float32"}}, r"inputs\['x'\]: give a name, a dtype and a shape"),
        (twice, {"inputs": {"x": ("flot32", [1])}}, "not a supported data type"),
        (twice, {"inputs": {"x": ("complex64", [1])}}, "Triton has no complex64"),
        (twice, {"inputs": {"x": ("f4", [-2])}}, "a length"),
        (twice, {"inputs": {"x": ("f4", [0])}}, "dimension"),
        (twice, {"outputs": {}}, "at least one output"),
        (twice, {"outputs": "y"}, "not a str"),
        (twice, {"instances": 0}, "instances"),
        (twice, {"max_batch_size": -1}, "max_batch_size"),
        (twice, {"batch_delay": 1}, "needs a max_batch_size"),
        (twice, {"batch_delay": float("nan"), "max_batch_size": 2}, "batch_delay"),
        (twice, {"state": {"x": FLOATS}}, "both an input and a state"),
        (twice, {"config": "max_batch_size: 2"}, "config must be a dict"),
        (twice, {"config": {"backend": "python"}}, "cannot set 'backend'"),
        (twice, {"config": {'a: 1 backend: "python" b': 1}}, "not the name of a field"),
        (twice, {"config": {"dynamic_baching": {}}}, "dynamic_baching"),
        (twice, {"config": {"instance_group": [{"kind": "KIND_GPU", "gpus": [99]}]}}, "(?i)gpu"),
        (twice, {"config": {"instance_group": {"count": 2}}}, "a list of dicts"),
        (twice, {"config": {"instance_group": [{}]}, "instances": 2}, "not both"),
        (twice, {"config": {"sequence_batching": None}}, "must be a dict"),
        (twice, {"config": {"parameters": {"a": "1"}}}, "string_value"),
        (lambda x, request: x, {"max_batch_size": 2, "batch_delay": 1}, "takes no batch_delay"),
        (["same"], {"inputs": None}, "takes only names"),
        (["same", ("empty", {"y": "z"})], {"inputs": None, "outputs": ["y"]}, "step empty is used"),
        ([], {"inputs": None, "outputs": None}, "needs steps"),
        ([3], {"inputs": None, "outputs": None}, "a step is"),
        ([("same", {"z": "x"})], {"inputs": None, "outputs": None}, "same has no 'z'"),
        ([("same", {"y": "x"})], {"inputs": None, "outputs": None}, "both an input and an output"),
        (["same"], {"inputs": None, "outputs": ["z"]}, "no step gives 'z'"),
    ],
)
def test_a_refused_model_leaves_no_trace(server, model, arguments, message):
    with pytest.raises(triton.InvalidArgumentError, match=message):
        server.add_model("refused", model, **{**SIGNATURE, **arguments})
    assert server.ready()
    assert "refused" not in [name for name, _ in server.models()]
    assert server.add_model("refused", twice, **SIGNATURE).run({"x": [2]})["y"].item() == 4
    server.unload("refused", wait_until_unloaded=True)


def test_each_failure_under_one_name_has_its_own_reason(server):
    gpu = {"instance_group": [{"kind": "KIND_GPU", "gpus": [99]}]}
    for config, reason in ((gpu, "(?i)gpu"), ({"unheard_of": 1}, "unheard_of"), (gpu, "(?i)gpu")):
        with pytest.raises(triton.InvalidArgumentError, match=reason):
            server.add_model("again", twice, config=config, **SIGNATURE)


@pytest.mark.parametrize(
    "config",
    [
        {"parameters": {"a": {"string_value": "b"}}},
        {"sequence_batching": {"direct": {}}},
        {"metric_tags": {"a b": "c"}},
        {"metric_tags": {"_a": "c"}},
        {"instance_group": [{"kind": "KIND_MODEL"}]},
        {"batch_output": [{"target_name": ["y"]}]},
    ],
)
def test_a_setting_that_would_be_ignored_is_refused_by_name(add, config):
    with pytest.raises(triton.UnsupportedError, match=next(iter(config))):
        add(twice, config=config)


@pytest.mark.parametrize("name", ["", ".", "..", "../a", "a/b", ".hidden", "a b", "a\n", "a" * 256])
def test_a_name_that_is_no_plain_folders_is_refused(server, name):
    with pytest.raises(triton.InvalidArgumentError, match="will not do as a model's name"):
        server.add_model(name, twice, **SIGNATURE)


def test_a_name_that_is_taken_is_refused_and_its_model_stays(server, add):
    for model in (server.model("plain"), add(twice)):
        with pytest.raises(triton.AlreadyExistsError, match=model.name):
            server.add_model(model.name, lambda x: {"y": x}, **SIGNATURE)
        assert model.run({"x": [2]})["y"].item() == 4
    with pytest.raises(DataTypeError):
        server.add_model(b"name", twice, **SIGNATURE)


def test_any_text_in_a_config_stays_text(add):
    odd = 'é "}\\\n#'
    queues = {1: {"max_queue_size": 3, "timeout_action": "DELAY"}}
    batching = {"priority_levels": 2, "default_priority_level": 1, "priority_queue_policy": queues}
    model = add(
        lambda **given: {odd: given[odd + "x"]},
        inputs={odd + "x": FLOATS},
        outputs={odd: FLOATS},
        max_batch_size=2,
        batch_delay=0.001,
        config={"metric_tags": {"a": odd}, "dynamic_batching": batching},
    )
    assert model.run({odd + "x": [[3]]})[odd].item() == 3
    config = model.config()
    assert config["metric_tags"] == {"a": odd}
    assert config["dynamic_batching"]["max_queue_delay_microseconds"] == 1000
    assert config["dynamic_batching"]["priority_queue_policy"]["1"]["timeout_action"] == "DELAY"


def test_an_ensemble_joins_each_kind_of_model_by_its_tensors_names(add):
    split = add(
        lambda text: {"x": [[float(it) for it in row.split()] for row in text]},
        inputs={"text": (str, [])},
        outputs={"x": ("f4", [4])},
        max_batch_size=8,
    )
    doubled = add(tiny_models.double(), max_batch_size=2, **TOGETHER)
    total = add(lambda y: {"y": y.sum(1)}, inputs={"y": ("f4", [-1, 4])})
    steps = [split.name, doubled.name, total.name, ("plain", {"x": "y", "y": "z"})]
    whole = add(steps)
    assert [it["name"] for it in whole.metadata()["outputs"]] == ["z", "negative"]
    found = results(whole, [[["1 2 3 4"]], [["0 0 0 1"]]], "text", "z")
    assert [it.item() for it in found] == [40, 4]
    assert counts(doubled)["batches"] == 1

    found = add(steps, outputs=["y", "negative"]).run({"text": [["1 1 1 1"], ["2 2 2 2"]]})
    assert {k: it.to_numpy().tolist() for k, it in found.items()} == {
        "y": [8, 16],
        "negative": [-8, -16],
    }
    with pytest.raises(triton.InternalError, match="could not convert"):
        whole.run({"text": [["one"]]})


def test_an_ensemble_streams_and_keeps_optional_inputs(add):
    def count(x, step=1):
        yield from ({"t": x * it * step} for it in range(3))

    first = add(count, inputs={"x": FLOATS, "step": ("f4", [])}, outputs={"t": FLOATS})
    whole = add([first.name, (add(twice).name, {"x": "t"})])
    for inputs, wanted in (({"x": [1]}, [0, 2, 4]), ({"x": [1], "step": [5]}, [0, 10, 20])):
        assert [it.outputs["y"].item() for it in whole.infer(inputs=inputs) if it.outputs] == wanted


@pytest.mark.parametrize("mode", triton.ModelControlMode)
def test_models_come_and_go_in_each_mode_with_no_repository(mode):
    with triton.Server(model_control_mode=mode) as server:
        assert server.ready()
        assert not server.models()
        for factor in (2, 3):
            model = server.add_model("f", lambda x, k=factor: {"y": x * k}, **SIGNATURE)
            assert model.run({"x": np.float32([1])})["y"].item() == factor
            assert list(server.models()) == [("f", 1)]
            server.unload(model)
            with pytest.raises(triton.TritonError):
                model.run({"x": np.float32([1])})
        config = {"dynamic_batching": {"preferred_batch_size": [9]}}
        with pytest.raises(triton.InvalidArgumentError, match="preferred size"):
            server.add_model("f", twice, max_batch_size=2, config=config, **SIGNATURE)
        server.add_model("f", twice, **SIGNATURE)
        assert server.add_model("e", ["f"]).run({"x": [4]})["y"].item() == 8
        assert server.ready()
        left_open = server.add_model("s", twice, state={}, **SIGNATURE)
        left_open.run({"x": [1]}, correlation_id=1, flags=triton.RequestFlag.SEQUENCE_START)


def test_adding_an_ensemble_in_the_default_mode_does_not_read_its_steps_again(tmp_path):
    file = tmp_path / "m" / "1" / "model.onnx"
    file.parent.mkdir(parents=True)
    file.write_bytes(tiny_models.double())
    with triton.Server(model_repository=tmp_path) as server:
        file.write_bytes(tiny_models.build("g (float[N, 4] x) => (float[N, 4] y) { y = Neg(x) }"))
        for model in (
            server.add_model("e", ["m"]),
            server.add_model("f", ["e"]),
            server.model("m"),
        ):
            assert model.run({"x": [[1, 2, 3, 4]]})["y"].to_numpy().tolist() == [[2, 4, 6, 8]]
        assert sorted(server.models()) == [("e", 1), ("f", 1), ("m", 1)]


def test_the_default_mode_still_refuses_control_of_a_repository(server, tmp_path):
    for call in (server.load, server.unload):
        with pytest.raises(triton.UnavailableError, match="EXPLICIT"):
            call("plain")
    for call in (server.register_model_repository, server.unregister_model_repository):
        with pytest.raises(triton.UnsupportedError, match="EXPLICIT"):
            call(tmp_path)
    assert server.model("plain").ready()
