import pytest

import benchmark
from benchmarks import generation, smollm2, vad


@pytest.mark.parametrize("suite", [smollm2, vad])
def test_each_way_to_run_a_real_model_agrees_with_the_official_package(suite):
    for case in suite.cases():
        assert benchmark.measure(case, rounds=2).startswith(f"| {case.work} |")


@pytest.mark.timeout(900)
def test_long_contexts_and_beams_choose_the_official_packages_tokens():
    for case in generation.cases():  # once each, since a sample takes seconds
        ours, peer = case.ours(), case.peer()
        assert ours[1] == peer[1] if case.unit else ours == peer
