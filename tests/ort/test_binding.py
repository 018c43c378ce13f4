import queue
import threading
from types import SimpleNamespace

import numpy as np
import pytest

import tiny_models
from devmem import AccessError, DataTypeError, RangeError, ort
from tests.ort import models

X = np.arange(8, dtype=np.float32).reshape(2, 4)


def test_earlier_results_stand_and_the_batch_size_may_change(double):
    binding, results = double.io_binding(), []
    binding.bind_output("y")
    for x in (X.copy(), X[:1].copy()):
        binding.bind_cpu_input("x", x)
        for _ in range(2):
            x += 1
            double.run_with_iobinding(binding)
            results += binding.get_outputs()
    expected = [(X + 1) * 2, (X + 2) * 2, (X[:1] + 1) * 2, (X[:1] + 2) * 2]
    np.testing.assert_equal([it.numpy() for it in results], expected)


@pytest.mark.parametrize("other", [None, {"x": X}, SimpleNamespace(_run=lambda *_: None)])
def test_only_a_binding_is_run(double, other):
    with pytest.raises(DataTypeError, match="expected an IOBinding"):
        double.run_with_iobinding(other)


def test_outputs_are_written_in_place_and_listed_in_the_order_bound(load):
    session, product = load(tiny_models.mix()), np.zeros_like(X)
    binding = session.io_binding()
    binding.bind_input("a", "cpu", 0, np.float32, X.shape, X.ctypes.data)
    binding.bind_ortvalue_input("b", ort.OrtValue.ortvalue_from_numpy(X + 0))
    binding.bind_cpu_input("c", np.asfortranarray(X))
    binding.bind_output("product", "cpu", 0, 1, product.shape, product.ctypes.data)
    binding.bind_output("total")
    binding.synchronize_inputs()
    session.run_with_iobinding(binding)
    binding.synchronize_outputs()
    copies = binding.copy_outputs_to_cpu()
    np.testing.assert_equal([product, *copies], [2 * X * X, 2 * X * X, 2 * X])
    assert not np.shares_memory(copies[0], product)


def test_mistakes_are_refused_when_they_are_bound_or_else_before_the_run(double, load):
    binding, x = double.io_binding(), X.copy()
    with pytest.raises(DataTypeError, match="input 'x'"):
        binding.bind_cpu_input("x", X.astype("i4"))
    with pytest.raises(RangeError):
        binding.bind_input("x", "cpu", 0, np.float32, X.shape, 0)
    with pytest.raises(ValueError, match="no output 'z'"):
        binding.bind_output("z")
    with pytest.raises(ValueError, match="no outputs"):
        double.run_with_iobinding(binding)
    binding.bind_ortvalue_output("y", x)
    binding.bind_cpu_input("x", x[1:])
    with pytest.raises(AccessError, match="overlaps"):
        double.run_with_iobinding(binding)
    binding.clear_binding_inputs()
    with pytest.raises(ValueError, match="missing"):
        double.run_with_iobinding(binding)
    with pytest.raises(ValueError, match="session that made it"):
        load(tiny_models.double()).run_with_iobinding(binding)
    binding.clear_binding_outputs()
    assert (binding.get_outputs(), x.tolist()) == ([], X.tolist())


def test_a_binding_may_outlive_its_session(double):
    binding = double.io_binding()
    binding.bind_cpu_input("x", X)
    binding.bind_output("y")
    double.run_with_iobinding(binding)
    double.close()
    np.testing.assert_equal(binding.copy_outputs_to_cpu(), [X * 2])


def test_overlapping_runs_raise(load):
    session, options, errors = load(models.ENDLESS), ort.RunOptions(), queue.Queue()
    binding = session.io_binding()
    binding.bind_cpu_input("x", [1])
    binding.bind_output("y")

    def work():
        try:
            session.run_with_iobinding(binding, options)
        except ort.Fail as error:
            errors.put(str(error))

    threads = [threading.Thread(target=work) for _ in range(4)]
    [thread.start() for thread in threads]
    refused = [errors.get() for _ in range(3)]
    options.terminate = True
    [thread.join() for thread in threads]
    assert all("running already" in message for message in refused)


def test_a_value_may_be_bound_as_both_an_input_and_an_output(double):
    binding, state = double.io_binding(), ort.OrtValue(X.copy())
    binding.bind_ortvalue_input("x", state)
    binding.bind_ortvalue_output("y", state)
    for _ in range(3):
        double.run_with_iobinding(binding)
    np.testing.assert_equal(state.numpy(), X * 8)
