"""The same small programs, on the official package and on the stand-in."""

import json

import pytest

from tests.ort.standin.cases import ALIKE, ALIKE_IN_KIND
from tests.support import run_python

pytestmark = [pytest.mark.official, pytest.mark.needs("onnxruntime", "1.32")]


def test_each_program_turns_out_as_on_the_official_package():
    main = "from tests.ort.standin import cases; cases.main()"
    theirs = json.loads(run_python(main))
    ours = json.loads(run_python(f"import devmem.ort as it; it.install_as_onnxruntime(); {main}"))
    mistyped = ("builtins.NameError", "builtins.AttributeError", "builtins.SyntaxError")
    assert [it for it in theirs if theirs[it]["result"] in mistyped] == []
    for expression in ALIKE:
        assert ours[expression] == theirs[expression], expression
    for expression in ALIKE_IN_KIND:
        assert ours[expression]["result"] == theirs[expression]["result"], expression
        assert bool(ours[expression]["printed"]) == bool(theirs[expression]["printed"]), expression
