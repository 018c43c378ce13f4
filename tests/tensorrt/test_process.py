"""Fork, exit and Ctrl-C."""

import signal
import sys

import pytest

from devmem import cuda
from tests.tensorrt.targets import on


@pytest.fixture
def ctrl_c():
    """A shell has its background jobs ignore it."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, previous) is signal.default_int_handler


@on("11.4")
def test_a_forked_child_can_neither_use_nor_free_what_it_inherited(trt, tmp_path):
    source = """
        import os, warnings
        from devmem import ForkError
        warnings.simplefilter("ignore", DeprecationWarning)

        runtime = tensorrt.Runtime()
        engine = runtime.deserialize_cuda_engine(plan)
        context = engine.create_execution_context()
        context.run({"tensor_0": [0]})
        if os.fork() == 0:
            for use in (lambda: runtime.logger, engine.serialize, context.enqueue_v3):
                try:
                    use()
                except ForkError:
                    print("refused", flush=True)
            context.close(), engine.close()
            sys.exit()
        print(os.wait()[1], context.run({"tensor_0": [0]})["tensor_4"])
    """
    assert trt.run_python(source, tmp_path).split() == ["refused"] * 3 + ["0", "[4.]"]


@on("10.3", "11.4")
def test_exit_is_clean_with_objects_open_work_queued_and_a_daemon_running(trt, tmp_path):
    source = """
        import atexit, ctypes, numpy, threading

        def serve(context):
            context.set_debug_listener(lambda name, buffer: running.set())
            context.set_all_tensors_debug_state(True)
            while context.run({"tensor_0": [0]}):
                running.set()

        atexit.register(lambda: print(context.run({"tensor_0": [1]})["tensor_4"]))
        engine, running = tensorrt.Runtime().deserialize_cuda_engine(plan), threading.Event()
        theirs = engine.create_execution_context()
        threading.Thread(target=serve, args=[theirs], daemon=True).start()
        running.wait()
        context = engine.create_execution_context()
        context.run({"tensor_0": [0]}, stream=cuda.Stream(), output_memory=MemoryType.GPU)
        library = ctypes.CDLL(tensorrt.get_library_path())
        if hasattr(library, "double_trouble"):
            library.double_trouble(b"unload", b"")  # it logs from a static destructor
    """
    assert trt.run_python(source, tmp_path) == "[5.]"


@pytest.mark.parametrize(
    "method",
    ["createInferRuntime", "parse", "buildSerializedNetwork", "setTensorAddress", "enqueueV3"],
)
def test_ctrl_c_within_native_code_is_not_lost_in_a_callback(double, method, ctrl_c):
    double.trouble(method, "interrupt")
    with pytest.raises(KeyboardInterrupt):
        double.context("chain", detailed_layers=True).run({"tensor_0": [0]})


@pytest.mark.parametrize("method", ["buildSerializedNetwork", "enqueueV3"])
def test_what_any_signal_handler_raises_is_not_lost(double, method):
    previous = signal.signal(signal.SIGUSR1, lambda *_: sys.exit(7))
    try:
        double.trouble(method, "signal")
        with pytest.raises(SystemExit, match="7"):
            double.context("nonzero", detailed_layers=True).run({"x": [1, 0, 0, 1]})
    finally:
        signal.signal(signal.SIGUSR1, previous)


def test_ctrl_c_stops_a_listener_at_once(double, ctrl_c):
    def listen(name, buffer):
        signal.raise_signal(signal.SIGINT)
        after.append(name)

    context, after = double.context("chain"), []
    context.set_debug_listener(listen)
    context.set_all_tensors_debug_state(True)
    with pytest.raises(KeyboardInterrupt):
        context.run({"tensor_0": [0]})
    assert after == []


def test_ctrl_c_lets_the_copy_of_a_debug_tensor_finish(double, ctrl_c, monkeypatch):
    def interrupted(stream):
        monkeypatch.setattr(cuda.Stream, "synchronize", synchronize)
        signal.raise_signal(signal.SIGINT)
        synchronize(stream)

    context, seen, synchronize = double.context("chain"), {}, cuda.Stream.synchronize
    context.set_debug_listener(seen.__setitem__)
    context.set_all_tensors_debug_state(True)
    monkeypatch.setattr(cuda.Stream, "synchronize", interrupted)
    with pytest.raises(KeyboardInterrupt):
        context.run({"tensor_0": [0]})
    assert seen["tensor_1"].to_numpy().tolist() == [1]
