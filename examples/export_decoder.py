"""Exports SmolLM2-135M-Instruct to ONNX with int8 weights, for generate_text.py.

    pip install optimum-onnx==0.1.0 transformers==4.57.6 torch==2.13.0 onnxruntime
    python examples/export_decoder.py FOLDER

It downloads 270 MB from Hugging Face, and writes model.onnx (165 MB) and tokenizer.json to FOLDER.
"""

from __future__ import annotations

import argparse
import shutil
import tempfile
from pathlib import Path

from onnxruntime.quantization import quantize_dynamic
from optimum.exporters.onnx import main_export

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(str(error))

    with tempfile.TemporaryDirectory(dir=folder) as floats:
        main_export(MODEL, floats, task="text-generation-with-past", do_validation=False)
        quantize_dynamic(Path(floats, "model.onnx"), folder / "model.onnx")
        shutil.copy(Path(floats, "tokenizer.json"), folder)


if __name__ == "__main__":
    main()
