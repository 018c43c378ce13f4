"""The model cache, on the real library."""

import copy
import hashlib
import json
import logging
import os
import pickle
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import textwrap
import time
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

import tiny_models
from devmem import DataTypeError, LibraryError, OrtError, ort
from devmem._core import files
from devmem.ort._load.cache import digests, key, loading
from devmem.ort._load.cache import folder as cache_folder
from devmem.ort._onnx.identity import identify
from tests.support import ROOT, run_python

X = np.arange(128, dtype=np.float32).reshape(2, 64) / 7
RUN = """
    import logging, sys, numpy as np
    from devmem import ort
    logging.disable()
    def run(session):
        return session.run(None, {"x": np.ones((1, 64), np.float32)})[0].max()
"""
needs_fork = pytest.mark.uses("fork")


def write_model(scale=1, path="model.onnx", external=False):
    """y = x @ (scale * I) + bias. Its size does not depend on `scale`."""
    graph = """
        linear (float[N, 64] x, float[1] bias) => (float[N, 64] y) <float[1] bias = {0}>
        { w = Transpose(stored)  product = MatMul(x, w)  y = Add(product, bias) }
    """
    model = onnx.load_from_string(tiny_models.build(graph))
    model.graph.initializer.append(numpy_helper.from_array(np.eye(64, dtype="f") * scale, "stored"))
    model.producer_name, model.doc_string = "a test", "é"
    onnx.helper.set_model_props(model, {"labels": "a,b"})
    if external:
        weight = model.graph.initializer[-1]
        Path(path).with_name("data.bin").write_bytes(weight.raw_data)
        onnx.external_data_helper.set_external_data(weight, "data.bin")
        weight.ClearField("raw_data")
    Path(path).write_bytes(model.SerializeToString())
    return path


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DEVMEM_MODEL_CACHE", str(tmp_path / "cäche"))
    monkeypatch.delenv("DEVMEM_MODEL_CACHE_SIZE", raising=False)
    write_model()
    return tmp_path / "cäche" / "models-1"


@pytest.fixture
def fills(monkeypatch):
    """The keys that this process has filled."""
    keys, rename = [], os.rename

    def watch(source, target):
        rename(source, target)
        keys.extend([os.path.basename(target)] * os.path.basename(source).startswith("draft-"))

    monkeypatch.setattr(os, "rename", watch)
    return keys


def options_of(config=(), **values):
    options = ort.SessionOptions()
    for name, value in values.items():
        setattr(options, name, value)
    for entry in dict(config).items():
        options.add_session_config_entry(*entry)
    return options


def logged_reason(load):
    """The session that `load` makes, and the reason that it logs if it is not cached."""
    messages, logger = [], logging.getLogger("devmem.ort")
    logger.addFilter(note := lambda it: messages.append(it.getMessage()) or True)
    try:
        session = load()
    finally:
        logger.removeFilter(note)
    reasons = (it.partition(" is not cached: ")[2] for it in messages)
    return session, next(filter(None, reasons), None)


def outcome(source="model.onnx", *arguments, **keywords):
    """The scale that a new session applies, and why it is not cached."""
    session, reason = logged_reason(lambda: ort.InferenceSession(source, *arguments, **keywords))
    with session:
        (y,) = session.run(None, {"x": X})
        scale = round(y[0, 7].item())
        np.testing.assert_array_equal(y, X * scale)
        return scale, reason


def entries(cache):
    return sorted(it.parent for it in cache.glob("*/entry.json"))


def child(source, *arguments, **options):
    return run_python(
        textwrap.dedent(RUN) + textwrap.dedent(source), *arguments, cwd=".", **options
    )


# When it is on


@pytest.mark.parametrize(
    ("variable", "argument", "expected"),
    [
        (None, None, None),
        ("0", None, None),
        ("named", False, None),
        ("1", None, "home"),
        (None, True, "home"),
        ("off", True, "home"),
        ("named", None, "named"),
        ("named", True, "named"),
        ("named", Path("given"), "given"),
    ],
)
def test_the_argument_outranks_the_variable(variable, argument, expected, monkeypatch):
    monkeypatch.setenv("DEVMEM_HOME", "home")
    monkeypatch.delenv("DEVMEM_MODEL_CACHE")
    if variable:
        monkeypatch.setenv("DEVMEM_MODEL_CACHE", variable)
    assert outcome(cache=argument) == (1, None)
    found = [it.parts[0] for it in Path().glob("*/models-1/*/entry.json")]
    assert found == [expected] * bool(expected)


