import sys

import pytest

from tests.support import run_python

pytestmark = pytest.mark.uses("POSIX signals")


@pytest.mark.parametrize(
    "use",
    ["with meter._lock: meter.subtract(0)", "meter.add(1)", "meter.add_without_waiting(1, 2**60)"],
)
@pytest.mark.skipif(sys.version_info < (3, 11), reason="signals may come just before a release")
def test_interrupts_never_leave_a_lock_held(use):
    source = f"""
        import signal
        from devmem.mr._meter import Meter

        def use(meter):
            {use}

        signal.signal(signal.SIGALRM, signal.default_int_handler)
        meters = [Meter() for _ in range(200)]
        for meter in meters:
            try:
                signal.setitimer(signal.ITIMER_REAL, 1e-4)
                while True:
                    use(meter)
            except KeyboardInterrupt:
                pass
        print(sum(it._lock._is_owned() for it in meters))
    """
    assert run_python(source) == "0"
