"""The less common names of NVIDIA's package, each by its effect on the real library."""

import ctypes
import dataclasses
import json
import pickle
import time
import weakref

import numpy as np
import pytest

import triton_models
from devmem import AccessError, Buffer, DataTypeError, RangeError, mr, triton
from devmem.triton import DataType, DLDeviceType, MemoryBuffer, MemoryType, Tensor
from tests.triton.support import serve

X = np.float32([1, 2, 3])


def test_a_constructed_tensor_shares_its_memory_and_is_served(server):
    x = X.copy()
    memory = MemoryBuffer.from_dlpack(x)
    assert (memory.data_ptr, memory.size, memory.owner is x) == (x.ctypes.data, 12, True)
    tensor = Tensor(data_type=DataType.FP32, shape=[3], memory_buffer=memory)
    x[0] = 5
    assert server.model("plain").run({"x": tensor})["y"].to_numpy().tolist() == [10, 4, 6]


def test_a_bare_address_is_served_and_its_owner_kept(server):
    owner = (ctypes.c_float * 2)(7, 8)
    memory = MemoryBuffer(ctypes.addressof(owner), MemoryType.CPU, 0, 8, owner)
    tensor, kept = Tensor(DataType.FP32, (2,), memory), weakref.ref(owner)
    del owner, memory
    assert kept() is not None
    assert server.model("plain").run({"x": tensor})["y"].to_numpy().tolist() == [14, 16]


def test_an_outputs_memory_buffer_keeps_its_bytes_for_another_request(server):
    tracking = mr.TrackingResource(mr.HostResource())
    with server.model("same").run({"x": X}, output_memory_type=tracking)["y"] as y:
        memory = y.memory_buffer
    assert (tracking.current_bytes, memory.memory_type, memory.memory_type_id) == (
        12,
        MemoryType.CPU,
        0,
    )
    tail = dataclasses.replace(memory, data_ptr=memory.data_ptr + 4, size=8)
    again = server.model("same").run({"x": Tensor(DataType.FP32, [2], tail)})["y"]
    assert again.to_numpy().tolist() == [2, 3]


def test_framed_bytes_become_strings_by_the_constructor_or_by_assignment(server):
    framed = np.frombuffer(bytearray(b"\1\0\0\0a\2\0\0\0bc"), np.uint8)
    assigned = Tensor.from_dlpack(framed)
    assigned.data_type = DataType.BYTES
    assigned.shape = [2]
    for tensor in (assigned, Tensor(DataType.BYTES, [2], MemoryBuffer.from_dlpack(framed))):
        y = server.model("strings").run({"x": tensor})["y"]
        assert y.to_string_array().tolist() == ["bc", "a"]
    y.data_type = DataType.UINT8
    y.shape = [y.size]
    assert np.from_dlpack(y).tobytes() == b"\2\0\0\0bc\1\0\0\0a"


def test_a_tensor_can_be_pointed_at_other_memory(server):
    tensor = Tensor.from_array(X)
    tensor.memory_buffer = MemoryBuffer.from_dlpack(X * 10)
    assert server.model("same").run({"x": tensor})["y"].to_numpy().tolist() == [10, 20, 30]


def tensor_over_x(dtype=DataType.FP32, shape=(3,), offset=0, **changes):
    memory = dataclasses.replace(MemoryBuffer.from_dlpack(X), **changes)
    memory.data_ptr += offset
    return Tensor(dtype, shape, memory)


