"""`help()` is enough to use each public name, and the examples in docstrings run."""

import doctest
import enum
import importlib
import inspect
import re
import shutil
import sys
import typing
from itertools import chain

import pytest

import public_api
from devmem.ort._standin import names
from tests.support import ROOT

NAMES = public_api.public_names()
PACKAGES = [it for it in NAMES if inspect.ismodule(public_api.resolve(it))]
# The test_docs.py of their own folders runs these, which need a GPU or another environment.
TESTED_APART = {"devmem.cuda", "devmem.pinning", "devmem.tensorrt", "devmem.triton"}
TESTED_APART |= {f"{it}.raw" for it in TESTED_APART}


def run_examples(module, folder, monkeypatch):
    """Runs the module's docstring in `folder`, which gets `double.onnx`."""
    shutil.copy(ROOT / "examples" / "double.onnx", folder)
    monkeypatch.chdir(folder)
    text = importlib.import_module(module).__doc__
    example = doctest.DocTestParser().get_doctest(text, {}, module, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted
    assert not failed


def faults(name, thing, docstring):
    if not docstring:
        return [f"{name} has no docstring"]
    parameters = inspect.signature(thing).parameters.values() if inspect.isfunction(thing) else ()
    named = [it.name for it in parameters if it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD)]
    return [
        f"{name} does not explain {it}"
        for it in named
        if it not in ("self", "cls") and not re.search(rf"`{it}\b|\b{it}[:,]", docstring)
    ]


def class_faults(name, kind):
    built_by = None if issubclass(kind, (enum.Enum, BaseException)) else vars(kind).get("__init__")
    found = faults(name, built_by, kind.__doc__)
    for key in public_api.members(kind):
        member = inspect.getattr_static(kind, key, None)
        member = getattr(member, "__func__", member)
        if key[0] != "_" and (inspect.isfunction(member) or isinstance(member, property)):
            found += faults(f"{name}.{key}", member, inspect.getdoc(getattr(kind, key)))
    return found


@pytest.mark.parametrize("package", PACKAGES)
def test_each_public_name_is_explained_with_its_parameters(package):
    found = []
    for name in (it for it in NAMES if it.rpartition(".")[0] == package):
        thing = public_api.resolve(name)
        if inspect.isclass(thing):
            found += class_faults(name, thing)
        elif inspect.isfunction(thing):
            found += faults(name, thing, thing.__doc__)
    assert not found, "\n".join(found)


@pytest.mark.parametrize("package", sorted({*PACKAGES} - TESTED_APART | {"devmem.ranges"}))
def test_each_public_package_opens_with_an_example_that_runs(package, tmp_path, monkeypatch):
    run_examples(package, tmp_path, monkeypatch)


@pytest.mark.skipif(sys.version_info < (3, 10), reason="it cannot evaluate `int | None`")
def test_every_public_type_hint_resolves():
    things = [public_api.resolve(it) for it in NAMES]
    things += [names.find(module, it) for module in names.STUBS for it in names.homes(module)]
    members = [vars(base).values() for it in things if inspect.isclass(it) for base in it.__mro__]
    functions = (getattr(it, "__func__", getattr(it, "fget", it)) for it in chain(things, *members))
    ours = [it for it in functions if inspect.isfunction(it) and it.__module__.startswith("devmem")]
    public = {it for it in ours if it.__name__[0] != "_" or it.__name__.endswith("__")}
    assert sum(len(typing.get_type_hints(it)) for it in public) > 1000
