import queue
import threading

import numpy as np
import pytest

from devmem import AccessError, Buffer, DataType, ort
from tests.ort import models


@pytest.mark.parametrize("make", [np.asarray, Buffer.from_array])
def test_a_call_reads_the_inputs_as_they_are_now(double, make):
    x, y = make(np.zeros((1, 4), "f4")), make(np.zeros((1, 4), "f4"))
    call = double.prepare({"x": x}, {"y": y})
    for value in range(3):
        np.asarray(x)[:] = value
        call()
        assert np.asarray(y).tolist() == [[value * 2] * 4]


def test_an_output_that_is_an_input_or_a_constant_is_written_each_time(load):
    x, echo, constant = (np.zeros(2, "f4") for _ in range(3))
    calls = [
        load(models.ECHO).prepare({"x": x}, {"x": echo}),
        load(models.CONSTANT).prepare({"x": x}, {"c": constant}),
    ]
    for value in range(3):
        x[:] = constant[:] = value
        for call in calls:
            call()
        assert (echo.tolist(), constant.tolist()) == ([value] * 2, [5, 6])


def test_a_call_works_again_after_a_failure(load):
    x, i, y = np.float32([1, 2, 3]), np.int64([0]), np.zeros(1, "f4")
    call = load(models.GATHER).prepare({"x": x, "i": i}, {"y": y})
    for index in range(3):
        i[0] = 9
        with pytest.raises(ort.InvalidArgument):
            call()
        i[0] = index
        call()
        assert y == x[index]


@pytest.mark.parametrize("x", [np.zeros((2, 4), "f4", order="F"), [[0.0] * 4] * 2])
def test_an_input_that_would_need_a_copy_is_refused(double, x):
    with pytest.raises(AccessError, match="input 'x'"):
        double.prepare({"x": x}, {"y": np.zeros((2, 4), "f4")})


def test_strings_and_calls_with_no_output_are_refused(load, double):
    x, y = Buffer.from_strings(["a"]), Buffer.from_strings(["b"])
    with pytest.raises(AccessError, match="strings"):
        load(models.identity(DataType.BYTES)).prepare({"x": x}, {"y": y})
    with pytest.raises(ValueError, match="at least one output"):
        double.prepare({"x": np.zeros((1, 4), "f4")}, {})


def test_overlapping_calls_raise(load):
    call = load(models.ENDLESS).prepare({"x": np.ones(1, "f4")}, {"y": np.ones(1, "f4")})
    options, errors = ort.RunOptions(), queue.Queue()
    options.log_severity_level = 4

    def work():
        try:
            call(options)
        except ort.Fail as error:
            errors.put(str(error))

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    refused = [errors.get() for _ in range(3)]
    options.terminate = True
    for thread in threads:
        thread.join()
    assert all("running already" in message for message in refused)
    assert "terminate" in errors.get()
