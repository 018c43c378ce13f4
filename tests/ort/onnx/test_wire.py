"""The one protobuf reader and writer, held to protobuf's own."""

import io

import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tiny_models
from devmem import DataType, OrtError, ort
from devmem.ort._onnx import one_node, wire
from tests.support import python_calls

numbers = st.integers(1, 2**29 - 1)
contents = st.binary(max_size=9) | st.integers(4060, 4100).map(lambda it: b"\x80" * it)


@given(st.lists(st.tuples(numbers, contents | st.integers(0, 2**64 - 1)), max_size=8))
def test_what_is_written_is_read_back_from_bytes_and_from_a_file(written):
    encoded = [wire.field(*it) for it in written]
    message = b"".join(encoded)
    for data in (message, wire.FileBytes(io.BytesIO(message))):
        found = list(wire.fields(data, 0, len(message)))
        assert [message[begin:stop] for _, _, begin, _, stop in found] == encoded
        assert [it[0] for it in found] == [number for number, _ in written]
    for number, values in wire.parse(message).items():
        assert values == [it for key, it in written if key == number and isinstance(it, bytes)]


@given(st.integers(0, 2**63 - 1), st.text(), st.floats(width=32, allow_nan=False))
def test_it_agrees_with_protobuf(integer, text, real):
    theirs = onnx.AttributeProto(name=text, i=integer)
    ours = wire.field(wire.ATTRIBUTE_NAME, text) + wire.field(wire.ATTRIBUTE_INT, integer)
    assert ours == theirs.SerializeToString()
    theirs.f, theirs.g.name = real, "after a field of fixed size"
    graph = wire.parse(theirs.SerializeToString())[wire.ATTRIBUTE_GRAPH]
    assert graph == [theirs.g.SerializeToString()]


@given(st.binary(max_size=40))
def test_any_bytes_are_read_whole_or_refused(data):
    try:
        found = list(wire.fields(data, 0, len(data)))
    except wire.CutOff as cut:
        needed = cut.needed
        found = None
    except wire.Malformed:
        return
    assert (
        needed > len(data) if found is None else b"".join(data[i[2] : i[4]] for i in found) == data
    )


@pytest.mark.parametrize("data", [b"\0\0", b"\x02\0", b"\x80\0\0", b"\x0b", b"\x08" + b"\xff" * 11])
def test_field_zero_groups_and_endless_numbers_are_refused(data):
    with pytest.raises(wire.Malformed) as caught:
        wire.parse(data)
    assert not isinstance(caught.value, wire.CutOff)


def test_a_large_field_is_passed_over_unread():
    class Counted(io.BytesIO):
        total = 0

        def read(self, count):
            self.total += count
            return super().read(count)

    file = Counted(wire.field(1, bytes(2**22)) * 3)
    data = wire.FileBytes(file)
    assert len(list(wire.fields(data, 0, data.size))) == 3
    assert file.total < 2**14


def test_a_download_that_ends_in_zeros_is_refused(tmp_path):
    (tmp_path / "model.onnx").write_bytes(tiny_models.double() + bytes(2**26))
    with pytest.raises(ort.InvalidProtobuf):
        ort.InferenceSession(tmp_path / "model.onnx")


@pytest.mark.parametrize("filler", [b"\0", b" ", b"\xff"])
@pytest.mark.parametrize("is_cached", [False, True])
def test_a_half_written_model_is_refused_without_a_walk_through_it(filler, is_cached, tmp_path):
    model = onnx.load_from_string(tiny_models.double())
    for index in range(8):
        model.graph.initializer.add(name=f"w{index}", data_type=2, raw_data=bytes([1]) * 2**21)
    whole = model.SerializeToString()
    (tmp_path / "model.onnx").write_bytes(whole[: len(whole) // 2].ljust(len(whole), filler))

    def load():
        with pytest.raises(OrtError):
            ort.InferenceSession(tmp_path / "model.onnx", cache=is_cached and tmp_path)

    assert python_calls(load) < 10**6  # and read as fields, the second half has 4 million


def test_a_model_of_one_node_is_what_onnx_would_write():
    kind = one_node.tensor(DataType.FLOAT32, 2, 300)
    model = onnx.load_from_string(one_node.model("Concat", kind, operands=2, axis=1))
    onnx.checker.check_model(model)
    assert model.graph.input[0] == onnx.helper.make_tensor_value_info("x", 1, [2, 300])
    (node,) = model.graph.node
    assert (node.op_type, list(node.input), list(node.output)) == ("Concat", ["x", "x"], ["y"])
    assert list(node.attribute) == [onnx.helper.make_attribute("axis", 1)]