def test_a_wrong_argument_is_refused():
    with pytest.raises(DataTypeError, match="True, False or a folder"):
        outcome(cache=1.5)
    with pytest.raises(ort.InvalidArgument, match="True, False or a folder"):
        outcome(cache="")


# The same session


def describe(session):
    ports = session.get_inputs(), session.get_outputs(), session.get_overridable_initializers()
    results = [session.run(None, {"x": X, **it})[0].tobytes() for it in ({}, {"bias": X[0, 1:2]})]
    about = session.get_modelmeta(), session.get_providers(), session._model_path
    return repr(ports), results, about, repr(session.get_session_options())


@pytest.mark.parametrize("form", ["path", "bytes", "external data"])
def test_a_session_is_the_same_with_a_cold_cache_and_a_warm_one(form, cache, fills, caplog):
    source = write_model(3, external=form == "external data")
    source = Path(source).read_bytes() if form == "bytes" else source
    seen = []
    for choice in (False, cache.parent, cache.parent):
        with ort.InferenceSession(source, options_of(logid="a"), cache=choice) as session:
            seen.append(describe(session))
            records = [it / "entry.json" for it in entries(cache)]
            [os.utime(it, (0, 0)) for it in records]  # an entry's time is that of its last use
            session.set_providers(["CPUExecutionProvider"])
            assert [it.stat().st_mtime > 0 for it in records] == [True] * bool(choice)
    assert seen[0] == seen[1] == seen[2]
    assert (len(fills), "cached" in caplog.text, "Serializing" in caplog.text) == (1, False, False)


@pytest.mark.skipif(sys.platform != "linux", reason="the platform lacks a list of mappings")
@pytest.mark.since(23)
def test_the_weights_are_mapped_from_the_entry_even_by_the_process_that_filled_it(cache):
    with ort.InferenceSession("model.onnx"):
        assert str(next(cache.glob("*/weights-*"))) in Path("/proc/self/maps").read_text()


def test_a_profile_is_the_users_sessions_alone():
    with ort.InferenceSession("model.onnx", options_of(enable_profiling=True)) as session:
        assert [session.end_profiling()] == [it.name for it in Path().glob("*.json")]


def test_a_bad_model_gets_its_usual_error_and_no_other_noise(caplog):
    Path("model.onnx").write_bytes(b"version https://git-lfs")
    with pytest.raises(ort.InvalidProtobuf, match=r"^model\.onnx is a git-LFS pointer"):
        outcome()
    with pytest.raises(ort.NoSuchFile):
        outcome("absent.onnx")
    assert "not cached" not in caplog.text


# Never stale


@pytest.mark.parametrize("external", [False, True])
def test_a_file_rewritten_in_place_with_its_size_and_time_is_another_model(external, fills):
    Path("other").mkdir()
    name = "data.bin" if external else "model.onnx"
    write_model(external=external)
    before = os.stat(name)
    for scale in (1, 2, 3, 2):
        write_model(scale, "other/model.onnx", external)
        with open(name, "r+b") as file:
            file.write(Path("other", name).read_bytes())
        os.utime(name, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert os.path.getsize(name) == before.st_size
        assert outcome() == (scale, None)
    assert len(fills) == 3


@pytest.mark.since(23)
def test_the_same_bytes_with_other_external_data_are_another_model(monkeypatch, tmp_path):
    for scale in (2, 3):
        (tmp_path / str(scale)).mkdir()
        monkeypatch.chdir(tmp_path / str(scale))
        source = Path(write_model(scale, external=True)).read_bytes()
        folder = {"session.model_external_initializers_file_folder_path": os.getcwd()}
        assert outcome(source, options_of(folder)) == (scale, None)


def test_a_copy_elsewhere_shares_the_entry(fills):
    assert outcome() == outcome(shutil.copy("model.onnx", "copy.onnx")) == (1, None)
    assert len(fills) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="the platform lacks a time of last change")
def test_a_warm_load_reads_no_file_through(monkeypatch):
    outcome()
    monkeypatch.setitem(sys.modules, "hashlib", None)  # without which no file can be hashed
    assert outcome() == (1, None)


@pytest.mark.skipif(sys.platform == "win32", reason="the platform lacks a time of last change")
@pytest.mark.skipif(sys.implementation.name != "cpython", reason="it may have no other SHA-256")
def test_a_warm_load_does_without_openssl():
    outcome()
    source = """
        before = set(sys.modules)
        print(run(ort.InferenceSession("model.onnx")), {"hashlib"} & (sys.modules.keys() - before))
    """
    assert child(source) == "1.0 set()"