@pytest.mark.parametrize(
    ("attempt", "also"),
    [
        (lambda: tensor_over_x(shape=[4]), RangeError),
        (lambda: tensor_over_x(shape=[4], size=16), RangeError),
        (lambda: tensor_over_x(offset=4), RangeError),
        (lambda: tensor_over_x(offset=-4), RangeError),
        (lambda: tensor_over_x(shape=[2], offset=1, size=8), RangeError),
        (lambda: Tensor(DataType.FP32, [3], X), DataTypeError),
        (lambda: MemoryBuffer.from_dlpack([1]), DataTypeError),
        (lambda: MemoryBuffer.from_dlpack(X[::2]), AccessError),
        (lambda: Tensor.from_dlpack([1]), DataTypeError),
        (lambda: Tensor.from_bytes_array(X), DataTypeError),
        (lambda: Tensor.from_array(X).to_device((DLDeviceType.kDLMetal, 0)), RangeError),
    ],
)
def test_a_refusal_is_of_the_official_class_and_of_devmems(attempt, also):
    with pytest.raises(triton.InvalidArgumentError) as caught:
        attempt()
    assert isinstance(caught.value, also)
    del caught


def test_a_tensor_over_read_only_memory_is_read_only():
    memory = MemoryBuffer.from_dlpack(Buffer.wrap(b"four"))
    assert Tensor(DataType.UINT8, [4], memory).readonly
    with pytest.raises(TypeError, match="pickle its Tensor"):
        pickle.dumps(memory)


def test_a_dlpack_device_places_outputs_and_tensors(server):
    host = DLDeviceType.kDLCPU, 0
    (response,) = server.model("same").infer(inputs={"x": X}, output_memory_type=host)
    y = response.outputs["y"]
    assert (y.__dlpack_device__(), y.to_device(host).data_ptr) == (host, y.data_ptr)
    assert response.classification_label is None


def test_a_gpu_that_cannot_be_had_is_refused_with_the_official_classes(server):
    far = DLDeviceType.kDLCUDA, 99
    with pytest.raises((triton.UnsupportedError, RangeError)):  # the second, if there are GPUs
        Tensor.from_array(X).to_device(far)
    with pytest.raises(triton.InvalidArgumentError, match="output_memory_type"):
        server.model("same").infer(inputs={"x": X}, output_memory_type=far)


def test_a_models_name_and_version_can_be_assigned(server):
    model = server.model("same")
    (first,) = model.infer(inputs={"x": X})
    model.name = "plain"
    (second,) = model.infer(inputs={"x": X})
    assert (first.model.name, second.model.name, len(second.outputs)) == ("same", "plain", 2)
    model.version = 7
    assert not model.ready()


def test_a_metrics_value_is_a_number_and_a_method():
    metric = triton.Metric(triton.MetricFamily(triton.MetricKind.GAUGE, "depth", "How deep"))
    metric.set_value(2)
    read = metric.value
    metric.increment(1)
    assert (read, read(), metric.value + 1, metric.kind) == (2, 3, 4, triton.MetricKind.GAUGE)


def test_the_log_goes_to_the_callback_alone_until_the_stop(repository):
    source = """
        import json, logging
        failures, records = [], []
        logging.getLogger("devmem.triton").addFilter(failures.append)

        def note(*record):
            records.append(record)
            if len(records) == 1:
                raise ValueError("this must not end the log")

        with triton.Server(options, log_info=True, log_callback=note) as server:
            server.model("same").run({"x": [1]})
        print(json.dumps([len(failures), records]))
    """
    model = triton_models.write(repository, "same") / "same" / "1" / "model.py"
    warning = r"""pb.Logger.log_warn('"é"\n2'); return respond(y"""
    model.write_text(model.read_text().replace("return respond(y", warning))
    began = time.time()
    failures, records = json.loads(serve(source, repository))
    ((level, _, line, microseconds, message),) = [it for it in records if it[1] == "model.py"]
    assert (failures, level, message) == (1, triton.LogLevel.WARN, '"é"\n2')
    assert "log_warn" in model.read_text().splitlines()[line - 1]
    assert began - 60 < microseconds / 1e6 < time.time() + 60
    assert any("successfully unloaded 'same'" in it[4] for it in records)


def test_a_log_callback_must_be_callable(tmp_path):
    with pytest.raises(triton.InvalidArgumentError, match="callable"):
        triton.Server(model_repository=tmp_path, log_callback="log.txt").start()
