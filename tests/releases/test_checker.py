"""The check of recorded names refuses what would break a user, and nothing else."""

import sys

import pytest

import public_api
from tests.support import run_python


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("devmem.gone: module", "is gone"),
        ("devmem.ort.Gone: class", "is gone"),
        ("devmem.Buffer.gone: method | ()", "is gone"),
        ("devmem.Buffer.__await__: method", "is gone"),
        ("devmem.Buffer.nbytes: attribute | settable", "lost `settable`"),
        ("devmem.RangeError: class | is KeyError", "lost `is KeyError`"),
        ("devmem.ort.ExecutionMode.ORT_PARALLEL: member | = 7", "lost `= 7`"),
        ("devmem.triton.Tensor: same as devmem.Buffer", "lost `same as"),
        ("devmem.Buffer.close: method | (force=False)", "no longer takes force"),
        ("devmem.mr.TrackingResource: class | ()", "now requires upstream"),
        ("devmem_raw.cudart.cudaGone: value", "is gone"),
        ("$DEVMEM_GONE: is in the manual", "lost `is in the manual`"),
        ("$ devmem cache: add | gone", "lost `gone`"),
        ("$ devmem: doctor | gone", "lost `gone`"),
        ("$ devmem run: -o | --gone", "lost `--gone`"),
    ],
)
def test_what_is_no_longer_true_is_reported(line, problem):
    (reported,) = public_api.broken([line])
    assert problem in reported


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("(a, b=1)", "(a, c=1)", "no longer takes b"),
        ("(a, *, b=1)", "(a)", "no longer takes b"),
        ("(a)", "(a, /)", "no longer takes a"),
        ("(a, **rest)", "(a)", "no longer takes **"),
        ("(a, b)", "(b, a)", "a has moved"),
        ("(a, b=1)", "(a, *, b=1)", "b has moved"),
        ("(a=1)", "(a)", "a no longer defaults to 1"),
        ("(a=1)", "(a=2)", "a no longer defaults to 1"),
        ("(a)", "(a, *, b)", "now requires b"),
    ],
)
def test_a_change_that_breaks_a_call_is_reported(old, new, problem):
    assert problem in public_api.changed_parameters(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("(a)", "(a=1, b=2, *rest, c=3, **more)"),
        ("(a, /)", "(b)"),
        ("(*, a, b=1)", "(a, b=1)"),
        ("(*args, **kwargs)", "(*values, **fields)"),
    ],
)
def test_a_change_that_keeps_every_call_is_allowed(old, new):
    assert public_api.changed_parameters(old, new) == []


def test_only_what_a_manual_shows_as_code_is_recorded():
    page = "A Buffer has a `shape`, unlike a DataType.\n```python\nmr.PoolResource(x)\n```"
    shown = public_api.shown_names(public_api.Manual([page, "`devmem.ranges.span`"], ["Buffer"]))
    assert {"devmem.Buffer", "devmem.mr.PoolResource", "devmem.ranges.span"} <= {*shown}
    assert not {"devmem.DataType", "devmem.mr.HostResource", "devmem.ranges.extent"} & {*shown}


def test_the_class_that_a_shown_method_returns_is_recorded():
    shown = public_api.shown_names(public_api.Manual(["`InferenceSession` has a `stepper`"]))
    assert "devmem.ort.Stepper" in shown
    assert "devmem.ort.PreparedCall" not in shown


@pytest.mark.skipif(sys.version_info < (3, 10), reason="it cannot evaluate `int | None`")
def test_a_manual_with_a_reference_promises_every_public_name_member_and_flag():
    # In a process of its own, where `onnxruntime` can be devmem.
    source = """
        from public_api import Manual, broken, describe
        lines = list(describe(Manual([], has_reference=True)))
        assert broken(lines) == []
        print(*lines, sep="\\n")
    """
    recorded = dict(line.split(": ", 1) for line in run_python(source).splitlines())
    assert {*public_api.public_names(), "devmem.ort.Stepper.close"} <= {*recorded}
    assert "settable" in recorded["devmem.ort.SessionOptions.logid"]
    assert recorded["devmem.mr.PoolResource.upstream"] == "attribute"
    assert "(upstream" in recorded["devmem.mr.PoolResource"]
    assert recorded["devmem.ort.Stepper"] == recorded["devmem.ipc.Export"] == "class"
    assert "--timeout" in recorded["$ devmem doctor"]
