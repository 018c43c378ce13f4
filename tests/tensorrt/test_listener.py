import gc
import weakref

import pytest

from devmem import Buffer, DataType, DataTypeError, MemoryType, TensorRTError, cuda
from tests.tensorrt import models
from tests.tensorrt.support import bind_chain, rows
from tests.tensorrt.targets import on

ZERO = {"tensor_0": [0]}


@pytest.fixture(autouse=True)
def may_not_listen(request, trt):
    if trt.is_rtx and not trt.is_double:
        request.applymarker(pytest.mark.xfail(reason="TensorRT-RTX may not call listeners"))


def listening(trt, listener, **options):
    context = trt.context("chain")
    context.set_debug_listener(listener, **options)
    context.set_all_tensors_debug_state(True)
    return context


@pytest.mark.parametrize("memory", [MemoryType.CPU, MemoryType.PINNED, MemoryType.GPU], ids=repr)
def test_four_layers_turn_0_into_4_and_the_listener_keeps_all_four_tensors(trt, memory):
    seen = {}
    with listening(trt, seen.__setitem__, memory=memory) as context:
        _, y = bind_chain(context)
        context.enqueue_v3(cuda.Stream())
        context.set_debug_listener(None)
        context.run({"tensor_0": [100]})
    assert y.to_numpy().tolist() == [4]
    values = {name: it.to_numpy().tolist() for name, it in seen.items()}
    assert values == {"tensor_1": [1], "tensor_2": [2], "tensor_3": [3], "tensor_4": [4]}
    kinds = {(type(it), it.dtype, it.memory_type) for it in seen.values()}
    assert kinds == {(Buffer, DataType.FLOAT32, memory)}


@pytest.mark.parametrize("count", [0, 3])
def test_a_tensor_has_the_shape_of_this_run(double, count):
    context, seen = double.context("pair", debug_tensors="total"), {}
    context.set_debug_listener(seen.__setitem__)
    context.set_tensor_debug_state("total", True)
    context.run({"a": rows(count), "b": rows(count)})
    assert seen["total"].shape == (count, 4)
    assert (seen["total"].to_numpy() == 2 * rows(count)).all()


def test_a_host_tensor_is_copied_too(double):
    context, seen = double.context("measure", debug_tensors=["length"]), {}
    context.set_debug_listener(seen.__setitem__)
    context.set_all_tensors_debug_state(True)
    context.run({"x": rows(1)[0]})
    assert seen["length"].to_numpy().tolist() == [4]


def test_debug_states_choose_what_is_seen(trt):
    engine, seen = trt.engine("chain"), {}
    assert [engine.is_debug_tensor(it) for it in ("tensor_0", "tensor_1")] == [False, True]
    context = engine.create_execution_context()
    context.set_debug_listener(seen.__setitem__)
    context.set_all_tensors_debug_state(False)
    context.set_tensor_debug_state("tensor_2", True)
    assert [context.get_debug_state(it) for it in models.CHAIN_TENSORS] == [0, 1, 0, 0]
    context.run(ZERO)
    assert list(seen) == ["tensor_2"]
    with pytest.raises(TensorRTError, match="'tensor_0' is not a debug tensor"):
        context.set_tensor_debug_state("tensor_0", True)
    with pytest.raises(TensorRTError, match="'other' is not a debug tensor"):
        context.get_debug_state("other")


@on("10.11", "10.12", "11.4", "1.7")
def test_unfused_tensors_are_seen_where_the_release_can_show_them(trt):
    if (10, 0) <= trt.release < (10, 12):
        with pytest.raises(TensorRTError, match=r"has no setUnfused.*later release"):
            trt.context("chain").set_unfused_tensors_debug_state(True)
        return
    context, seen = trt.context("chain", debug_tensors=[], debug_unfused_tensors=True), {}
    context.set_debug_listener(seen.__setitem__)
    for state in (False, True):
        context.set_unfused_tensors_debug_state(state)
        context.run(ZERO)
        assert context.get_unfused_tensors_debug_state() == bool(seen) == state


def test_a_listener_can_be_replaced_even_by_itself(trt):
    first, second = [], {}

    def once(name, buffer):
        first.append(name)
        context.set_debug_listener(second.__setitem__)

    context = listening(trt, print)
    context.set_debug_listener(once)
    assert context.get_debug_listener() is once
    context.run(ZERO)
    assert (len(first), sorted([*first, *second])) == (1, models.CHAIN_TENSORS)
    with pytest.raises(DataTypeError, match="a name and a Buffer"):
        context.set_debug_listener("print")


@pytest.mark.parametrize("kind", [ZeroDivisionError, KeyboardInterrupt, SystemExit])
def test_what_a_listener_raises_reaches_the_caller_and_the_context_carries_on(trt, kind):
    names = []

    def fail(name, buffer):
        names.append(name)
        raise kind(name)

    context = listening(trt, fail)
    bind_chain(context)
    with pytest.raises(kind, match="tensor_") as caught:
        context.enqueue_v3(cuda.Stream())
    assert (caught.traceback[-1].name, len(names)) == ("fail", 1)
    del caught
    context.set_debug_listener(None)
    assert context.run(ZERO)["tensor_4"].tolist() == [4]


def test_a_listener_may_run_another_context_and_not_its_own(trt):
    other, results = trt.context("chain"), []
    context = listening(trt, lambda _, it: results.extend(other.run({"tensor_0": it})["tensor_4"]))
    context.run(ZERO)
    assert sorted(results) == [5, 6, 7, 8]
    context.set_debug_listener(lambda *_: context.run(ZERO))
    with pytest.raises(TensorRTError, match="in use"):
        context.run(ZERO)


def test_a_listener_may_close_its_context(trt):
    context = listening(trt, lambda *_: context.close())
    assert (context.run(ZERO)["tensor_4"].tolist(), context.closed) == ([4], True)


def test_a_listener_that_owns_its_context_is_collected(trt):
    class Debugger:
        def __init__(self):
            self.context = listening(trt, self.listen)

        def listen(self, name, buffer):
            self.last = buffer

    debugger = Debugger()
    debugger.context.run(ZERO)
    alive = weakref.ref(debugger)
    del debugger
    gc.collect()
    assert alive() is None
