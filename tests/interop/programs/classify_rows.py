"""Converts a scikit-learn pipeline with skl2onnx, and feeds it a CSV file with an empty cell."""

import io

import numpy as np
import onnxruntime
import pandas as pd
from common import digest
from skl2onnx import to_onnx
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def read(text):
    return pd.read_csv(io.StringIO(text.replace(" ", "\n")), dtype={"weight": np.float32})


known = read("coat,weight,kind tabby,4,cat tabby,5,cat brindle,30,dog brindle,25,dog")
features = known[["coat", "weight"]]
columns = make_column_transformer(
    (OneHotEncoder(handle_unknown="ignore"), ["coat"]), (StandardScaler(), ["weight"])
)
pipeline = make_pipeline(columns, LogisticRegression()).fit(features, known["kind"])
session = onnxruntime.InferenceSession(to_onnx(pipeline, features).SerializeToString())

rows = read("coat,weight tabby,3 ,40 brindle,28")  # pandas puts a float among the strings
labels, chances = session.run(None, {it: rows[[it]].to_numpy() for it in rows})
chances = [[it["cat"], it["dog"]] for it in chances]
np.testing.assert_allclose(chances, pipeline.predict_proba(rows), atol=1e-5)
print(*labels, digest(chances))
