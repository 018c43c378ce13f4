"""Runs the onnx package's node test cases on devmem and on the official package.

    python tools/conformance.py

Exits with 1 if devmem passes fewer than 1,720, or fails a case that the official package passes.
"""

from __future__ import annotations

import os
import sys
import warnings
from typing import Any

import numpy as np
import onnx
from onnx.backend.test.case import node

from devmem import ort

FLOOR = 1720
RANDOM = ("Random", "Bernoulli", "Dropout", "Multinomial")


def plain(value: Any) -> Any:
    if isinstance(value, onnx.TensorProto):
        return onnx.numpy_helper.to_array(value)
    if isinstance(value, list):
        return [plain(part) for part in value]
    return None if value is None else np.asarray(value)


def check(got: Any, expected: Any, case: Any) -> None:
    if not isinstance(expected, np.ndarray):
        assert type(got) is type(expected)
        assert len(got or ()) == len(expected or ())
        for pair in zip(got or (), expected or ()):
            check(*pair, case)
    elif expected.dtype.kind in "OSU":
        np.testing.assert_array_equal(got, expected.astype(object), strict=True)
    else:
        assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
        if expected.dtype.kind in "biu":
            np.testing.assert_array_equal(got, expected)
        else:
            # onnx's own runner allows bfloat16 two units in the last place.
            rtol = max(case.rtol, 2**-6) if expected.dtype.name == "bfloat16" else case.rtol
            wide = complex if expected.dtype.kind == "c" else float
            np.testing.assert_allclose(got.astype(wide), expected.astype(wide), rtol, case.atol)


def failure(runtime: Any, case: Any) -> str | None:
    """Why `runtime` fails the case. Each is run four times, to reach every path of `run`."""
    options = runtime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    try:
        for inputs, outputs in case.data_sets:
            session = runtime.InferenceSession(case.model.SerializeToString(), options)
            feed = {it.name: plain(value) for it, value in zip(case.model.graph.input, inputs)}
            is_random = any(it.op_type.startswith(RANDOM) for it in case.model.graph.node)
            for _ in range(1 if is_random else 4):
                check(session.run(None, feed), plain(list(outputs)), case)
    except Exception as error:
        return f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"
    return None


def main() -> int:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        cases = node.collect_testcases()
    for runtime in (ort, onnxruntime):
        runtime.set_default_logger_severity(4)
    ours, theirs = ({case.name: failure(it, case) for case in cases} for it in (ort, onnxruntime))
    lost = [name for name in ours if ours[name] and not theirs[name]]
    for name in lost:
        print(f"only the official package passes {name}: {ours[name]}")
    passed, official = (list(it.values()).count(None) for it in (ours, theirs))
    print(
        f"Of onnx {onnx.__version__}'s {len(cases)} node cases, on ONNX Runtime "
        f"{ort.get_version_string()}, devmem passes {passed} and the official package {official}"
    )
    return 1 if lost or passed < FLOOR else 0


if __name__ == "__main__":
    sys.exit(main())