def test_a_digest_is_the_same_whichever_code_makes_it(monkeypatch):
    expected = hashlib.sha256("é".encode()).hexdigest()
    assert digests.of_text("é") == expected
    for name in ("_sha2", "_sha256"):
        monkeypatch.setitem(sys.modules, name, None)
    assert digests.of_text("é") == expected


def test_a_coarse_stamp_is_never_trusted(monkeypatch):
    real = digests.stamp_of
    monkeypatch.setattr(
        digests, "stamp_of", lambda it: real(it)._replace(modified_ns=0, changed_ns=0)
    )
    assert outcome() == (1, None)
    with open("model.onnx", "r+b") as file:
        file.write(Path(write_model(2, "other.onnx")).read_bytes())
    assert outcome() == (2, None)


def test_every_piece_of_a_file_counts(tmp_path, monkeypatch):
    monkeypatch.setattr(digests, "_PIECE", 8)
    monkeypatch.setattr(digests, "_BLOCK", 4)
    found = set()
    for data in [bytes(20), bytes(21), *(bytes(it) + b"x" + bytes(19 - it) for it in range(20))]:
        Path("file").write_bytes(data)
        assert digests.of_file("file", "absent") == digests.of_bytes(data)
        found.add(digests.of_bytes(data))
    assert len(found) == 22


def test_whatever_may_affect_the_graph_gets_an_entry_of_its_own(fills, monkeypatch):
    def overriding(length):
        options = ort.SessionOptions()
        options.add_free_dimension_override_by_name("N", length)
        return options

    variants = [
        None,
        options_of(graph_optimization_level=ort.GraphOptimizationLevel.ORT_ENABLE_BASIC),
        options_of({"some.future.switch": "1"}),
        options_of({"some.future.switch": "0"}),
        overriding(2),
    ]
    for options in variants:
        assert outcome("model.onnx", options) == (1, None)
    assert outcome(disabled_optimizers=["ConstantFolding"]) == (1, None)
    with ort.InferenceSession("model.onnx", overriding(5)) as session:
        assert session.get_inputs()[0].shape == [5, 64]
    monkeypatch.setenv("ORT_SOME_FUTURE_SWITCH", "1")
    outcome()
    monkeypatch.setattr(key, "_processor", lambda: ["flags: others"])
    outcome()
    monkeypatch.setattr(key.LIBRARY, "path", os.path.abspath(write_model(9, "another build")))
    outcome()
    assert len(set(fills)) == len(fills) == 10


@pytest.mark.official
def test_a_program_that_asks_for_every_provider_shares_the_default_entry(fills):
    for providers in (None, ["CPUExecutionProvider"], ort.get_available_providers()):
        assert outcome(providers=providers) == (1, None)
    assert len(fills) == 1


def test_harmless_options_and_defaults_share_an_entry(fills):
    harmless = options_of(
        {"session.intra_op.allow_spinning": "0", key.PARALLEL_PACKING: "0"},
        intra_op_num_threads=3,
        logid="a",
        graph_optimization_level=ort.GraphOptimizationLevel.ORT_ENABLE_ALL,
    )
    assert outcome() == outcome("model.onnx", harmless) == (1, None)
    assert len(fills) == 1


def test_a_model_that_changes_during_the_fill_is_not_stored_as_the_old_one(monkeypatch, cache):
    usage = shutil.disk_usage  # which a fill reads just before it saves
    monkeypatch.setattr(shutil, "disk_usage", lambda it: write_model(2) and usage(it))
    scale, reason = outcome()
    assert (scale, "changed while" in reason, entries(cache)) == (2, True, [])


# What cannot be cached


def test_a_kind_of_setting_that_the_key_does_not_cover_is_not_cached(monkeypatch, cache):
    monkeypatch.setattr(key, "_SETTINGS_IN_KEY", key._SETTINGS_IN_KEY - {"calls"})
    options = ort.SessionOptions()
    options.add_free_dimension_override_by_name("N", 2)
    scale, reason = outcome("model.onnx", options)
    assert (scale, reason.endswith("cannot save: calls"), entries(cache)) == (1, True, [])


