"""A CPU session goes on working in a forked child, and the parent is not disturbed."""

import os
import textwrap

import numpy as np
import onnx
import pytest

import tiny_models
from devmem._core import cpus
from devmem.ort._onnx.identity import identify
from tests.ort.test_lifetimes import PRELUDE
from tests.support import run_python

pytestmark = pytest.mark.uses("fork")
ONE_CPU = cpus.machine_limit().threads == 1

PARALLEL = "options.execution_mode, options.inter_op_num_threads = 1, 2"
"""Makes a session one that a child has to load again."""

IN_CHILD = """
        import traceback, warnings
        from devmem.ort import raw
        warnings.simplefilter("ignore", DeprecationWarning)  # about forking with threads

        def in_child(work):
            sys.stdout.flush()
            if pid := os.fork():
                assert os.waitpid(pid, 0)[1] == 0
                return
            try:
                print(work())
            except ForkError as error:
                print("ForkError", *["changed"] * ("has changed" in str(error)))
            sys.exit()

        def total():
            return session.run(None, {"x": x})[0].sum()
"""


def run(source, *arguments):
    source = textwrap.indent(textwrap.dedent(source), " " * 8)
    return run_python(PRELUDE + IN_CHILD + source, *arguments, timeout=60).splitlines()


def save_scaler(path, scale, size=4, where="initializer", **external):
    """y = x * scale, with a weight of `size` elements."""
    weight = onnx.numpy_helper.from_array(np.full(size, scale, "f4"), "w")
    model = onnx.load_from_string(
        tiny_models.build("g (float[N, 4] x) => (float[N, 4] y) { s = ReduceMax(w) y = Mul(x, s) }")
    )
    if where == "initializer":
        model.graph.initializer.append(weight)
    else:
        model.graph.node.insert(0, onnx.helper.make_node("Constant", [], ["w"], value=weight))
    path.parent.mkdir(exist_ok=True)
    onnx.save(model, str(path), save_as_external_data=bool(external), **external)
    return path


@pytest.mark.parametrize(
    ("setting", "is_reloaded"),
    [
        ("options.intra_op_num_threads = 1", False),
        ("options.intra_op_num_threads = 3", False),
        ("options.intra_op_num_threads = 0", False),
        ("providers = ort.get_available_providers()", False),
        ("options.intra_op_num_threads, options.execution_mode = 1, 1", not ONE_CPU),
        ("options.add_session_config_entry('session.execution_mode', 'parallel')", not ONE_CPU),
        ("options.intra_op_num_threads, options.enable_profiling = 1, True", True),
    ],
)
def test_children_and_grandchildren_run_it_in_every_way(setting, is_reloaded, tmp_path):
    source = f"""
        import asyncio
        providers = None
        {setting}
        options.profile_file_prefix = os.path.join(sys.argv[1], "profile")
        session = ort.InferenceSession(model, options, providers)
        big = np.ones((200_000, 4), "f4")

        def work():
            sums = {{total() for _ in range(5)}}
            sums.add(session.run(None, {{"x": x}}, timeout=30)[0].sum())
            sums.add(asyncio.run(session.arun(None, {{"x": x}}))[0].sum())
            sums.add(session.run(None, {{"x": result}})[0][0].sum() / 2)
            natives.append(raw.handle(session).value)
            return natives[-1] != natives[-2], *map(int, sums)

        natives = [raw.handle(session).value]
        (result,) = session.run(None, {{"x": big}})
        print(work())
        in_child(lambda: (work(), in_child(work), session.close())[0])
        print(work())
    """
    assert run(source, tmp_path) == ["(False, 8)", *[f"({is_reloaded}, 8)"] * 2, "(False, 8)"]


@pytest.mark.parametrize(
    ("is_reloaded", "expected"), [(False, ["8.0", "8.0", "64.0"]), (True, ["ForkError"] * 3)]
)
def test_calls_bindings_and_steppers_work_if_the_session_is_not_loaded_again(is_reloaded, expected):
    source = f"""
        {PARALLEL * is_reloaded}
        session, y = ort.InferenceSession(model, options), x * 0
        call, binding = session.prepare({{"x": x}}, {{"y": y}}), session.io_binding()
        binding.bind_cpu_input("x", x), binding.bind_ortvalue_output("y", y)
        stepper = session.stepper({{"y": "x"}}, {{"x": x}})
        [stepper.step({{}}, timeout=30) for _ in range(3)]
        in_child(lambda: call() or y.sum())
        in_child(lambda: session.run_with_iobinding(binding) or y.sum())
        in_child(lambda: stepper.step({{}}, timeout=30) or stepper.state()["x"].sum())
        print(y.sum(), stepper.state()["x"].sum())
    """
    assert run(source) == [*expected, "0.0 32.0"]


