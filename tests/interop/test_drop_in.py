"""Programs that were written for the official package."""

import numpy as np
import onnxruntime
import pytest
from skl2onnx import to_onnx
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from devmem import ort
from tests.support import ROOT, run_python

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
