"""ONNX models, from a repository and from `add_model`."""

import json
import os
import subprocess

import numpy as np
import onnx
import onnxruntime
import pytest

import tiny_models
import triton_models
from devmem import OrtError, ort, triton
from devmem.triton._backend import entry
from tests.triton.support import FLOATS, TOGETHER, counts, results

START, END = triton.RequestFlag.SEQUENCE_START, triton.RequestFlag.SEQUENCE_END
X = [[1, 2, 3, 4]]
SIGNATURE = """
    input {name: "x" data_type: TYPE_FP32 dims: [4]}
    output {name: "y" data_type: TYPE_FP32 dims: [4]}
    max_batch_size: 2
"""
# Its states' names sort in one order as inputs, and in the other as outputs.
STATEFUL = """g (float[N, 1] x, float[N, 1] a_sum, float[N, T] b_seen)
    => (float[N, 1] y, float[N, 1] z_sum, float[N, U] c_seen) {
    z_sum = Add(a_sum, x)
    c_seen = Concat<axis = 1>(b_seen, x)
    y = ReduceMax(c_seen, axes)
    }""".replace("{\n", "<int64[1] axes = {1}> {\n", 1)


def write(repository, name, model, config=None, file="1/model.onnx"):
    path = repository / name / file
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(model)
    if config is not None:
        (repository / name / "config.pbtxt").write_text(config)
    return path


@pytest.fixture(scope="module")
def explicit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("onnx") / "mes modèles"
    folder.mkdir()
    mode = triton.ModelControlMode.EXPLICIT
    with triton.Server(model_repository=folder, model_control_mode=mode) as server:
        yield server


@pytest.fixture
def load(explicit):
    """Writes a model into the repository under a new name, and loads it."""

    def load(model, config=None, file="1/model.onnx"):
        name = f"m{len(os.listdir(explicit.options.model_repository))}"
        write(explicit.options.model_repository, name, model, config, file)
        return explicit.load(name)

    yield load
    for model in explicit.models(exclude_not_ready=True).values():
        explicit.unload(model, wait_until_unloaded=True, polling_interval=0.001)


@pytest.mark.parametrize(
    ("config", "file"),
    [
        (None, "1/model.onnx"),
        ("", "1/model.onnx"),
        ('platform: "onnxruntime_onnx"', "1/model.onnx/model.onnx"),
        (f'backend: "onnxruntime" {SIGNATURE}', "3/model.onnx"),
        ('backend: "onnxruntime" default_model_filename: "mon modèle"', "1/mon modèle"),
        ('output {name: "y" data_type: TYPE_FP32 dims: [4]}', "1/model.onnx"),
        ('input {name: "x" data_type: TYPE_FP32 dims: [-1, 4]}', "1/model.onnx"),
        ("instance_group [{count: 3}, {kind: KIND_CPU}] dynamic_batching {}", "1/model.onnx"),
        (
            'model_warmup {batch_size: 1 inputs {key: "x" '
            "value {data_type: TYPE_FP32 dims: [4] random_data: true}}}",
            "1/model.onnx",
        ),
    ],
)
def test_a_standard_repository_is_served(load, config, file):
    y = load(tiny_models.double(), config, file).run({"x": X})["y"]
    assert y.to_numpy().tolist() == [[2, 4, 6, 8]]


@pytest.mark.parametrize(
    ("shape", "size", "dims"),
    [("N, M", 4, [-1]), ("2, M", 0, [2, -1]), ("N", 4, [1]), ("", 0, [1])],
)
def test_a_config_is_completed_as_nvidias_backend_would(load, shape, size, dims):
    graph = f"g (float[{shape}] x) => (float[{shape}] y) {{ y = Add(x, x) }}".replace("[]", "")
    model = load(tiny_models.build(graph))
    config = model.config()
    assert (config["max_batch_size"], "dynamic_batching" in config) == (size, size > 0)
    assert config["input"][0]["dims"] == config["output"][0]["dims"] == dims
    x = np.ones([2] * bool(size) + [3 if it < 0 else it for it in dims], "f4")
    assert np.array_equal(model.run({"x": x})["y"].to_numpy(), x + x)


def test_a_completed_config_loads_again(explicit, load):
    model = load(tiny_models.double("N, M"))
    explicit.load(model.name, {"config": json.dumps({**model.config(), "max_batch_size": 9})})
    assert model.run({"x": X * 9})["y"].shape == (9, 4)


