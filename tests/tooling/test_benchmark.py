import pytest

import benchmark
from benchmarks import Case, inference


def test_every_case_agrees_with_its_peer_and_is_reported():
    for case in inference.cases():
        assert benchmark.measure(case, rounds=2).startswith(f"| {case.work} |")


def test_a_wrong_result_is_never_timed():
    with pytest.raises(AssertionError):
        benchmark.measure(Case("work", "peer", lambda: 1, lambda: 2), rounds=2)
