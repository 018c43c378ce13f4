from itertools import islice

import numpy as np
import pytest

import benchmark
from benchmarks import (
    Case,
    buffers,
    growth,
    inference,
    operators,
    publish,
    sizes,
    standin,
    startup,
    steps,
    values,
)

ON_THE_PAGE = publish.rows(publish.PAGE.read_text("utf-8"))


@pytest.mark.parametrize(
    "suite", [inference, values, standin, sizes, steps, buffers, startup, growth]
)
def test_each_quick_case_agrees_with_its_peer_and_is_reported(suite):
    for case in suite.cases():
        assert (case.work, case.peer_name) in ON_THE_PAGE
        if not any(slow in case.work for slow in ("MiB", "pool", "00,000", "memory", "numpy")):
            assert benchmark.measure(case, rounds=2).startswith(f"| {case.work} |")


def test_python_operators_agree_with_pyop():
    for case in islice(operators.cases(), 3):  # the others need MiniLM, and 2 GiB
        assert "| PyOp |" in benchmark.measure(case, rounds=2)


@pytest.mark.parametrize("unit", [None, "ms"])
def test_a_wrong_result_is_never_timed(unit):
    with pytest.raises(AssertionError):
        benchmark.measure(Case("work", "peer", lambda: (1, 1), lambda: (1, 2), unit=unit), rounds=2)


def test_a_row_gives_the_ratio_its_quartiles_and_both_costs():
    case = Case("work", "peer", lambda: (3, None), lambda: (2, None), unit="ms")
    assert "| **1.50** | 1.50 to 1.50 | 3.00 ms | 2.00 ms |" in benchmark.measure(case, rounds=2)


@pytest.mark.parametrize(("ours", "is_timed"), [(1.009, True), (1.011, False), (np.nan, False)])
def test_a_case_beyond_its_tolerance_is_reported_in_place_of_its_row(ours, is_timed, capsys):
    sides = lambda: (1, np.full(3, ours)), lambda: (1, np.ones(3))
    row = benchmark.report(Case("work", "peer", *sides, unit="ms", tolerance=0.01), 2)
    assert bool(row) == is_timed
    assert capsys.readouterr().out.startswith("| work |" if is_timed else "Failed: work: ")
