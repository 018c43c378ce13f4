"""Messages, and the failures that TensorRT reports through them."""

import logging

import pytest

from devmem import DataTypeError, OutOfMemoryError, RangeError, TensorRTError, tensorrt
from devmem.tensorrt import Logger
from tests.tensorrt.targets import on


class Recorder(Logger):
    def __init__(self):
        self.messages = []

    def log(self, severity, msg):
        self.messages.append((severity, msg))


def test_severities_become_levels_of_logging(caplog):
    caplog.set_level(logging.DEBUG)
    for severity in Logger.Severity:
        Logger().log(severity, "100%s")
        Logger(Logger.ERROR, logging.getLogger("mine")).log(severity, "100%s")
    levels = {"devmem.tensorrt": [], "mine": []}
    for name, level, message in caplog.record_tuples:
        levels[name].append(level)
        assert message == "100%s"
    assert levels == {"devmem.tensorrt": [50, 40, 30, 20, 10], "mine": [50, 40]}
    with pytest.raises(RangeError):
        Logger(logging.INFO)
    with pytest.raises(DataTypeError, match=r"Logger\(logger=\.\.\.\)"):
        tensorrt.Runtime(logging.getLogger())


def test_each_runtime_has_its_own_logger(trt):
    first, second = tensorrt.Runtime(Recorder()), tensorrt.Runtime(Recorder())
    first.logger.messages.clear()
    with pytest.raises(TensorRTError):
        second.deserialize_cuda_engine(b"garbage!" * 100)
    assert first.logger.messages == []
    assert Logger.ERROR in dict(second.logger.messages)


def test_a_message_from_one_of_tensorrts_threads_reaches_the_calls_logger(double):
    logger = Recorder()
    double.trouble("buildSerializedNetwork", "thread")
    double.build("chain", logger=logger)
    assert (Logger.WARNING, "from a worker") in logger.messages


def test_what_a_logger_raises_reaches_the_caller_and_leaks_nothing(double):
    class Strict(Logger):
        def log(self, severity, msg):
            raise ArithmeticError(msg)

    with pytest.raises(ArithmeticError, match="loaded an engine"):
        double.engine("chain", Strict())


def use_everything(trt):
    logger = Logger(Logger.INTERNAL_ERROR)
    engine = trt.engine("pair", logger, debug_tensors=["total"])
    engine.serialize()
    engine.create_engine_inspector().get_engine_information()
    context = engine.create_execution_context()
    context.set_debug_listener(lambda name, buffer: None)
    context.set_tensor_debug_state("total", True)
    context.set_optimization_profile_async(0)
    context.run({"a": [[1, 2, 3, 4]], "b": [[1, 2, 3, 4]]})


@on("11.4")
def test_an_error_in_any_call_is_raised_and_leaks_nothing(double):
    double.trace()
    use_everything(double)
    methods = {it.partition("::")[2] for it in double.trace()} - {"destroy"}
    assert len(methods) > 35
    for method in sorted(methods):
        double.trouble(method, "fail")
        with pytest.raises(TensorRTError, match="a failure") as caught:
            use_everything(double)
        assert caught.value.code == 7


@pytest.mark.parametrize("method", ["createInferRuntime", "createExecutionContext", "enqueueV3"])
@pytest.mark.parametrize(
    ("how", "error", "words"),
    [
        ("complain", TensorRTError, "a complaint"),
        ("fail silently", TensorRTError, "no reason given"),
        ("exhaust", OutOfMemoryError, "Requested size"),
    ],
)
def test_neither_a_result_nor_silence_is_taken_for_success(double, method, how, error, words):
    double.trouble(method, how)
    with pytest.raises(error, match=words):
        use_everything(double)


def test_a_build_that_logs_an_error_and_goes_on_succeeds(double):
    double.trouble("buildSerializedNetwork", "complain")
    assert double.build("chain")


def test_the_standard_plugins_are_registered(double):
    assert tensorrt.init_libnvinfer_plugins(None, "") is True
    double.trouble("initLibNvInferPlugins", "fail")
    with pytest.raises(TensorRTError, match="plugins failed"):
        tensorrt.init_libnvinfer_plugins()
