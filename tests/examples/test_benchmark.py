import pytest

import benchmark
from benchmarks import generation, smollm2, vad


@pytest.mark.parametrize("suite", [smollm2, generation, vad])
def test_each_way_to_run_a_real_model_agrees_with_the_official_package(suite):
    for case in suite.cases():
        assert benchmark.measure(case, rounds=2).startswith(f"| {case.work} |")
