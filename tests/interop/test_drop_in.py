"""Programs that were written for the official package."""

import numpy as np
import onnxruntime
import pandas as pd
import pyarrow as pa
import pytest
from skl2onnx import to_onnx
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

import classifiers
import tiny_models
from devmem import ort
from tests.support import ROOT, python_calls, run_python

MAGIKA = """
    import pathlib, sys
    if sys.argv[1] == "devmem":
        import devmem.ort
        devmem.ort.install_as_onnxruntime()
    from magika import Magika

    for result in Magika().identify_paths([pathlib.Path(it) for it in sys.argv[2:]]):
        print(result.output.label, result.score.hex())
    print("pybind11_state" in open("/proc/self/maps").read())
"""


def test_magika_gives_the_same_answers():
    files = [
        ROOT / "README.md",
        ROOT / "pyproject.toml",
        ROOT / "tools/dev",
        ort.get_library_path(),
    ]
    files += [*ROOT.glob("headers/*.h"), *ROOT.glob("devmem/*.py")]
    *ours, uses_official = run_python(MAGIKA, "devmem", *files).splitlines()
    *theirs, they_do = run_python(MAGIKA, "official", *files).splitlines()
    assert (ours, uses_official, they_do) == (theirs, "False", "True")
    assert {"markdown", "toml", "shell", "elf", "c", "python"} <= {it.split()[0] for it in ours}


@pytest.mark.parametrize("named_labels", [False, True])
@pytest.mark.parametrize(
    "classifier", [LogisticRegression(max_iter=500), RandomForestClassifier(5, random_state=0)]
)
def test_a_scikit_learn_classifier_gives_the_same_labels_and_probabilities(
    classifier, named_labels
):
    iris = load_iris()
    x, y = (
        iris.data.astype(np.float32),
        iris.target_names[iris.target] if named_labels else iris.target,
    )
    model = to_onnx(classifier.fit(x, y), x[:1]).SerializeToString()
    labels, probabilities = ort.InferenceSession(model).run(None, {"X": x})
    official = onnxruntime.InferenceSession(model).run(None, {"X": x})
    assert labels.tolist() == official[0].tolist() == classifier.predict(x).tolist()
    assert probabilities == official[1]
    rows = [list(row.values()) for row in probabilities]
    np.testing.assert_allclose(rows, classifier.predict_proba(x), atol=1e-5)


@pytest.mark.parametrize(
    ("export", "make"),
    [
        (classifiers.lightgbm_model, classifiers.table),
        (classifiers.text_model, classifiers.sentences),
    ],
)
def test_a_real_export_gives_the_official_bits_from_arrays_and_from_pandas(export, make):
    model, (x, _) = export(), make(500, seed=1)
    ours, official = ort.InferenceSession(model), onnxruntime.InferenceSession(model)
    for batch in (*x[:20, None], x):
        labels, maps = official.run(None, {"x": batch})
        frame = pd.DataFrame(batch)
        for form in (batch, frame, frame.astype(object), [it for _, it in frame.iterrows()]):
            got = ours.run(None, {"x": form})
            assert (got[0].tolist(), got[1]) == (labels.tolist(), maps)
    assert python_calls(ours.run, None, {"x": x[1:]}) < len(x)


def test_a_pyarrow_array_runs_or_is_refused_with_the_cause():
    graphs = (f"g ({it}[N] x) => ({it}[N] y) {{ y = Identity(x) }}" for it in ("string", "float"))
    words, floats = (ort.InferenceSession(tiny_models.build(it)) for it in graphs)
    assert words.run(None, {"x": pa.array(["a", "é"])})[0].tolist() == ["a", "é"]
    assert floats.run(None, {"x": pa.array([1.5], pa.float32())})[0].tolist() == [1.5]
    with pytest.raises(ort.InvalidArgument, match=r"input 'x'.*nulls"):
        floats.run(None, {"x": pa.array([1.5, None], pa.float32())})
