import asyncio
import gc
import itertools
import json
import queue
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from devmem import Buffer, DataType, DataTypeError, DevmemError, MemoryType, RangeError, mr, triton
from devmem._core.handle import state_of
from devmem._memory import ordering
from devmem.triton._api import LIBRARY
from devmem.triton._responses import outputs, pending
from tests.support import Producer, RecordingResource

X = np.float32([1, 2, 3])
ENDLESS = {"x": [-1]}


def all_finished():
    return pending.wait_for_all(list(pending.PENDING.copy().values()), 30)


def test_data_and_memory_types_agree_with_the_library():
    api = LIBRARY.get()
    for dtype in (it for it in DataType if it.triton_name):
        assert api.DataTypeString(dtype.triton_code).decode() == dtype.triton_name
        assert api.StringToDataType(dtype.triton_name.encode()) == dtype.triton_code
        assert api.DataTypeByteSize(dtype.triton_code) == dtype.itemsize * (
            dtype is not DataType.BYTES
        )
        assert triton.DataType[dtype.triton_name] is dtype
    for memory in (it for it in MemoryType if it.triton_name):
        assert api.MemoryTypeString(memory.triton_code).decode() == memory.triton_name
    assert triton.MemoryType.CPU_PINNED is MemoryType.PINNED


@pytest.mark.parametrize(
    "make",
    [np.asarray, np.ndarray.tolist, Buffer.from_array, Producer, lambda it: it.astype(">f4")],
)
def test_every_kind_of_input(server, make):
    results = server.model("plain").run({"x": make(X)})
    assert {name: it.to_numpy().tolist() for name, it in results.items()} == {
        "y": [2, 4, 6],
        "negative": [-1, -2, -3],
    }


FORMS = [
    np.asarray,
    Buffer.from_array,
    lambda it: triton.Tensor.from_array(np.append(X, it)).view(12),
    lambda it: np.frombuffer(it.tobytes(), it.dtype),
    lambda it: it.repeat(2)[::2],
    lambda it: it.astype(">f4"),
    lambda it: it.astype("i4"),
    lambda it: it.astype("c8"),
    lambda it: it.reshape(1, -1),
]


@given(
    st.sampled_from(["plain", "empty", "raises", "ensemble", "stream", "missing"]),
    st.sampled_from(["x", "x", "x", "z", "x\0", 1]),
    st.lists(st.integers(0, 2), min_size=1, max_size=2),
    st.sampled_from([1, 2000]),
    st.sampled_from(FORMS),
)
def test_run_gives_the_same_with_request_fields_as_without(
    server, model, name, values, scale, form
):
    def outcome(**plain):
        try:
            results = server.model(model).run({name: x}, **plain)
        except DevmemError as error:
            return type(error), str(error).replace("<id_unknown>", "").partition("\n")[0]
        return {key: (it.dtype, it.shape, it.get_owned_slice()) for key, it in results.items()}

    x = form(np.float32(values).repeat(scale))
    assert outcome() == outcome(priority=0)


def test_the_official_spellings(server):
    model = server.models()["plain"]
    (response,) = model.infer(model.create_request(inputs={"x": X}, request_id="mine"))
    y = response.outputs["y"]
    assert (response.final, response.error, response.request_id) == (True, None, "mine")
    assert (y.data_type, y.size, y.memory_type_id) == (triton.DataType.FP32, 12, 0)
    assert y.data_ptr == y.to_host().data_ptr == y.to_device("cpu").data_ptr
    assert (response.model.name, response.model.version, model.version) == ("plain", 1, -1)
    y.shape = [3, 1]
    assert np.from_dlpack(y).tolist() == [[2], [4], [6]]
    for device in ("cpu", (MemoryType.CPU, 0)):
        assert model.run({"x": X}, output_memory_type=device)["y"].memory_type is MemoryType.CPU
    (other,) = server.model("raises").infer(model.create_request(inputs={"x": X}))
    assert other.error is None
    with pytest.raises(triton.InvalidArgumentError):
        y.to_string_array()
    with pytest.raises(KeyError):
        server.models()["plain", 99]
    assert triton.Tensor.from_bytes_array(np.array([[b"a"]])).to_string_array().tolist() == [["a"]]


def test_strings_of_every_kind(server):
    items = [b"", "é".encode(), b"a\0b", b"\xff"]
    y = server.model("strings").run({"x": items})["y"]
    assert y.to_bytes_array().tolist() == items[::-1]


def test_empty_inputs_and_outputs(server):
    assert server.model("empty").run({"x": X})["y"].to_numpy().shape == (0,)
    assert server.model("plain").run({"x": X[:0]})["y"].shape == (0,)


