"""How tools/gpu.py runs parts, with small ones made here. rehearsal.py runs the real ones."""

import os
import select

import pytest

import gpu
import gpu_checks
from tests.cuda import targets as cuda_targets
from tests.support import run_python
from tests.tensorrt import targets


def part(command, check="pass"):
    return gpu.Part(["-c", check], ["-c", command])


PARTS = {
    "crash": part("import os; os.kill(os.getpid(), 9)"),
    "wrong": part("raise SystemExit('a | b')"),
    "three": part("print('internal error'); raise SystemExit(3)"),
    "broken": part("print('ran')", check="raise SystemExit('no driver')"),
    "absent": part("print('ran')", check="print('no library'); raise SystemExit(3)"),
    "refused": part("print('ran')", check="print('not this GPU'); raise SystemExit(4)"),
    "good": part("print('== 2 passed ==')", check="print('a GPU')"),
}


def test_each_part_runs_and_reports_whatever_became_of_the_others(tmp_path):
    gpu.run_parts(PARTS, tmp_path / "new", 60)
    lines = (tmp_path / "new" / "summary.md").read_text().splitlines()[2:]
    rows = [line.strip("| ").split(" | ") for line in lines]
    assert [(name, status, remark) for name, status, _, remark in rows] == [
        ("crash", "failed", "Crashed: Killed"),
        ("wrong", "failed", "a / b"),
        ("three", "failed", "internal error"),
        ("broken", "failed", "no driver"),
        ("absent", "absent", "no library"),
        ("refused", "refused", "not this GPU"),
        ("good", "passed", "2 passed"),
    ]
    assert (tmp_path / "new" / "good.log").read_text() == "a GPU\n== 2 passed ==\n"


def test_a_part_that_is_deaf_to_ctrl_c_is_ended_at_its_limit(tmp_path):
    deaf = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); signal.pause()"
    results = gpu.run_parts({"check": part("pass", deaf), "next": part(deaf)}, tmp_path, 0.3)
    assert [it.status for it in results.values()] == ["timed out"] * 2


def test_no_child_outlives_its_part(tmp_path):
    os.mkfifo(fifo := tmp_path / "fifo")
    with open(os.open(fifo, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        source = f"import os, signal; held = open({str(fifo)!r}, 'w'); os.fork() or signal.pause()"
        assert gpu.run_parts({"forks": part(source)}, tmp_path, 60)["forks"].status == "passed"
        assert select.select([reader], [], [], 60)[0], "the child still holds the other end"


@pytest.mark.parametrize(
    ("known", "named", "code"),
    [
        ("absent refused good", "", 0),
        ("absent good", "good absent", 1),
        ("wrong good", "", 1),
        ("wrong good", "good", 0),
    ],
)
def test_only_a_part_that_is_named_has_to_be_there(known, named, code, tmp_path, monkeypatch):
    monkeypatch.setattr(gpu, "parts", lambda *_: {it: PARTS[it] for it in known.split()})
    monkeypatch.setenv("OUT", str(tmp_path))
    assert gpu.main(named.split()) == code
    assert {it.stem for it in tmp_path.glob("*.log")} == set((named or known).split())


def test_the_flags_reach_pytest_and_an_unknown_part_runs_nothing(monkeypatch, capsys):
    runs = []
    monkeypatch.setattr(gpu, "run_parts", lambda chosen, *_: runs.append(chosen["cuda"]) or {})
    gpu.main(["cuda"])
    gpu.main(["--managed", "cuda", "--", "-k", "tensorrt"])
    with pytest.raises(SystemExit, match="2"):
        gpu.main(["cuda", "cudda"])
    assert "no part 'cudda': choose from doctor, cuda" in capsys.readouterr().err
    assert ["not managed" in it.command for it in runs] == [True, False]
    assert runs[1].command[-2:] == ["-k", "tensorrt"]


def test_a_module_that_lacks_a_dependency_is_broken_and_not_absent(tmp_path, monkeypatch):
    (tmp_path / "half_installed.py").write_text("import no_such_module")
    monkeypatch.syspath_prepend(tmp_path)
    assert gpu.NOT_RUN[gpu_checks.main(["json", "no_such_module.core"])] == "absent"
    with pytest.raises(ModuleNotFoundError):
        gpu_checks.main(["half_installed"])


@pytest.mark.uses("C compiler")
@pytest.mark.parametrize(
    ("release", "capability", "builds", "expected"),
    [
        ("1.7", (9, 0), True, "0"),
        ("1.7", (9, 0), False, "refused"),
        ("1.7", (12, 1), False, "failed"),
        ("11.4", (9, 0), False, "failed"),
    ],
)
def test_only_rtx_may_refuse_a_gpu_and_only_one_that_it_does_not_list(
    release, capability, builds, expected, tmp_path
):
    source = f"""
        import ctypes, gpu, gpu_checks
        from devmem import TensorRTError, cuda, tensorrt
        cuda.Device.compute_capability = {capability}
        if not {builds}:
            double = ctypes.CDLL(tensorrt.get_library_path())
            double.double_trouble(b"buildSerializedNetwork", b"fail silently")
        try:
            code = gpu_checks.main(["tensorrt"])
            print(gpu.NOT_RUN.get(code, code))
        except TensorRTError:
            print("failed")
    """
    env = {
        "DEVMEM_CUDART": str(cuda_targets.build_double(targets.CUDA)),
        "DEVMEM_TENSORRT": str(targets.install_double(tmp_path, release)),
    }
    assert run_python(source, env=env).splitlines()[-1] == expected
