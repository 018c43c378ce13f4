"""What concerns the whole process, so most of it is tested in a new one."""

import pytest

from devmem import DataTypeError, RangeError, ort
from tests.support import run_python

START = """
    import importlib, os, sys, numpy as np, tiny_models
    rt = importlib.import_module(sys.argv[1])
    X = np.ones((1, 4), np.float32)

    def session(model=tiny_models.double(), config={}, **settings):
        options = rt.SessionOptions()
        for name, value in settings.items():
            setattr(options, name, value)
        for key, value in config.items():
            options.add_session_config_entry(key, value)
        return rt.InferenceSession(model, options)

    def threads():
        return len(os.listdir("/proc/self/task"))
"""


@pytest.mark.uses("POSIX files")
def test_sessions_share_the_global_pools(rt):
    source = """
    rt.get_available_providers(), rt.get_device(), rt.disable_telemetry_events()
    before = threads()
    rt.set_global_thread_pool_sizes(4, 1)
    held = [session(use_per_session_threads=False) for _ in range(3)]
    print(threads() - before, held[0].run(None, {"x": X})[0].sum())
    """
    assert run_python(START + source, rt.__name__).split() == ["3", "8.0"]


@pytest.mark.uses("POSIX files", "fork")
def test_the_global_pools_are_the_default_and_a_forked_child_does_without_them():
    source = """
    import warnings
    warnings.simplefilter("ignore", DeprecationWarning)
    rt.set_default_logger_severity(3)
    rt.set_global_thread_pool_sizes(3, 1)
    before, large = threads(), np.ones((200_000, 4), np.float32)
    shared = session()
    print(threads() - before, flush=True)
    own = session(use_per_session_threads=True, intra_op_num_threads=2)
    print(threads() - before, flush=True)
    if not os.fork():
        print(shared.run(None, {"x": large})[0].min(), session().run(None, {"x": large})[0].min())
        sys.exit()
    print(os.wait()[1])
    """
    assert run_python(START + source, "devmem.ort").split() == ["0", "1", "2.0", "2.0", "0"]


def test_global_pools_that_come_too_late_or_never_are_an_error(double, load):
    with pytest.raises(ort.Fail, match="started already"):
        ort.set_global_thread_pool_sizes(2, 2)
    options = ort.SessionOptions()
    options.use_per_session_threads = False
    with pytest.raises(ort.Fail, match="set_global_thread_pool_sizes"):
        load("g (float x) => (float y) { y = Neg(x) }", options)


@pytest.mark.parametrize(
    "register",
    [
        "rt.create_and_register_allocator(info, rt.OrtArenaCfg(2**21, 1, -1, -1))",
        "rt.create_and_register_allocator_v2('CPUExecutionProvider', info, {}, limit)",
    ],
)
@pytest.mark.uses("memory arena")
def test_sessions_that_ask_for_the_shared_arena_keep_to_its_limit(rt, register):
    source = f"""
    arena = rt.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    info = rt.OrtMemoryInfo("Cpu", arena, 0, rt.OrtMemType.DEFAULT)
    limit = rt.OrtArenaCfg(dict(max_mem=2**21, arena_extend_strategy=1))
    {register}
    large = np.ones((2**18, 4), np.float32)
    shared = session(config={{"session.use_env_allocators": "1"}}, log_severity_level=4)
    print(session().run(None, dict(x=large))[0].min(), shared.run(None, dict(x=X))[0].min())
    try:
        shared.run(None, dict(x=large))
    except Exception as error:
        print("Available memory" in str(error))
    """
    assert run_python(START + source, rt.__name__).split() == ["2.0", "2.0", "True"]


def test_an_arenas_settings_are_checked():
    settings = ort.OrtArenaCfg({"initial_chunk_size_bytes": 5})
    assert (settings.max_mem, settings.initial_chunk_size_bytes) == (0, 5)
    with pytest.raises(ort.InvalidArgument, match="no setting 'max'"):
        ort.OrtArenaCfg({"max": 1})
    with pytest.raises(RangeError):
        settings.initial_chunk_size_bytes = 2**31
    with pytest.raises(DataTypeError):
        ort.OrtArenaCfg(1, 2)


def test_a_callback_takes_the_logs_until_it_is_removed(rt):
    source = """
    unused = tiny_models.build("g (float x) => (float y) <float w = {1}> { y = Neg(x) }")
    seen = []
    rt.set_default_logger_callback(lambda *message: seen.append(message), 1)
    session(unused, logid="mine")
    print(*next((it[0], it[1], len(it)) for it in seen if "Removing initializer 'w'" in it[4]))
    print(min(it[0] for it in seen), "mine" in [it[2] for it in seen])
    rt.set_default_logger_callback(None)
    rt.set_default_logger_severity(4)
    seen.clear()
    session(unused)
    print(seen)
    """
    lines = run_python(START + source, rt.__name__).splitlines()
    assert lines == ["2 onnxruntime 5", "1 True", "[]"]


def test_this_build_has_no_collective_operators(rt):
    assert rt.has_collective_ops() is False


def test_debug_info_names_the_library(capsys):
    ort.print_debug_info()
    printed = capsys.readouterr().out
    assert all(it in printed for it in (ort.__version__, ort.get_library_path(), "CPUExecution"))


@pytest.mark.uses("glibc", "sh")
@pytest.mark.since(23)
@pytest.mark.parametrize(("version", "threads_left"), [(21, "1"), (22, "1"), (23, "3")])
def test_on_macos_two_releases_have_their_environment_released_before_their_statics(
    version, threads_left
):
    """Linux stands in. The environment's threads show whether it is still there, late in `exit`."""
    source = f"""
        import ctypes, os, sys
        import tiny_models
        from devmem import ort
        from devmem.ort._native.api import get_library

        api, libc = get_library(), ctypes.CDLL(None)
        libc.strdup.restype = ctypes.c_void_p
        count = ctypes.c_void_p(libc.strdup(b"ls /proc/%d/task | wc -l" % os.getpid()))
        libc["__cxa_atexit"](libc.system, count, None)

        real = sys.platform, api.version
        sys.platform, api.version = "darwin", {version}
        ort.set_global_thread_pool_sizes(3, 1)
        sys.platform, api.version = real
        left_open = ort.InferenceSession(tiny_models.double())
    """
    assert run_python(source) == threads_left