def test_an_ensemble(server):
    assert server.model("ensemble").run({"x": X})["y"].to_numpy().tolist() == [4, 8, 12]


def test_requests_are_batched(server):
    sent = [server.model("batched").infer(inputs={"x": [[it]]}) for it in range(4)]
    results = [{k: v.to_numpy().item() for k, v in next(it).outputs.items()} for it in sent]
    assert results == [{"y": 2 * it, "size": 4} for it in range(4)]


def test_sequences_keep_their_own_state(server):
    model, totals = server.model("sequence"), []
    for flags in (triton.RequestFlag.SEQUENCE_START, 0, triton.RequestFlag.SEQUENCE_END):
        for key, step in ((7, 1), (2**63, 10)):
            y = model.run({"x": [[step]]}, correlation_id=key, flags=flags)["y"]
            totals.append(y.to_numpy().item())
    assert totals == [1, 10, 2, 20, 3, 30]


def test_the_id_parameters_and_timeout_reach_the_model(server):
    parameters = {"text": "é", "whole": -(2**40), "yes": True, "numpy": np.False_}
    fields = {"request_id": "id", "parameters": parameters, "timeout": 5_000_000}
    (seen,) = server.model("echo_request").run({"x": X}, **fields)["y"].to_strings()
    assert json.loads(seen) == ["id", parameters, 5_000_000]
    assert '"numpy": false' in seen


def test_only_the_requested_outputs_come(server):
    assert list(server.model("plain").run({"x": X}, outputs=["negative"])) == ["negative"]


def test_priority_and_timeout_apply_in_a_queue(server):
    model, done = server.model("queued"), queue.SimpleQueue()
    for name in ("busy", "low", "low", "low", "low"):
        model.infer(
            inputs={"x": [[0.5 * (name == "busy")]] * 2}, request_id=name, response_queue=done
        )
    model.infer(inputs={"x": [[0]] * 2}, request_id="high", priority=1, response_queue=done)
    with pytest.raises(triton.UnavailableError, match="timeout"):
        model.run({"x": [[0]] * 2}, timeout=1)
    assert [done.get().request_id for _ in range(6)][-1] == "low"


def test_a_stream_ends_with_a_final_response(server):
    *responses, last = server.model("stream").infer(inputs={"x": [3]})
    assert [it.outputs["y"].to_numpy().item() for it in responses] == [0, 1, 2]
    assert (last.final, last.outputs) == (True, {})
    with pytest.raises(triton.InvalidArgumentError, match="several responses"):
        server.model("stream").run(ENDLESS)


def test_a_model_that_answers_with_an_error(server):
    with pytest.raises(triton.InternalError, match="no good"):
        server.model("raises").run({"x": X})
    (response,) = server.model("raises").infer(inputs={"x": X}, raise_on_error=False)
    assert "no good" in str(response.error)
    with pytest.raises(TypeError, match="raise_on_error"):  # which would lose the error
        server.model("raises").run({"x": X}, raise_on_error=False)


@pytest.mark.parametrize(
    ("name", "fields", "error", "words"),
    [
        ("plain", {"inputs": {"x": X.astype("i4")}}, triton.InvalidArgumentError, "INT32"),
        ("plain", {"inputs": {}}, triton.InvalidArgumentError, "expected 1 inputs"),
        ("plain", {"inputs": {"x": X.astype("c8")}}, DataTypeError, "input 'x'.*complex64"),
        ("plain", {"inputs": {"x": X}, "outputs": ["z"]}, triton.InvalidArgumentError, "'z'"),
        ("plain", {"inputs": {"x": X}, "priority": 2**64}, RangeError, "priority"),
        ("plain", {"inputs": {"x": X}, "parameters": {"a": []}}, DataTypeError, "'a'"),
        ("plain", {"inputs": {"x": X}, "response_queue": []}, triton.InvalidArgumentError, "queue"),
        ("plain", {"output_memory_type": "disk"}, triton.InvalidArgumentError, "'disk'"),
        ("plain", {"output_memory_type": 5}, triton.InvalidArgumentError, "output_memory_type"),
        ("missing", {"inputs": {"x": X}}, triton.TritonError, "missing"),
    ],
)
def test_a_bad_request_is_refused_at_once(server, name, fields, error, words):
    with pytest.raises(error, match=words):
        server.model(name).infer(**fields)


def test_strings_that_run_past_their_end_never_reach_the_backend(server):
    with pytest.raises(RangeError, match="input 'x': string element 0"):
        server.model("strings").run({"x": Buffer.from_array(b"\xff\0\0\0a", dtype="bytes")})


