import numpy as np
import pytest

import tiny_models
from devmem import ClosedError, ort

MIB = 2**20


@pytest.mark.since(23)
def test_a_result_is_in_use_until_it_goes_and_trim_gives_its_memory_back(double):
    results = double.run(None, {"x": np.ones((MIB, 4), np.float32)})
    held = double.get_memory_stats()
    assert 16 * MIB <= held.in_use <= held.peak <= held.reserved
    del results
    in_use, reserved, peak = double.get_memory_stats()
    assert (in_use < MIB, reserved, peak) == (True, held.reserved, held.peak)
    double.trim()
    in_use, reserved, peak = double.get_memory_stats()
    assert (in_use <= reserved < 2 * MIB, peak) == (True, held.peak)


def test_there_are_figures_only_for_an_arena_in_a_library_that_keeps_them(double, load):
    keeps_them = int(ort.get_version_string().split(".")[1]) >= 23
    assert (double.get_memory_stats() is not None) == keeps_them
    options = ort.SessionOptions()
    options.enable_cpu_mem_arena = False
    assert load(tiny_models.double(), options).get_memory_stats() is None


def test_other_memory_and_a_closed_session_are_refused(double):
    with pytest.raises(ort.InvalidArgument, match="do not use"):
        double.get_memory_stats(ort.MemoryInfo(ort.AllocationDevice.CUDA))
    double.close()
    with pytest.raises(ClosedError):
        double.get_memory_stats()
