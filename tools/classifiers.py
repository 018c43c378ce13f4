"""Trains a LightGBM classifier and a scikit-learn text pipeline, and exports them to ONNX.

The data is made up, from a seed. `python tools/classifiers.py FOLDER` writes the two models there.
"""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import numpy as np

FEATURES, _CLASSES, _WORDS = 20, 3, 2000


def table(rows: int, seed: int = 0) -> tuple[Any, Any]:
    """Rows of numbers, and a class for each."""
    random = np.random.default_rng(seed)
    x = random.standard_normal((rows, FEATURES), np.float32)
    return x, (x[:, :_CLASSES] + random.standard_normal((rows, _CLASSES))).argmax(axis=1)


def sentences(rows: int, seed: int = 0) -> tuple[Any, Any]:
    """A column of sentences of twelve words, and a topic for each."""
    words = np.random.default_rng(seed).integers(_WORDS, size=(rows, 12))
    texts = np.array([[" ".join(f"w{it}" for it in row)] for row in words], object)
    return texts, np.array(["sport", "finance", "météo"])[words[:, 0] % _CLASSES]


def lightgbm_model() -> bytes:
    """100 rounds of trees, with LightGBM's default settings."""
    from lightgbm import LGBMClassifier
    from onnxmltools import convert_lightgbm
    from onnxmltools.convert.common.data_types import FloatTensorType

    trained = LGBMClassifier(verbose=-1, random_state=0).fit(*table(2000))
    inputs = [("x", FloatTensorType([None, FEATURES]))]
    return bytes(convert_lightgbm(trained, initial_types=inputs).SerializeToString())


def text_model() -> bytes:
    """TF-IDF, and then logistic regression."""
    from skl2onnx import to_onnx
    from skl2onnx.common.data_types import StringTensorType
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    texts, topics = sentences(2000)
    trained = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(texts.ravel(), topics)
    options = {TfidfVectorizer: {"locale": "C"}}  # the default needs en_US to be installed
    inputs = [("x", StringTensorType([None, 1]))]
    return bytes(to_onnx(trained, initial_types=inputs, options=options).SerializeToString())


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "lightgbm.onnx").write_bytes(lightgbm_model())
    (folder / "text.onnx").write_bytes(text_model())
