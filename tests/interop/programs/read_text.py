"""Reads a line of text with RapidOCR."""

from pathlib import Path

import rapidocr
from common import digest, picture_of

# Given its own models by path, it has no cause to download any.
models = Path(rapidocr.__file__).with_name("models")
paths = {
    f"{it}.model_path": str(next(models.glob(f"*_{it.lower()}_*.onnx")))
    for it in ("Det", "Cls", "Rec")
}
result = rapidocr.RapidOCR(params=paths)(picture_of("The cat sat on the mat", (480, 200)))
print(*result.txts, result.scores, digest(result.boxes))
