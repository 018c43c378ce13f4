"""Saves a model with MLflow, loads it as a Python function, and prints what it says it needs."""

from pathlib import Path

import mlflow.onnx
import mlflow.pyfunc
import numpy as np
from common import digest
from skl2onnx import to_onnx
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier

rows, kinds = load_iris(return_X_y=True)
rows = rows.astype(np.float32)
forest = RandomForestClassifier(10, random_state=0).fit(rows, kinds)
model = to_onnx(forest, rows, options={"zipmap": False})
options = {"intra_op_num_threads": 1, "graph_optimization_level": 99}
mlflow.onnx.save_model(model, "saved", onnx_session_options=options)

result = mlflow.pyfunc.load_model("saved").predict(rows)
assert (result["label"] == forest.predict(rows)).all()
print(digest(result["probabilities"]))
print(*(it for it in Path("saved/requirements.txt").read_text().split() if "onnxruntime" in it))