def with_initializer():
    options = ort.SessionOptions()
    options.add_initializer("stored", np.eye(64, dtype="f"))
    return options


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (with_initializer, "initializers in memory"),
        (lambda: options_of(optimized_model_filepath="mine.onnx"), "save a model of their own"),
    ],
)
def test_it_loads_as_usual_and_the_log_says_why(make, words, cache, caplog):
    scale, reason = outcome("model.onnx", make())
    assert (scale, words in reason, entries(cache)) == (1, True, [])
    assert (
        "devmem.ort",
        logging.WARNING,
        f"model.onnx is not cached: {reason}",
    ) in caplog.record_tuples


def test_a_big_endian_machine_maps_no_weights(monkeypatch):
    monkeypatch.setattr(sys, "byteorder", "big")
    assert "big-endian" in logged_reason(lambda: ort.InferenceSession("model.onnx"))[1]
    in_place = options_of({"session.use_ort_model_bytes_for_initializers": "1"})
    with pytest.raises(LibraryError, match=r"wrong byte order: leave out session\.use_ort"):
        ort.InferenceSession("model.onnx", in_place)


def test_a_model_in_the_librarys_own_format_is_left_alone():
    outcome("model.onnx", options_of(optimized_model_filepath="model.ort"))
    assert outcome("model.ort") == (1, "it is in the ORT format, which is optimised already")


def test_a_saved_model_that_differs_is_refused_for_an_hour(monkeypatch, fills, cache):
    with monkeypatch.context() as patch:
        patch.setattr(loading, "_describe", lambda *_: object())
        assert outcome()[1].endswith("it has other inputs, outputs or metadata")
    assert outcome()[1].endswith("it has other inputs, outputs or metadata")
    assert (len(fills), list(cache.glob("*/model.onnx"))) == (1, [])
    os.utime(entries(cache)[0] / "entry.json", (time.time() - 3601,) * 2)
    assert outcome() == (1, None)


def with_weights(graph, **weights):
    model = onnx.load_from_string(tiny_models.build(graph))
    model.graph.initializer.extend(
        numpy_helper.from_array(it, name) for name, it in weights.items()
    )
    return model


def check_identical(model, feed, options=None):
    """Returns why it is not cached."""
    results = set()
    for choice in (False, True, True):
        load = partial(ort.InferenceSession, model.SerializeToString(), options, cache=choice)
        session, reason = logged_reason(load)
        with session:
            results.add(b"".join(it.tobytes() for it in session.run(None, feed)))
    assert len(results) == 1
    return reason


@pytest.mark.since(24)  # 1.23 saves a subgraph's weights twice, so such a model is not cached
@pytest.mark.parametrize("odd", [1025, 1027, 2052, 2**20 + 1])
def test_weights_are_aligned_as_in_memory_so_that_sums_keep_their_last_bits(odd, cache):
    graph = """
        sums (float[2, 64] x, bool c) => (float[] a, uint8[] b, float[] y, float[] z) {
            a = ReduceSum(first)  b = Identity(bytes)  y = MatMul(x, matrix)
            z = If(c) <then_branch = t () => (float[] r) { r = ReduceSum(last) },
                       else_branch = e () => (float[] r) { r = Identity(x) }>
        }
    """
    random = np.random.default_rng(0)
    first, last, matrix = (random.normal(size=it).astype("f") for it in (9001, 2**19 + 3, (64, 33)))
    model = with_weights(
        graph, bytes=random.integers(0, 256, odd, "u1"), first=first, matrix=matrix
    )
    model.graph.node[-1].attribute[0].g.initializer.append(numpy_helper.from_array(last, "last"))
    onnx.helper.set_model_props(model, {"location": "Berlin"})
    options = options_of(graph_optimization_level=ort.GraphOptimizationLevel.ORT_DISABLE_ALL)
    assert check_identical(model, {"x": X, "c": np.array(True)}, options) is None
    saved = onnx.load(entries(cache)[0] / "model.onnx", load_external_data=False)
    places = [it for weight in saved.graph.initializer for it in weight.external_data]
    assert {int(it.value) % 64 for it in places if it.key == "offset"} == {0}


def chain_of_products(count, size):
    nodes = " ".join(f"y{it + 1} = MatMul(y{it}, w{it})" for it in range(count))
    random = np.random.default_rng(0)
    weights = {f"w{it}": random.random((size, size), "f") / size for it in range(count)}
    graph = f"chain (float[1, {size}] y0) => (float[1, {size}] y{count}) {{ {nodes} }}"
    return with_weights(graph, **weights)


def test_weights_that_threads_pack_at_once_give_the_same_bits():
    options = options_of(intra_op_num_threads=3)
    assert check_identical(chain_of_products(12, 64), {"y0": X[:1]}, options) is None