@pytest.mark.parametrize("is_reloaded", [False, True])
@pytest.mark.parametrize("changed", ["model.onnx", "weights", "nothing"])
def test_it_is_the_same_model_or_an_error(tmp_path, is_reloaded, changed):
    for folder, scale in (("now", 2), ("next", 3)):
        save_scaler(tmp_path / folder / "model.onnx", scale, location="weights", size_threshold=0)
    (tmp_path / "next" / "nothing").touch()
    source = f"""
        {PARALLEL * is_reloaded}
        options.optimized_model_filepath = "saved.onnx"
        options.log_severity_level = 4
        os.chdir(os.path.join(sys.argv[1], "now"))
        session = ort.InferenceSession("model.onnx", options)
        os.remove("saved.onnx")
        os.chdir("../next")
        times = os.stat("../now/weights")
        os.utime("{changed}", ns=(times.st_atime_ns, times.st_mtime_ns))
        os.replace("{changed}", "../now/{changed}")
        in_child(total)
        print(total(), os.path.exists("saved.onnx") or os.path.exists("../now/saved.onnx"))
    """
    child = "8.0" if not is_reloaded or changed == "nothing" else "ForkError changed"
    assert run(source, tmp_path) == [child, "8.0 False"]


@pytest.mark.parametrize(
    ("act", "if_reloaded"),
    [
        ("os.chmod(path, 0o444)", "8.0"),
        ("os.link(path, path + '.bak')", "8.0"),
        ("os.remove(path)", "ForkError changed"),
        ("os.chmod(path, 0o600), open(path, 'ab').write(b'\\x10\\1')", "ForkError changed"),
    ],
)
def test_what_becomes_of_its_file_matters_only_if_it_must_be_loaded_again(
    tmp_path, act, if_reloaded
):
    source = f"""
        path = sys.argv[1]
        sessions = [ort.InferenceSession(path)]
        {PARALLEL}
        sessions.append(ort.InferenceSession(path, options))
        time.sleep(0.02)  # so that the file's times move on
        {act}
        for session in sessions:
            in_child(total)
    """
    assert run(source, save_scaler(tmp_path / "model.onnx", 2)) == ["8.0", if_reloaded]


def test_a_seeded_operator_goes_on_from_where_the_parent_was():
    source = """
        node = "y = RandomUniform <shape = [3], seed = 7.0> ()"
        model = tiny_models.build("g () => (float[3] y) {" + node + "}")
        session = ort.InferenceSession(model, options)
        draw = lambda: session.run(None, {})[0].tolist()
        print(draw())
        in_child(draw)
        print(draw())
    """
    first, in_child, second = run(source)
    assert first != in_child == second


@pytest.mark.uses("glibc")
def test_a_child_shares_the_weights_and_a_copy_gives_it_threads(tmp_path):
    weight = onnx.numpy_helper.from_array(np.ones((4, 2**21), "f4"), "w")  # 32 MiB
    graph = "g (float[N, 4] x) => (float y) { p = MatMul(x, w) y = ReduceMax <keepdims = 0> (p) }"
    model = onnx.load_from_string(tiny_models.build(graph))
    model.graph.initializer.append(weight)
    onnx.save(model, str(tmp_path / "model.onnx"))
    source = """
        import copy
        session = ort.InferenceSession(sys.argv[1], options)

        def own_mebibytes():
            text = open("/proc/self/smaps_rollup").read()
            return int(text.split("Private_Dirty:")[1].split()[0]) >> 10

        def work():
            before, threads = own_mebibytes(), len(os.listdir("/proc/self/task"))
            shared = total(), own_mebibytes() - before < 24
            own = copy.copy(session)
            return *map(int, shared), len(os.listdir("/proc/self/task")) - threads

        in_child(work)
    """
    assert run(source, tmp_path / "model.onnx") == ["(4, 1, 1)"]


@pytest.mark.parametrize("where", ["initializer", "node"])
@pytest.mark.parametrize("padding", [0, 100_000])
def test_external_data_is_found_among_large_weights(tmp_path, where, padding):
    external = {"location": "données", "size_threshold": 0, "convert_attribute": True}
    path = save_scaler(tmp_path / "model.onnx", 2, where=where, **external)
    model = onnx.load(str(path), load_external_data=False)
    for index in (0, 2):
        inline = onnx.numpy_helper.from_array(np.zeros(padding, "f4"), f"unused{index}")
        model.graph.initializer.insert(index, inline)
    path.write_bytes(model.SerializeToString())
    assert sorted(map(os.path.basename, identify(str(path), {}))) == ["données", "model.onnx"]
    config = {"session.model_external_initializers_file_folder_path": str(tmp_path)}
    assert list(identify(path.read_bytes(), config)) == [str(tmp_path / "données")]


def test_metadata_named_location_does_not_make_the_folder_part_of_the_model(tmp_path):
    path = save_scaler(tmp_path / "model.onnx", 2)
    model = onnx.load(str(path))
    onnx.helper.set_model_props(model, {"location": ""})
    path.write_bytes(model.SerializeToString())
    os.utime(tmp_path, (0, 0))
    before = identify(str(path), {})
    (tmp_path / "log").touch()
    assert identify(str(path), {}) == before