def test_an_input_is_not_copied_and_is_kept_until_triton_is_done(server):
    tracking = mr.TrackingResource(mr.HostResource())
    first = server.model("slow").infer(inputs={"x": [0.3]})
    with Buffer.from_array([0, 1], tracking, dtype="float32") as x:
        second = server.model("slow").infer(inputs={"x": x})
        x.copy_from_slice(4, [7])
    assert tracking.current_bytes == 8
    assert next(second).outputs["y"].to_numpy().tolist() == [0, 7]
    assert next(first).final
    assert (all_finished(), tracking.current_bytes) == (True, 0)


@pytest.mark.parametrize("fields", [{}, {"priority": 0}])
def test_run_has_let_go_of_its_inputs_when_it_returns(server, fields):
    room_for_one = mr.LimitingResource(mr.HostResource(), 4)
    for _ in range(100):
        with Buffer.alloc(1, "float32", room_for_one) as x:
            assert server.model("same").run({"x": x}, **fields)["y"].to_numpy() == 0


@pytest.mark.parametrize("fields", [{}, {"priority": 0}])
def test_run_releases_its_inputs_itself_even_if_triton_finishes_first(server, fields, monkeypatch):
    threads, submit = [], pending.PendingRequest.submit
    release = lambda _: threads.append(threading.current_thread())  # noqa: E731
    x = Buffer.from_address(X.ctypes.data, 3, "f4", MemoryType.CPU, release=release)

    def submit_and_fall_behind(request):
        x.close()
        submit(request)
        assert all_finished()

    monkeypatch.setattr(pending.PendingRequest, "submit", submit_and_fall_behind)
    server.model("same").run({"x": x}, **fields)
    assert threads == [threading.current_thread()]


def test_inputs_are_released_on_a_thread_that_is_not_tritons(server):
    threads = queue.SimpleQueue()
    release = lambda _: threads.put(threading.current_thread().name)  # noqa: E731
    x = np.float32([0.05])
    with Buffer.from_address(x.ctypes.data, 1, "f4", MemoryType.CPU, release=release) as buffer:
        responses = server.model("slow").infer(inputs={"x": buffer})
    assert (next(responses).final, threads.get(timeout=30)) == (True, "devmem.triton")


def test_outputs_come_from_the_chosen_resource_and_its_failure_is_an_error(server):
    resource = RecordingResource()
    y = server.model("plain").run({"x": X}, output_memory_type=resource, outputs=["y"])["y"]
    assert (y.resource, list(resource.blocks)) == (resource, [y.address])
    with pytest.raises(triton.InternalError, match="limit is 4"):
        server.model("plain").run({"x": X}, output_memory_type=mr.LimitingResource(resource, 4))


@pytest.mark.parametrize(("name", "x"), [("plain", X), ("strings", ["a"])])
def test_an_output_that_contradicts_its_shape_is_never_returned(server, name, x, monkeypatch):
    class Forgetful(dict):
        def get(self, token):
            return None

    monkeypatch.setattr(outputs, "BLOCKS", Forgetful())
    with pytest.raises(triton.InternalError, match=r"unsound: 0 bytes|unsound: the bytes hold 0"):
        server.model(name).run({"x": x})


def test_eight_threads_each_get_their_own_answers(server):
    def work(seed):
        run = server.model("plain").run
        return [run({"x": X * seed + it})["y"].to_numpy()[0] for it in range(100)]

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(work, range(8)))
    assert answers == [[2 * (seed + it) for it in range(100)] for seed in range(8)]


def test_a_thousand_tasks_each_get_their_own_answer(server):
    async def main():
        model = server.model("plain")
        return await asyncio.gather(*(model.arun({"x": X * it}) for it in range(1000)))

    assert [it["y"].to_numpy()[0] for it in asyncio.run(main())] == list(range(0, 2000, 2))


def test_an_async_stream_and_its_queue_both_get_every_response(server):
    async def main():
        also = asyncio.Queue()
        stream = server.model("stream").async_infer(inputs={"x": [2]}, response_queue=also)
        return [it async for it in stream], [await also.get() for _ in range(3)]

    iterated, queued = asyncio.run(main())
    assert (iterated, [it.final for it in queued]) == (queued, [False, False, True])


def test_an_async_stream_may_be_asked_for_before_there_is_a_loop(server):
    async def read(stream):
        return [it.final async for it in stream]

    model = server.model("stream")
    assert asyncio.run(read(model.async_infer(inputs={"x": [2]}))) == [False, False, True]
    endless = model.async_infer(inputs=ENDLESS)
    with pytest.raises(asyncio.TimeoutError):
        asyncio.run(asyncio.wait_for(read(endless), 0.1))
    assert (endless.closed, all_finished()) == (True, True)