@pytest.mark.since(19)
def test_packing_at_once_is_the_users_to_refuse(caplog):
    outcome()
    caplog.set_level(logging.INFO, "devmem.ort")
    for config in ({}, {"session.prepack.enable_parallel": "0"}):
        outcome("model.onnx", options_of(config, log_severity_level=1))  # it logs its options
    used = re.findall(r"session.prepack.enable_parallel: (\d)", caplog.text)
    assert used == ["1", "0"]


@pytest.mark.uses("glibc")
@pytest.mark.official
@pytest.mark.since(21)
def test_the_process_that_fills_an_entry_keeps_no_copy_of_the_weights():
    Path("chain.onnx").write_bytes(chain_of_products(32, 512).SerializeToString())  # 32 MiB
    source = """
        def mebibytes():
            return int(open("/proc/self/status").read().split("RssAnon:")[1].split()[0]) / 1024
        options = ort.SessionOptions()
        options.intra_op_num_threads = 1
        sessions, before = [ort.InferenceSession("model.onnx", options)], mebibytes()
        sessions.append(ort.InferenceSession("chain.onnx", options))
        print(mebibytes() - before)
    """
    # A free-threaded Python's own allocator would keep for a while what hashing has freed.
    assert float(child(source, env={"MIMALLOC_PURGE_DELAY": "0"})) < 12


def test_a_weight_whose_packed_form_cannot_be_saved_is_saved_unpacked():
    graph = """
        depthwise (uint8[1, 128, 4, 4] x) => (uint8[] y) <float s = {0.1}, uint8 z = {3}>
        { y = QLinearConv <group = 128> (x, s, z, w, s, z, s, z) }
    """
    x, w = (
        np.random.default_rng(0).integers(0, 9, it, "u1") for it in ((1, 128, 4, 4), (128, 1, 3, 3))
    )
    assert check_identical(with_weights(graph, w=w), {"x": x}) is None


def test_a_model_that_the_library_may_fail_to_save_is_tried_once(fills):
    model = with_weights("sparse (float[2, 64] x) => (float[] y) { y = MatMul(x, w) }")
    values, indices = numpy_helper.from_array(np.ones(64, "f"), "w"), np.arange(64, dtype="i8") * 65
    sparse = onnx.helper.make_sparse_tensor(values, numpy_helper.from_array(indices), [64, 64])
    model.graph.sparse_initializer.append(sparse)
    check_identical(model, {"x": X})
    assert len(fills) == 1


def test_a_large_weight_that_has_data_and_also_names_a_file_is_that_files():
    graph = "both (float[N, 64] x) => (float[N, 64] y) { s = ReduceMax(w)  y = Mul(x, s) }"
    model = with_weights(graph, w=np.ones((256, 256), "f"))
    onnx.external_data_helper.set_external_data(model.graph.initializer[0], "w.bin")
    Path("model.onnx").write_bytes(model.SerializeToString())
    assert os.path.abspath("w.bin") in identify(os.path.abspath("model.onnx"), {})


def test_a_file_is_found_among_nodes_of_any_length():
    random = np.random.default_rng(0)
    edges = [*range(110, 130), *range(4080, 4100), *range(16370, 16390), 70000]
    for _ in range(20):
        model = with_weights("empty (float[1] x) => (float[1] x) {}", w=np.ones(2**15, "f"))
        model.graph.node.extend(onnx.NodeProto(name="n" * it) for it in random.choice(edges, 30))
        for name in "abc":
            weight = numpy_helper.from_array(np.ones(random.choice(edges), "u1"), name)
            onnx.external_data_helper.set_external_data(weight, name)
            model.graph.initializer.insert(random.integers(2), weight)
        found = identify(model.SerializeToString(), {})
        assert list(map(os.path.basename, found)) == ["a", "b", "c"]


# Never the cause of a failure


def flip(path):
    data = path.read_bytes()
    before = path.stat()
    with path.open("r+b") as file:
        file.write(data.replace(np.float32(1).tobytes(), np.float32(4).tobytes()))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("weights-*", flip),
        ("weights-*", lambda it: os.truncate(it, 100)),
        ("weights-*", Path.unlink),
        ("model.onnx", lambda it: it.write_bytes(tiny_models.double())),
        ("entry.json", Path.unlink),
        *(
            ("entry.json", lambda it, text=text: it.write_text(text))
            for text in (
                "",
                "[]",
                '{"files": 1}',
                "[" * 60000,
                json.dumps(dict.fromkeys(cache_folder.Entry._fields)),
            )
        ),
    ],
)
def test_a_damaged_entry_is_made_again(pattern, damage, cache, fills):
    outcome()
    damage(next(entries(cache)[0].glob(pattern)))
    assert outcome() == outcome() == (1, None)
    assert (len(fills), len(entries(cache))) == (2, 1)