def test_versions_and_external_data_at_start(tmp_path):
    for version in (1, 2):
        path = write(tmp_path, "m", b"", "version_policy {all {}}", f"{version}/model.onnx")
        model = onnx.load_from_string(tiny_models.double())
        model.graph.node[0].input[1] = "w"
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.full(4, version, "f4"), "w"))
        onnx.save(model, path, save_as_external_data=True, size_threshold=0)
    settings = {"onnxruntime": {"default-max-batch-size": "7"}}
    with triton.Server(model_repository=tmp_path, backend_configuration=settings) as server:
        found = [server.model("m", it).run({"x": X})["y"].to_numpy()[0, 0] for it in (1, 2, -1)]
        assert found == [2, 3, 3]
        assert server.model("m").config()["max_batch_size"] == 7


def test_unlike_lengths_batch_under_a_plain_config(load):
    config = SIGNATURE.replace("[4]", "[-1]").replace("size: 2", "size: 6")
    config += "dynamic_batching {max_queue_delay_microseconds: 60000000}"
    model = load(tiny_models.double("N, M"), config)
    given = [np.full((1, 1 + it % 2), it, "f4") for it in range(6)]
    assert [it.tolist() for it in results(model, given)] == [(it + it).tolist() for it in given]
    assert counts(model)["batches"] == 2


def parameter(key, value):
    return f'parameters {{key: "{key}" value {{string_value: "{value}"}}}}\n'


def test_settings_reach_the_session(load):
    settings = {"intra_op_thread_count": 1, "inter_op_thread_count": 3, "execution_mode": 1}
    settings |= {"enable_mem_arena": 1, "enable_mem_pattern": "False"}
    settings |= {"memory.enable_memory_arena_shrinkage": "cpu:0"}
    config = "".join(parameter(*it) for it in settings.items()) + "optimization {graph {level: 2}}"
    model = load(tiny_models.double(), config + "instance_group {count: 3}")
    assert model.run({"x": X})["y"].shape == (1, 4)
    (source,) = [it for contract, it in entry._MODELS.values() if contract.name == model.name]
    (session,) = source._sessions.values()
    options = session.get_session_options()
    assert (options.intra_op_num_threads, options.inter_op_num_threads) == (1, 3)
    assert (options.execution_mode, options.enable_mem_pattern) == (1, False)
    assert options.graph_optimization_level is ort.GraphOptimizationLevel.ORT_DISABLE_ALL


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (parameter("gpu_mem_limit", 1), r"not honour the setting parameters\['gpu_mem_limit'\]"),
        (parameter("intra_op_thread_count", "x"), "intra_op_thread_count.*cannot be 'x'"),
        (parameter("execution_mode", 7), "execution_mode.*cannot be '7'"),
        (
            'optimization {execution_accelerators {cpu_execution_accelerator {name: "openvino"}}}',
            "optimization.execution_accelerators",
        ),
        ("optimization {cuda {graphs: true}}", "optimization.cuda"),
        ('cc_model_filenames {key: "9.0" value: "a.onnx"}', "cc_model_filenames"),
        ("instance_group {kind: KIND_MODEL}", "KIND_MODEL"),
        (
            SIGNATURE + 'batch_input {kind: BATCH_ELEMENT_COUNT target_name: "n" '
            'data_type: TYPE_FP32 source_input: "x"}',
            "batch_input",
        ),
        (
            'sequence_batching {state {input_name: "x" output_name: "y" data_type: TYPE_FP32 '
            f"dims: [4] use_growable_memory: true}}}} {SIGNATURE}",
            "use_growable_memory",
        ),
        ('model_operations {op_library_filename: "/nowhere.so"}', "nowhere.so"),
        (SIGNATURE.replace('"x"', '"xx"'), "no input 'xx'; did you mean 'x'"),
        (SIGNATURE.replace("FP32", "FP16", 1), "'x' is float32, and the config says float16"),
        (SIGNATURE.replace("[4]", "[-1, 4]"), r"config says \[-1, -1, 4\], with the batch's axis"),
        (SIGNATURE.replace("[4]", "[4] optional: true", 1), "no default for 'x'"),
        ('backend: "onnxruntime" default_model_filename: "absent.onnx"', "absent.onnx"),
        ('backend: "devmem"', "only serves models from add_model"),
    ],
)
def test_a_config_that_cannot_be_followed_is_refused_by_name(load, config, message):
    with pytest.raises(triton.TritonError, match=message):
        load(tiny_models.double(), config)


@pytest.mark.parametrize(
    ("model", "config", "message"),
    [
        (lambda: b"version https://git-lfs", None, "git-LFS pointer"),
        (tiny_models.scores, None, "'y' is a seq.*Triton cannot carry"),
        (lambda: tiny_models.double("1, 4"), "max_batch_size: 2", "first axis is fixed"),
        (
            tiny_models.mix,
            'input {name: "a" data_type: TYPE_FP32 dims: [4]}',
            "lacks the model's input '[bc]'",
        ),
    ],
)
def test_a_model_that_cannot_be_served_says_why(load, model, config, message):
    with pytest.raises(triton.TritonError, match=message):
        load(model(), config)


