import numpy as np
import pytest
import torch

from devmem import AccessError, Buffer, DataType


@pytest.mark.parametrize(
    "dtype", [torch.bool, torch.int64, torch.bfloat16, torch.float8_e5m2, torch.complex64], ids=str
)
@pytest.mark.parametrize("shape", [(), (0, 2), (2, 3)])
def test_host_tensors_are_shared_in_both_directions(dtype, shape):
    tensor = torch.ones(shape).to(dtype)
    buffer = Buffer.wrap(tensor)
    back = torch.from_dlpack(buffer)
    assert (buffer.dtype, buffer.to_numpy().tolist()) == (DataType.of(dtype), tensor.tolist())
    assert (back.dtype, back.shape) == (dtype, shape)
    assert back.data_ptr() == tensor.data_ptr() or not tensor.numel()


def test_a_wrapped_tensor_cannot_take_its_memory_away():
    tensor = torch.ones(1000)
    buffer = Buffer.wrap(tensor)
    with pytest.raises(RuntimeError, match="not resizable"):
        tensor.resize_(10**6)
    tensor.set_(torch.zeros(5))
    assert buffer.to_numpy().tolist() == [1] * 1000


def test_lazy_negation_and_strides_are_resolved_by_a_copy_or_refused():
    for tensor in (torch.tensor(2 + 3j).conj().imag, torch.arange(6).reshape(2, 3).T):
        assert Buffer.from_array(tensor).to_numpy().tolist() == tensor.tolist()
        with pytest.raises(AccessError):
            Buffer.wrap(tensor)


def test_a_tensor_that_torch_will_not_export_says_why():
    with pytest.raises(AccessError, match="detach"):
        Buffer.wrap(torch.ones(1, requires_grad=True))


def test_torch_can_be_given_a_copy_of_read_only_memory():
    data = np.arange(4, dtype=np.uint8).tobytes()
    torch.from_dlpack(Buffer.wrap(data), copy=True).zero_()
    assert list(data) == [0, 1, 2, 3]
