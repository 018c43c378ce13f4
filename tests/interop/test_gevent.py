from tests.support import run_python


def test_a_timeout_stops_a_run_and_exit_is_quiet_once_gevent_has_patched_threads():
    source = """
        from gevent import monkey
        monkey.patch_all()
        import gevent, tiny_models
        from devmem import ort
        from tests.ort import models

        options = ort.SessionOptions()
        options.log_severity_level = 4
        endless = ort.InferenceSession(tiny_models.build(models.ENDLESS), options)
        double = ort.InferenceSession(tiny_models.double())

        def work():
            try:
                endless.run(None, {"x": [1]}, timeout=0.05)
            except ort.Timeout:
                return double.run(None, {"x": [[1, 2, 3, 4]]}, timeout=60)[0].sum()

        print(work(), gevent.spawn(work).get())
    """
    assert run_python(source, timeout=60) == "20.0 20.0"


def test_callbacks_wake_greenlets_once_gevent_has_patched_threads():
    source = """
        from gevent import monkey
        monkey.patch_all()
        import queue, gevent, tiny_models
        from devmem import ort

        double = ort.InferenceSession(tiny_models.double())

        def work(value):
            results = queue.Queue()
            double.run_async(None, {"x": [[value] * 4]}, lambda *it: results.put(it[0]), None)
            return results.get()[0].sum()

        print(sum(it.get() for it in [gevent.spawn(work, it) for it in range(200)]))
    """
    assert run_python(source, timeout=60) == "159200.0"


def test_an_interrupt_in_a_release_reaches_any_greenlet_and_leaves_no_lock_held():
    source = """
        from gevent import monkey
        monkey.patch_all()
        import random, signal, gevent, tiny_models
        from devmem import Buffer, MemoryType, ort

        def release():
            send = lambda _: signal.raise_signal(signal.SIGALRM)
            try:
                Buffer.from_address(256, 1, "uint8", MemoryType.CPU, release=send).close()
            except KeyboardInterrupt:
                return "raised"

        signal.signal(signal.SIGALRM, signal.default_int_handler)
        load = lambda: ort.InferenceSession(tiny_models.double()).get_providers()[0]
        load(), random.seed(0)
        for _ in range(2000):
            try:
                signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-5, 1e-4))
                while True:
                    ort.RunOptions().terminate = True
            except KeyboardInterrupt:
                pass
        print(gevent.spawn(release).get(), gevent.spawn(load).get())
    """
    assert run_python(source, timeout=60) == "raised CPUExecutionProvider"