@pytest.mark.parametrize(
    ("config", "file", "message"),
    [
        (None, "1/resnet.onnx", "no config that names a backend, and no file such as 1/model.onnx"),
        ("max_batch_size: -1", "1/model.onnx", "max_batch_size"),
    ],
)
def test_a_folder_that_triton_cannot_read_says_why(load, tmp_path, config, file, message):
    write(tmp_path, "m", tiny_models.double(), config, file)
    with pytest.raises(triton.InternalError, match=message):
        triton.Server(model_repository=tmp_path).start()
    with pytest.raises(triton.InternalError, match=message):
        load(tiny_models.double(), config, file)


def test_an_onnx_model_may_have_any_name_while_no_shell_can_see_it(explicit):
    write(explicit.options.model_repository, "modèle (v2)", tiny_models.double())
    assert explicit.load("modèle (v2)").run({"x": X})["y"].shape == (1, 4)
    with pytest.raises(triton.InvalidArgumentError, match="shell"):
        explicit.load("modèle (v2)", {"config": '{"backend": "python"}'})
    explicit.unload("modèle (v2)", wait_until_unloaded=True)


@pytest.mark.parametrize("field", ["platform", "runtime"])
def test_a_config_that_only_looks_like_onnx_is_still_kept_from_the_shell(tmp_path, field):
    config = f'{field}: "onnxruntime" default_model_filename: "model.py"'
    write(tmp_path, "a b", b"", config, "1/model.py")
    with pytest.raises(triton.InvalidArgumentError, match="shell"):
        triton.Server(model_repository=tmp_path).start()


def test_a_setting_of_the_backend_is_refused_by_name(tmp_path):
    write(tmp_path, "m", tiny_models.double())
    settings = {"onnxruntime": {"enable-global-threadpool": "1"}}
    with pytest.raises(triton.InternalError, match="'enable-global-threadpool'"):
        triton.Server(model_repository=tmp_path, backend_configuration=settings).start()


def state(input_name, output_name, dims, start):
    described = "data_type: TYPE_FP32 dims:"
    initial = f'initial_state {{name: "zeros" {described} [{start}] zero_data: true}}'
    names = f'input_name: "{input_name}" output_name: "{output_name}"'
    return f"state {{{names} {described} [{dims}] {initial}}}"


@pytest.mark.parametrize("strategy", ["direct {}", "oldest {max_candidate_sequences: 4}"])
def test_a_repositorys_sequences_have_state_and_controls(load, strategy):
    graph = """g (float[N, 1] x, float[N, 1] past, float[N, 1] ends)
        => (float[N, 1] y, float[N, 1] sum) { sum = Add(past, x)  y = Mul(sum, ends) }"""
    control = "control {kind: CONTROL_SEQUENCE_END fp32_false_true: [1, -1]}"
    batching = f'control_input {{name: "ends" {control}}} {state("past", "sum", 1, 1)} {strategy}'
    batching += " max_sequence_idle_microseconds: 60000000"
    config = f"max_batch_size: 4 instance_group {{count: 1}} sequence_batching {{{batching}}}"
    model = load(tiny_models.build(graph), config)
    sent = [(1, 1, START), (2, 10, START), (2, 20, 0), (1, 2, END), (2, 5, END)]
    found = [model.run({"x": [[x]]}, correlation_id=k, flags=flags) for k, x, flags in sent]
    assert [it["y"].item() for it in found] == [1, 10, 30, -3, -35]


def test_states_that_triton_would_mix_up_are_refused_in_a_repository_and_right_if_added(load, add):
    states = state("a_sum", "z_sum", 1, 1) + state("b_seen", "c_seen", -1, 0)
    with pytest.raises(triton.TritonError, match="would mix up"):
        load(tiny_models.build(STATEFUL), f"max_batch_size: 1 sequence_batching {{{states}}}")
    carried = {"z_sum": "a_sum", "c_seen": "b_seen"}
    graph = tiny_models.build(STATEFUL)
    model = add(graph, state=carried, outputs=["y", "z_sum"], max_batch_size=2)
    for x, flags, wanted in ((-3, START, [-3, -3]), (5, 0, [5, 2]), (4, END, [5, 6])):
        found = model.run({"x": [[x]]}, correlation_id=1, flags=flags)
        assert [found[it].item() for it in ("y", "z_sum")] == wanted


