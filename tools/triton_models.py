"""Small Python-backend models, for tests, soaks and the benchmark."""

from __future__ import annotations

import textwrap
from pathlib import Path

_TEMPLATE = """\
import json, os, threading, time
import numpy as np
import triton_python_backend_utils as pb

def respond(**outputs):
    return pb.InferenceResponse([pb.Tensor(name, value) for name, value in outputs.items()])

def answer(request, x, requests):
{body}

class TritonPythonModel:
    def execute(self, requests):
        inputs = [pb.get_input_tensor_by_name(it, "x").as_numpy() for it in requests]
        answers = [answer(request, x, requests) for request, x in zip(requests, inputs)]
        return answers if answers[0] is not None else None
"""

# Its session has the options that `benchmarks.inference.session_of` gives.
_MINILM = """\
from pathlib import Path
import numpy as np
import triton_python_backend_utils as pb
from devmem import ort

class TritonPythonModel:
    def initialize(self, args):
        options = ort.SessionOptions()
        options.add_session_config_entry("session.force_spinning_stop", "1")
        path = Path(__file__).with_name("model.onnx")
        self.session = ort.InferenceSession(path, options, ["CPUExecutionProvider"])
        self.names = [it.name for it in self.session.get_inputs()]

    def execute(self, requests):
        parts = {
            name: [pb.get_input_tensor_by_name(it, name).as_numpy() for it in requests]
            for name in self.names
        }
        (states,) = self.session.run(None, {k: np.concatenate(it) for k, it in parts.items()})
        ends = np.cumsum([len(it) for it in parts["input_ids"]])[:-1]
        tensors = (pb.Tensor("last_hidden_state", it) for it in np.split(states, ends))
        return [pb.InferenceResponse([it]) for it in tensors]

    def finalize(self):
        self.session.close()
"""
_MINILM_CONFIG = """\
backend: "python"
instance_group [{kind: KIND_CPU}]
input [
  {name: "input_ids" data_type: TYPE_INT64 dims: [-1]},
  {name: "attention_mask" data_type: TYPE_INT64 dims: [-1]},
  {name: "token_type_ids" data_type: TYPE_INT64 dims: [-1]}
]
output [{name: "last_hidden_state" data_type: TYPE_FP32 dims: [-1, 384]}]
"""


def _config(x: str = "FP32", extra: str = "", **outputs: str) -> str:
    def tensors(dtypes: dict[str, str]) -> str:
        described = (f'{{name: "{k}" data_type: TYPE_{v} dims: [-1]}}' for k, v in dtypes.items())
        return f"[{', '.join(described)}]"

    return f"input {tensors({'x': x})}\noutput {tensors(outputs or {'y': x})}\n{extra}\n"


_STEP = '{{model_name: "plain" model_version: -1 input_map {{key: "x" value: "{}"}} {}}}'
_OUT = 'output_map {{key: "y" value: "{}"}}'

MODELS = {
    "plain": (_config(y="FP32", negative="FP32"), "return respond(y=x + x, negative=-x)"),
    "same": (_config(), "return respond(y=x)"),
    "strings": (_config("STRING"), "return respond(y=x[::-1].copy())"),
    "empty": (_config(), "return respond(y=x[:0])"),
    "slow": (_config(), "time.sleep(float(x[0]))\nreturn respond(y=x)"),
    "raises": (_config(), "raise ValueError('no good')"),
    "pid": (_config(y="INT64"), "return respond(y=np.int64([os.getpid()]))"),
    "echo_request": (
        _config(y="STRING"),
        """
        seen = [request.request_id(), json.loads(request.parameters()), request.timeout()]
        return respond(y=np.array([json.dumps(seen)], object))
        """,
    ),
    "batched": (
        _config(
            y="FP32",
            size="INT64",
            extra="max_batch_size: 8 dynamic_batching {preferred_batch_size: [4] "
            "max_queue_delay_microseconds: 60000000}",
        ),
        "return respond(y=x + x, size=np.int64([[len(requests)]]))",
    ),
    "queued": (
        _config(
            extra="max_batch_size: 2 dynamic_batching {priority_levels: 2 "
            "default_priority_level: 2 default_queue_policy {allow_timeout_override: true "
            "default_timeout_microseconds: 60000000}}"
        ),
        "time.sleep(float(x[0, 0]))\nreturn respond(y=x)",
    ),
    "sequence": (
        _config(
            extra="max_batch_size: 1 sequence_batching {max_sequence_idle_microseconds: 60000000 "
            "oldest {max_candidate_sequences: 4}}"
        ),
        """
        totals, key = vars(answer).setdefault("totals", {}), request.correlation_id()
        totals[key] = x + (0 if request.flags() & 1 else totals[key])
        return respond(y=totals[key])
        """,
    ),
    # Counts up to x[0], or without end if that is negative.
    "stream": (
        _config(extra="model_transaction_policy {decoupled: true}"),
        """
        def send(sender=request.get_response_sender(), last=int(x[0]), size=len(x)):
            count = 0
            while count != last and not sender.is_cancelled():
                sender.send(respond(y=np.float32([count] * size)))
                count += 1
                if last == -2:  # it stalls, and holds none of the backend's locks
                    threading.Event().wait()
            sender.send(flags=pb.TRITONSERVER_RESPONSE_COMPLETE_FINAL)

        threading.Thread(target=send, daemon=True).start()
        """,
    ),
    "ensemble": (
        _config(
            extra='platform: "ensemble" ensemble_scheduling {step ['
            f"{_STEP.format('x', _OUT.format('t'))}, {_STEP.format('t', _OUT.format('y'))}]}}"
        ),
        "",
    ),
}


def write(repository: Path, *names: str, prelude: str = "") -> Path:
    """Adds those models to `repository`. `prelude` runs when each is imported."""
    for name in names:
        config, body = MODELS[name]
        (repository / name / "1").mkdir(parents=True)
        if body:
            config += 'backend: "python"\ninstance_group [{kind: KIND_CPU}]\n'
            source = _TEMPLATE.format(body=textwrap.indent(textwrap.dedent(body), "    "))
            (repository / name / "1" / "model.py").write_text(f"{prelude}\n{source}")
        (repository / name / "config.pbtxt").write_text(config)
    return repository


def write_minilm(repository: Path, path: str, max_batch_size: int, batch_delay: float) -> None:
    """Adds "minilm", which runs the ONNX file at `path`. The numbers are as in `add_model`."""
    folder = repository / "minilm"
    (folder / "1").mkdir(parents=True)
    (folder / "1" / "model.py").write_text(_MINILM)
    (folder / "1" / "model.onnx").symlink_to(path)
    (folder / "config.pbtxt").write_text(
        f"{_MINILM_CONFIG}max_batch_size: {max_batch_size}\n"
        f"dynamic_batching {{max_queue_delay_microseconds: {round(batch_delay * 1e6)}}}\n"
    )
