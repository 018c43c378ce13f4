"""A Triton model that runs an ONNX file through devmem.ort, one batch of requests at a time."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import triton_python_backend_utils as backend

from devmem import ort


class TritonPythonModel:
    def initialize(self, args: dict[str, str]) -> None:
        self.session = ort.InferenceSession(Path(__file__).with_name("model.onnx"))

    def execute(self, requests: list[Any]) -> list[Any]:
        """The dynamic batcher hands over only requests whose other dimensions agree."""
        parts = {
            node.name: [
                backend.get_input_tensor_by_name(it, node.name).as_numpy() for it in requests
            ]
            for node in self.session.get_inputs()
        }
        results = self.session.run(None, {name: np.concatenate(it) for name, it in parts.items()})
        ends = np.cumsum([len(part) for part in next(iter(parts.values()))])[:-1]
        names = [node.name for node in self.session.get_outputs()]
        return [
            backend.InferenceResponse([backend.Tensor(*pair) for pair in zip(names, rows)])
            for rows in zip(*(np.split(result, ends) for result in results))
        ]

    def finalize(self) -> None:
        self.session.close()