@pytest.mark.parametrize("form", [str, lambda it: it, lambda it: it.read_bytes(), "ours", "theirs"])
def test_a_file_its_bytes_or_a_session_is_added(add, tmp_path, form):
    path = write(tmp_path, "é", tiny_models.double())
    form = {"ours": ort.InferenceSession, "theirs": onnxruntime.InferenceSession}.get(form, form)
    model = add(form(path))
    assert model.config()["max_batch_size"] == 0
    assert model.run({"x": X * 9})["y"].to_numpy().tolist() == [[2, 4, 6, 8]] * 9


def test_an_added_model_takes_strings_and_batches(add):
    graph = "g (string[N, M] x) => (string[N, M] y) { y = Identity(x) }"
    model = add(tiny_models.build(graph), max_batch_size=3, **TOGETHER)
    given = [[["é", ""]], [["a"]], [["b", "c"]]]
    assert [it.tolist() for it in results(model, given)] == given
    assert counts(model)["batches"] == 2


def test_an_added_model_may_have_some_outputs_or_a_tighter_signature(add):
    model = add(tiny_models.mix(), outputs=["total"])
    assert list(model.run(dict.fromkeys("abc", X))) == ["total"]
    model = add(tiny_models.double("N, M"), outputs={"y": ("f4", [1, 4])})
    assert model.run({"x": X})["y"].shape == (1, 4)
    with pytest.raises(triton.InternalError, match=r"its shape is \[2, 4\]"):
        model.run({"x": X * 2})


def test_a_run_that_fails_is_that_requests_error(add):
    graph = "g (int64[N] x) => (float[N] y) <float[2] w = {5, 6}> { y = Gather(w, x) }"
    model = add(tiny_models.build(graph), max_batch_size=2, **TOGETHER)
    faulty, sound = results(model, [[[9]], [[1]]])
    assert "Gather" in str(faulty)
    assert isinstance(faulty, triton.InvalidArgumentError)
    assert sound.item() == 6


def test_an_added_model_that_cannot_load_raises_its_own_error(add, tmp_path):
    with pytest.raises(OrtError, match="absent"):
        add(tmp_path / "absent.onnx")
    scaled = tiny_models.build("g (float[N] x, float by) => (float[N] y) { y = Mul(x, by) }")
    with pytest.raises(triton.InvalidArgumentError, match="'by' declares no axis"):
        add(scaled, max_batch_size=2)
    with pytest.raises(triton.InvalidArgumentError, match="the config says"):
        add(tiny_models.double(), inputs={"x": FLOATS})
    config = {"parameters": {"execution_mode": {"string_value": "1"}}}
    with pytest.raises(triton.UnsupportedError, match="parameters for a session"):
        add(ort.InferenceSession(tiny_models.double()), config=config)


def test_the_librarys_own_backend_wins(tmp_path):
    """No package has NVIDIA's, so this one is built here, and only says that it was asked."""
    write(tmp_path / "models", "m", tiny_models.double())
    source = """
        void *TRITONSERVER_ErrorNew(int, const char *);
        void *TRITONBACKEND_ModelInitialize(void *it) { return TRITONSERVER_ErrorNew(1, "theirs"); }
        void *TRITONBACKEND_ModelInstanceExecute(void) { return 0; }
    """
    library = write(tmp_path / "backends", "onnxruntime", b"", file="libtriton_onnxruntime.so")
    command = ["cc", "-shared", "-fPIC", "-o", library, "-xc", "-", "-xnone"]
    command.append(triton.get_library_path())
    subprocess.run(command, input=source, text=True, check=True)
    with triton.Server(
        model_repository=tmp_path / "models",
        backend_directory=tmp_path / "backends",
        exit_on_error=False,
    ) as server:
        assert server.models()["m", 1].reason.endswith("theirs")
        assert server.add_model("added", tiny_models.double()).run({"x": X})["y"].shape == (1, 4)


def test_no_python_is_sought_until_a_model_needs_the_python_backend(tmp_path, monkeypatch):
    write(tmp_path, "m", tiny_models.double())
    (tmp_path / "m" / "1" / "export.py").touch()
    started, run = [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda *a, **k: started.append(a) or run(*a, **k))
    mode = triton.ModelControlMode.POLL
    with triton.Server(model_repository=tmp_path, model_control_mode=mode) as server:
        assert server.model("m").ready()
        assert not started
        config = triton_models.write(tmp_path, "plain") / "plain" / "config.pbtxt"
        config.write_text(config.read_text().replace('backend: "python"', ""))
        server.poll_model_repository()
        assert server.model("plain").run({"x": [1]})["y"].item() == 2