def test_a_fork_in_the_middle_of_another_threads_run_leaves_no_lock_held():
    source = """
        options.intra_op_num_threads = 1
        session, stop = ort.InferenceSession(model, options), threading.Event()

        def work():
            while not stop.is_set():
                session.run(None, {"x": np.ones((50_000, 4), "f4")})

        [total() for _ in range(5)]  # so that no thread is importing at a fork
        thread = threading.Thread(target=work)
        thread.start()
        for _ in range(15):
            in_child(lambda: (print(total(), flush=True), os._exit(0)))
        stop.set()
    """
    assert run(source) == ["8.0"] * 15


def test_the_threads_of_a_child_load_it_once():
    source = """
        from concurrent.futures import ThreadPoolExecutor
        options.execution_mode, options.inter_op_num_threads = 1, 2
        session = ort.InferenceSession(model, options)

        def work():
            with ThreadPoolExecutor(8) as pool:
                return len({*pool.map(lambda _: raw.handle(session).value, range(32))})

        in_child(work)
    """
    assert run(source) == ["1"]


@pytest.mark.parametrize("threads", [1, 2])
def test_a_fork_pool_uses_the_session_of_its_parent(threads):
    source = f"""
        import multiprocessing
        options.intra_op_num_threads = {threads}
        session = ort.InferenceSession(model, options)

        def work(scale):
            return int(session.run(None, {{"x": x * scale}})[0].sum())

        with multiprocessing.get_context("fork").Pool(4) as pool:
            print(pool.map(work, range(40)) == [work(it) for it in range(40)], work(2))
    """
    assert run(source) == ["True 16"]


@pytest.mark.since(23)
def test_bytes_keep_the_external_data_of_the_folder_that_they_were_loaded_in(tmp_path):
    for folder, scale in (("now", 2), ("next", 3)):
        save_scaler(tmp_path / folder / "model.onnx", scale, location="weights", size_threshold=0)
    source = """
        os.chdir(os.path.join(sys.argv[1], "now"))
        options.execution_mode, options.inter_op_num_threads = 1, 2
        entry = "session.model_external_initializers_file_folder_path"
        options.add_session_config_entry(entry, ".")
        with open("model.onnx", "rb") as file:
            session = ort.InferenceSession(file.read(), options)
        os.chdir("../next")
        in_child(total)
    """
    assert run(source, tmp_path) == ["8.0"]


@pytest.mark.parametrize("mode", ["ORT_SEQUENTIAL", "ORT_PARALLEL"])
def test_a_session_on_the_global_pools_runs_in_a_child_that_then_exits_cleanly(mode):
    source = f"""
        ort.set_default_logger_severity(3)
        ort.set_global_thread_pool_sizes(3, 3)
        options.execution_mode, options.inter_op_num_threads = ort.ExecutionMode.{mode}, 1
        session = ort.InferenceSession(model, options)
        in_child(total)
    """
    assert run(source) == ["8.0"]


@pytest.mark.since(23)
@pytest.mark.uses("memory arena")
@pytest.mark.parametrize("is_busy", [False, True])
def test_a_child_keeps_off_the_shared_arena_if_a_thread_may_have_held_its_lock(is_busy):
    source = f"""
        ort.create_and_register_allocator(ort.MemoryInfo("Cpu", 1, 0, 0), None)
        options.add_session_config_entry("session.use_env_allocators", "1")
        options.log_severity_level = 4
        session, stop = ort.InferenceSession(model, options), ort.RunOptions()
        block = ort.Allocator(session).alloc(2**20, "uint8")
        endless = ort.InferenceSession(tiny_models.build(models.ENDLESS), options)
        if {is_busy}:
            endless.run_async(None, {{"x": [1]}}, lambda *_: None, None, stop)
            time.sleep(0.2)
        in_child(lambda: (total(), session.get_memory_stats().in_use >= 2**20)[1])
        stop.terminate = True
    """
    assert run(source) == [str(not is_busy)]


def test_a_fork_waits_for_an_import_that_a_run_has_begun():
    source = """
        import os, signal, sys, threading, time, warnings, tiny_models
        from devmem import ort

        class Slow:
            def create_module(self, spec):
                importing.set(), time.sleep(0.3)

            def exec_module(self, module):
                self.real.exec_module(module)

            def find_spec(self, name, *arguments):
                if name == "devmem.ort._values.inputs":
                    sys.meta_path.remove(self)
                    spec = __import__("importlib.util").util.find_spec(name)
                    self.real, spec.loader = spec.loader, self
                    return spec

        def run():
            return session.run(None, {"x": [[1, 2, 3, 4]]})[0].item(0)

        warnings.simplefilter("ignore", DeprecationWarning)
        session, importing = ort.InferenceSession(tiny_models.double()), threading.Event()
        sys.meta_path.insert(0, Slow())
        threading.Thread(target=run).start()
        importing.wait()
        if not os.fork():
            signal.alarm(20)
            os._exit(int(run()))
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """
    assert run_python(source) == "2"
