import os
from pathlib import Path

import pytest

from devmem.cli.doctor import isolation

TIDIES_UP_BUT_STAYS = """
import signal, time

def tidy_up(*_):
    time.sleep(0.2)
    open("tidied", "w").close()

signal.signal(signal.SIGINT, tidy_up)
time.sleep(100)
"""


def probe_that_first_runs(code, timeout):
    Path("sitecustomize.py").write_text(code)
    return isolation.probe("cudart", timeout, {"PYTHONPATH": os.getcwd()})


def test_a_probe_that_dies_before_its_first_report_is_broken():
    facts = probe_that_first_runs("import os; os.write(2, b'farewell'); os._exit(3)", timeout=60)
    assert facts == {"status": "broken", "died": "exited with code 3", "last_words": ["farewell"]}


@pytest.mark.parametrize("group_is_reachable", [True, False])
@pytest.mark.uses("POSIX signals")
def test_a_late_probe_may_tidy_up_and_is_then_ended(group_is_reachable, monkeypatch):
    def refuse(*_):
        raise PermissionError

    if not group_is_reachable:
        monkeypatch.setattr(os, "killpg", refuse)
    assert probe_that_first_runs(TIDIES_UP_BUT_STAYS, timeout=2)["died"] == "gave no answer in 2 s"
    assert Path("tidied").exists()
    assert Path(f"/proc/self/task/{os.getpid()}/children").read_text() == ""