def test_cancelling_ends_a_stream_and_a_request_in_the_batcher(server):
    stream = server.model("stream").infer(inputs=ENDLESS, raise_on_error=False)
    next(stream)
    stream.cancel()
    assert list(stream)[-1].final
    waiting = server.model("batched").infer(inputs={"x": [[1]]})
    waiting.cancel()
    others = [server.model("batched").infer(inputs={"x": [[1]]}) for _ in range(4)]
    with pytest.raises(triton.CancelledError, match="ancel"):
        next(waiting)
    assert all(next(it).final for it in others)


def test_an_abandoned_iterator_cancels_and_frees_its_responses(server):
    tracking = mr.TrackingResource(mr.HostResource())
    stream = server.model("stream").infer(inputs=ENDLESS, output_memory_type=tracking)
    assert len(list(itertools.islice(stream, 5))) == 5
    del stream
    assert (all_finished(), tracking.current_bytes) == (True, 0)


def test_a_cancelled_task_cancels_its_request(server):
    async def main():
        stream = server.model("stream").async_infer(inputs=ENDLESS)

        async def read():
            async for _ in stream:
                pass

        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(read(), 0.1)
        return stream.closed

    assert (asyncio.run(main()), all_finished()) == (True, True)
    gc.collect()


@pytest.mark.parametrize("through_a_queue", [False, True])
def test_a_slow_reader_of_an_endless_stream_is_cut_off_at_the_bound(server, through_a_queue):
    also = queue.SimpleQueue() if through_a_queue else None
    fields = {"inputs": ENDLESS, "max_buffered_bytes": 10 * 1024, "response_queue": also}
    stream = server.model("stream").infer(raise_on_error=False, **fields)
    assert all_finished()
    responses = [also.get() for _ in range(also.qsize())] if also else list(stream)
    assert len(responses) == 12
    assert "max_buffered_bytes" in str(responses[-1].error)


def test_the_bound_counts_bytes_and_what_a_busy_event_loop_has_not_queued_yet(server):
    class Theirs(asyncio.Queue):
        def qsize(self):
            raise AssertionError("this would run on Triton's thread")

    async def main():
        also, fields = Theirs(), {"inputs": {"x": [-1] * 1024}, "max_buffered_bytes": 10 * 4096}
        server.model("stream").async_infer(response_queue=also, **fields).close()
        assert all_finished()
        await asyncio.sleep(0)
        return asyncio.Queue.qsize(also)

    assert asyncio.run(main()) == 12


@pytest.mark.parametrize("closing", [False, True])
def test_every_reader_of_an_iterator_sees_its_end(server, closing):
    with ThreadPoolExecutor(2) as pool:
        responses = server.model("slow").infer(inputs={"x": [0.3]})
        readers = [pool.submit(list, responses) for _ in range(2)]
        if closing:
            threading.Timer(0.1, responses.close).start()
        assert sum(len(it.result(30)) for it in readers) <= 1


def test_closing_an_async_iterator_wakes_its_reader(server):
    async def main():
        async with server.model("slow").async_infer(inputs={"x": [0.3]}) as responses:
            reader = asyncio.ensure_future(responses.__anext__())
            await asyncio.sleep(0)
        with pytest.raises(StopAsyncIteration):
            await asyncio.wait_for(reader, 30)

    asyncio.run(main())


@pytest.mark.parametrize("was_sent", [False, True])
def test_an_interrupt_while_sending_leaves_nothing_in_flight(server, was_sent, monkeypatch):
    def interrupted(*arguments):
        if was_sent:
            yield from map(*arguments)
        raise KeyboardInterrupt

    def choose(function, *arguments):
        return (interrupted if function is LIBRARY.get().infer else map)(function, *arguments)

    monkeypatch.setattr(pending, "map", choose, raising=False)
    with pytest.raises(KeyboardInterrupt):
        server.model("plain").run({"x": X})
    assert all_finished()


def test_an_input_is_sent_only_after_the_copies_queued_on_it(server):
    x = Buffer.alloc(1, "float32")
    array = x.as_numpy()

    class Copy(ordering.Marker):
        def query(self):
            return bool(array[0])

        def synchronize(self):
            array[0] = 21

    ordering.note(Copy("a stream", None), [state_of(x).access(writes=True)])
    assert server.model("plain").run({"x": x})["y"].to_numpy() == 42