@pytest.mark.parametrize("junk", [lambda n: b"", lambda n: b"\xff" * n, bytes, lambda n: b"0" * 64])
def test_damaged_digests_are_harmless(junk, cache):
    models = "model.onnx", write_model(2, "other.onnx")
    for _ in range(2):
        assert list(map(outcome, models)) == [(1, None), (2, None)]
        for note in (cache / "digests").iterdir():
            note.write_bytes(junk(note.stat().st_size))


def test_a_folder_that_cannot_be_made_or_a_bad_limit_is_only_a_warning(monkeypatch):
    scale, reason = outcome(cache="model.onnx/below")
    assert (scale, "model.onnx" in reason) == (1, True)
    monkeypatch.setenv("DEVMEM_MODEL_CACHE_SIZE", "lots")
    assert outcome() == (
        1,
        "DEVMEM_MODEL_CACHE_SIZE must be a size, such as 500M or 8G, not 'lots'",
    )


@needs_fork
@pytest.mark.parametrize("share", [0, 0.25, 0.75, 0.999])
def test_a_disk_that_fills_up_during_the_save_leaves_no_part_of_an_entry(share, cache):
    source = """
        import resource
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]), resource.RLIM_INFINITY))
        print(run(ort.InferenceSession("model.onnx")))
    """
    outcome()
    needed = next(cache.glob("*/weights-*")).stat().st_size
    shutil.rmtree(cache)
    assert child(source, int(needed * share), env={"PYTHONDONTWRITEBYTECODE": "1"}) == "1.0"
    assert [it for it in cache.glob("*/weights-*") if it.stat().st_size < 64 * 64 * 4] == []
    assert (list(cache.glob("draft-*")), outcome()[0]) == ([], 1)


@needs_fork
def test_a_read_only_cache_that_was_built_elsewhere_is_used_and_a_miss_loads_as_usual(cache):
    source = """
        import errno, os

        def refuse_writes(event, arguments):
            writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
            if writes or event in ("os.mkdir", "os.rename", "os.utime", "os.remove"):
                raise OSError(errno.EROFS, os.strerror(errno.EROFS))

        sys.addaudithook(refuse_writes)
        logging.disable(logging.NOTSET)
        logging.getLogger("devmem.ort").addFilter(lambda it: reasons.extend(it.args[1:]))
        for name in ("copy.onnx", "other.onnx"):
            reasons = [None]
            session = ort.InferenceSession(name, cache="image")
            print(run(session), reasons[-1])
    """
    outcome()
    shutil.copytree(cache.parent, "image")
    shutil.copy("model.onnx", "copy.onnx")
    write_model(2, "other.onnx")
    assert child(source).splitlines() == ["1.0 None", "2.0 [Errno 30] Read-only file system"]


@needs_fork
@pytest.mark.parametrize("step", ["_describe", "_check_unchanged", "os.rename"])
def test_a_kill_in_the_middle_leaves_nothing_after_the_next_load(step, cache):
    source = f"""
        import os
        from devmem.ort._load.cache import loading
        if not os.fork():
            loading.{step} = lambda *_: os.kill(os.getpid(), 9)
            ort.InferenceSession("model.onnx")
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """
    assert int(child(source)) == -signal.SIGKILL
    assert list(cache.glob("draft-*/model.onnx"))
    assert outcome() == (1, None)
    assert (list(cache.glob("draft-*")), len(entries(cache))) == ([], 1)


