"""devmem has each public name of NVIDIA's `tritonserver` package, or the manual says why not.

That package imports only on one Python, so its sources and stubs are read from its wheel instead.
"""

import ast
import enum
import inspect
import re

import pytest

from devmem import triton
from tests.support import ROOT
from tests.triton.support import CACHE

PACKAGE = CACHE / "triton-official" / "tritonserver"
# A program meets these without importing them.
UNEXPORTED = ["AsyncResponseIterator", "ModelLoadDeviceLimit", "ResponseIterator"]


def official_classes():
    """Each public name's class statement, then those of its bases. An error has none."""
    files = [*PACKAGE.glob("_api/*.py"), PACKAGE / "_c" / "triton_bindings.pyi"]
    nodes = [node for file in files for node in ast.parse(file.read_text()).body]
    classes = {it.name: it for it in nodes if isinstance(it, ast.ClassDef)}
    imports = [name for it in nodes if isinstance(it, ast.ImportFrom) for name in it.names]
    renamed = {it.asname: classes[it.name] for it in imports if it.name in classes}
    top = ast.parse((PACKAGE / "__init__.py").read_text()).body
    exported = [name.asname for it in top if isinstance(it, ast.ImportFrom) for name in it.names]
    found = {}
    for name in [*filter(None, exported), *UNEXPORTED]:
        own = [] if name.endswith("Error") else [classes.get(name) or renamed[name]]
        bases = (classes.get(ast.unparse(it)) for node in own for it in node.bases)
        found[name] = [*own, *filter(None, bases)]
    return found


def members(statements):
    """The public members by name, with the statement that defines each."""
    found = {}
    for statement in reversed(statements):
        for node in statement.body:
            target = getattr(node, "target", None) or getattr(node, "targets", [None])[0]
            name = getattr(node, "name", None) or getattr(target, "id", "_")
            is_special = name.endswith("__") and hasattr(node, "args") and name != "__post_init__"
            if is_special or not name.startswith("_"):
                found[name] = node
    return found


def takes_the_same_calls(function, theirs):
    """Whether the parameters begin with the official ones, and the rest are optional."""
    ours = inspect.signature(function).parameters.values()
    if any(it.kind is it.VAR_POSITIONAL for it in ours):
        return True
    ours = [it for it in ours if it.kind is not it.VAR_KEYWORD and it.name != "self"]
    names = [it.arg for it in theirs.args + theirs.kwonlyargs if it.arg != "self"]
    required = len(names) - len(theirs.defaults) - len(theirs.kwonlyargs)
    return (
        len(ours) >= len(names)
        # The compiled module's parameters have no names.
        and all(re.fullmatch(rf"{it.name}|arg\d", name) for it, name in zip(ours, names))
        and all(it.default is not it.empty for it in ours[required:])
    )


def gaps():
    """The official names that devmem lacks, or that take other arguments."""
    for name, statements in official_classes().items():
        kind = getattr(triton, name, None)
        if kind is None:
            yield name
            continue
        theirs, is_enum = members(statements), issubclass(kind, enum.Enum)
        sample = next(iter(kind)) if is_enum else kind  # only a member has `name` and `value`
        fields = list(getattr(kind, "__dataclass_fields__", None) or getattr(kind, "_fields", ()))
        in_order = [key for key, node in theirs.items() if isinstance(node, ast.AnnAssign)]
        if fields and fields[: len(in_order)] != in_order:
            yield f"{name}.__init__"
        for key, node in theirs.items():
            is_method = isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))
            if key not in fields and not hasattr(kind, key) and not hasattr(sample, key):
                yield f"{name}.{key}"
            elif is_method and not is_enum:
                ours = getattr(kind, key)
                if callable(ours) and not takes_the_same_calls(ours, node.args):
                    yield f"{name}.{key}"


def accounted_for():
    """The names in the first column of the manual's table, where the second gives a reason."""
    page = (ROOT / "docs" / "triton.md").read_text()
    table = page.partition("| Not as in the official package | Why |")[2].partition("\n\n")[0]
    rows = re.findall(r"^\| (.+?) \| (\w+ .+|`.+) \|$", table, re.M)
    return {name for names, _ in rows for name in re.findall(r"`([\w.]+)`", names)}


def test_the_manual_lists_exactly_what_is_missing_or_takes_other_arguments():
    assert set(gaps()) == accounted_for()


def test_the_whole_official_surface_was_read():
    found = {name: members(it) for name, it in official_classes().items()}
    assert len(found) > 30
    assert {"to_device", "memory_buffer", "__dlpack__"} <= found["Tensor"].keys()
    assert ("value" in found["Metric"], "CPU_PINNED" in found["MemoryType"]) == (True, True)


@pytest.mark.parametrize("stand_in", [None, lambda self, name: None], ids=["missing", "renamed"])
def test_a_new_gap_is_noticed(stand_in, monkeypatch):
    monkeypatch.delattr(triton.Server, "load")
    if stand_in:
        monkeypatch.setattr(triton.Server, "load", stand_in, raising=False)
    assert set(gaps()) - accounted_for() == {"Server.load"}


def test_each_error_has_the_official_base():
    errors = [it for it in official_classes() if it.endswith("Error")]
    assert len(errors) == 8
    assert all(issubclass(getattr(triton, it), triton.TritonError) for it in errors)