def test_of_many_processes_that_start_together_one_fills(cache):
    source = """
        fills = []
        sys.addaudithook(lambda k, it: k == "os.rename" and "draft-" in it[0] and fills.append(1))
        print(flush=True), sys.stdin.read()
        print(run(ort.InferenceSession("model.onnx")), len(fills))
    """
    command = [sys.executable, "-c", textwrap.dedent(RUN) + textwrap.dedent(source)]
    variables = {**os.environ, "PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "bindings")])}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    workers = [subprocess.Popen(command, env=variables, **pipes) for _ in range(4)]
    for worker in workers:
        worker.stdout.readline()
    for worker in workers:
        worker.stdin.close()
    said = []
    for worker in workers:
        with worker:
            said.append(worker.stdout.read().strip())
    assert sorted(said) == ["1.0 0"] * 3 + ["1.0 1"]
    assert len(entries(cache)) == 1


def test_a_process_that_keeps_the_lock_holds_up_only_fills_and_not_for_ever(cache, monkeypatch):
    outcome()
    monkeypatch.setattr(cache_folder, "WAIT_SECONDS", 0)
    with open(cache / "lock", "ab") as lock:
        assert files.try_lock(lock.fileno())
        assert outcome() == (1, None)
        scale, reason = outcome(write_model(2, "other.onnx"))
    assert (scale, "another process has held" in reason) == (2, True)


@pytest.mark.since(22)
def test_a_load_that_waits_for_the_lock_can_be_cancelled(cache):
    outcome()
    options = ort.SessionOptions()
    options.set_load_cancellation_flag(True)
    with open(cache / "lock", "ab") as lock:
        assert files.try_lock(lock.fileno())
        with pytest.raises(ort.ModelLoadCanceled, match="while it waited"):
            outcome(write_model(2, "other.onnx"), options)


@needs_fork
def test_a_child_that_is_forked_during_a_fill_does_not_keep_the_lock(cache):
    source = """
        import os
        from devmem.ort._load.cache import folder
        cache, (told, tell), folder.WAIT_SECONDS = folder.Folder("elsewhere"), os.pipe(), 10
        cache.create()
        if not os.fork():
            with cache.locked():
                if not os.fork():
                    os.close(tell), os.read(told, 1)
                os._exit(0)
        os.wait()
        with cache.locked():
            print("free")
    """
    assert child(source) == "free"


@needs_fork
def test_a_fork_that_copies_the_locks_file_as_it_opens_does_not_keep_the_lock(cache, monkeypatch):
    def copy_and_lock(descriptor):
        copies.append(os.dup(descriptor))
        return try_lock(descriptor)

    entries, copies, try_lock = cache_folder.Folder(str(cache)), [], files.try_lock
    entries.create()
    monkeypatch.setattr(files, "try_lock", copy_and_lock)
    with entries.locked():
        pass
    with open(os.path.join(entries.path, "lock"), "ab") as lock:
        assert try_lock(lock.fileno())
    os.close(*copies)


def test_an_entry_that_goes_between_the_check_and_the_load_is_done_without(cache, monkeypatch):
    outcome()
    monkeypatch.setattr(os, "utime", lambda _: shutil.rmtree(cache))  # the last step of the check
    assert outcome()[0] == 1


# The folder


@pytest.mark.skipif(sys.platform == "win32", reason="the platform lacks file modes")
def test_the_folder_is_private_and_one_that_others_can_write_in_is_not_used(cache):
    outcome()
    assert cache.stat().st_mode & 0o777 == 0o700
    cache.chmod(0o755)
    assert outcome() == (1, None)
    cache.chmod(0o775)
    assert outcome() == (1, f"{cache} is another user's, or others can write in it")


def test_the_least_recently_used_are_dropped_and_nothing_else_is_touched(cache, monkeypatch):
    def cached_models():
        return sorted(
            Path(json.loads((it / "entry.json").read_text())["model"]).stem for it in entries(cache)
        )

    bystanders = [cache.parent / "notes", cache.parent / "models-2" / ("a" * 40), cache / "notes"]
    outcome(write_model(1, "a.onnx"))
    for path in bystanders:
        path.mkdir(parents=True)
    nbytes = json.loads((entries(cache)[0] / "entry.json").read_text())["nbytes"]
    monkeypatch.setenv("DEVMEM_MODEL_CACHE_SIZE", str(int(nbytes * 2.5)))
    outcome(write_model(2, "b.onnx"))
    for age, entry in enumerate(sorted(entries(cache), key=os.path.getmtime)):
        os.utime(entry / "entry.json", (age, age))
    outcome("a.onnx")
    outcome(write_model(3, "c.onnx"))
    assert cached_models() == ["a", "c"]
    assert all(it.exists() for it in bystanders)


def test_a_model_over_the_limit_is_tried_again_only_once_that_is_raised(fills, monkeypatch):
    monkeypatch.setenv("DEVMEM_MODEL_CACHE_SIZE", "10K")
    assert "over DEVMEM_MODEL_CACHE_SIZE" in outcome()[1]
    assert "over DEVMEM_MODEL_CACHE_SIZE" in outcome()[1]
    monkeypatch.setenv("DEVMEM_MODEL_CACHE_SIZE", "1M")
    assert (outcome(), len(fills)) == ((1, None), 2)


# Other processes


@needs_fork
def test_a_session_that_is_loaded_again_after_a_fork_uses_its_parents_cache():
    source = """
        import os, warnings
        warnings.simplefilter("ignore")
        options = ort.SessionOptions()
        options.execution_mode, options.inter_op_num_threads = 1, 2
        session = ort.InferenceSession("model.onnx", options, cache="relative")
        if not os.fork():
            os.chdir("/")
            events = []
            sys.addaudithook(lambda event, _: events.append(event))
            # A load marks its entry as used, and a fill renames its draft.
            print(run(session), events.count("os.utime"), *["filled"] * ("os.rename" in events))
            sys.exit()
        os.wait()
    """
    assert child(source, env={"DEVMEM_MODEL_CACHE": "0"}) == "1.0 1"


@pytest.mark.uses("POSIX files")  # it removes an entry that is in use
@pytest.mark.parametrize("clone", [copy.copy, lambda it: pickle.loads(pickle.dumps(it))])
@pytest.mark.parametrize(("given", "expected"), [("given", "given"), (None, "here"), (False, None)])
def test_a_pickle_keeps_the_argument_and_not_the_variable(clone, given, expected, monkeypatch):
    with ort.InferenceSession("model.onnx", cache=given) as session:
        [shutil.rmtree(it) for it in Path().glob("*/models-1")]
        monkeypatch.setenv("DEVMEM_MODEL_CACHE", "here")
        clone(session).close()
    found = [it.parts[0] for it in Path().glob("*/models-1/*/entry.json")]
    assert found == [expected] * bool(expected)


def test_a_pickle_loads_as_usual_where_its_cache_cannot_be():
    with ort.InferenceSession("model.onnx", cache="given") as session:
        stored = pickle.dumps(session)
    shutil.rmtree("given")
    Path("given").touch()
    session, reason = logged_reason(lambda: pickle.loads(stored))
    assert "given" in reason
    np.testing.assert_array_equal(session.run(None, {"x": X})[0], X)


# What a stamp or a key could miss


@pytest.mark.skipif(sys.platform != "linux", reason="it relies on how Linux stamps a mapped file")
@pytest.mark.parametrize("place", [".", "/dev/shm"])
def test_weights_that_are_edited_through_a_mapping_are_seen(place):
    with tempfile.TemporaryDirectory(dir=place) as folder:
        path = write_model(path=f"{folder}/model.onnx", external=True)
        weights = np.memmap(f"{folder}/data.bin", "f4", "r+")
        for scale in (2, 3, 4):
            weights[:] = np.eye(64).ravel() * scale
            assert [outcome(path), outcome(path)] == [(scale, None)] * 2
        del weights


@pytest.mark.uses("POSIX files")
@pytest.mark.parametrize("links", [["data.bin"], ["data.bin", "model.onnx"]])
def test_a_link_to_external_data_has_the_same_outcome_with_a_warm_cache(links):
    for name in ("real", "linked"):
        os.mkdir(name)
        write_model(path=f"{name}/model.onnx", external=True)
    for name in links:
        os.remove(f"linked/{name}")
        os.symlink(f"../real/{name}", f"linked/{name}")

    def loads(cache):
        try:
            return outcome("linked/model.onnx", cache=cache) == (1, None)
        except ort.Fail:
            return False

    assert outcome("real/model.onnx") == (1, None)
    assert loads(None) == loads(None) == loads(False)


def test_no_way_to_set_the_threads_is_in_the_key(fills, monkeypatch):
    for count in "12":
        monkeypatch.setenv("ORT_INTRA_OP_NUM_THREADS", count)
        monkeypatch.setenv("ORT_INTER_OP_NUM_THREADS", count)
        assert outcome() == (1, None)
        assert outcome("model.onnx", options_of({"session.intra_op_num_threads": count})) == (
            1,
            None,
        )
    assert len(fills) == 1


def test_a_config_entry_that_saves_the_model_is_not_passed_over():
    assert outcome() == (1, None)
    options = options_of({"session.optimized_model_filepath": "saved.onnx"})
    assert "save a model" in outcome("model.onnx", options)[1]
    assert outcome("saved.onnx", cache=False) == (1, None)


def test_a_name_that_the_library_takes_for_its_own_format_is_not_served():
    assert outcome() == (1, None)
    with pytest.raises(OrtError):
        outcome(shutil.copy("model.onnx", "model.ort"))
