"""Every off-by-one that can be written into `ranges` must fail a test in test_ranges."""

import ast
import copy
import types
from pathlib import Path

import pytest

from devmem import ranges
from tests import test_ranges

TREE = ast.parse(Path(ranges.__file__).read_text())
NEIGHBOUR = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}


def shifted(node, step):
    return ast.BinOp(copy.deepcopy(node), ast.Add(), ast.Constant(step))


def variants(node):
    """Strict for loose comparisons and back, and one more or less for literals and arithmetic."""
    if isinstance(node, ast.Compare):
        for position, operator in enumerate(node.ops):
            if type(operator) in NEIGHBOUR:
                changed = copy.deepcopy(node)
                changed.ops[position] = NEIGHBOUR[type(operator)]()
                yield changed
    elif isinstance(node, ast.BinOp) and not isinstance(node.op, ast.BitOr):
        yield from (shifted(node, 1), shifted(node, -1))
    elif isinstance(node, ast.Constant) and type(node.value) is int:
        yield from (ast.Constant(node.value + 1), ast.Constant(node.value - 1))


class Replace(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = ast.dump(old, include_attributes=True), new

    def visit(self, node):
        if ast.dump(node, include_attributes=True) == self.old:
            return self.new
        return self.generic_visit(node)


MUTANTS = [
    pytest.param(
        index,
        node,
        variant,
        id=f"line {node.lineno}: {ast.unparse(node)} -> {ast.unparse(variant)}",
    )
    for index, statement in enumerate(TREE.body)
    for node in ast.walk(statement)
    for variant in variants(node)
]


def failures(module, subject, monkeypatch):
    monkeypatch.setattr(test_ranges, "ranges", module)
    tests = [it for name, it in vars(test_ranges).items() if name.startswith(f"test_{subject}_")]
    assert tests, f"ranges.{subject} has no test"
    for test in tests:
        try:
            test()
        except Exception:
            yield test


def load(tree):
    module = types.ModuleType("mutant")
    exec(compile(ast.fix_missing_locations(tree), "mutant", "exec"), vars(module))
    return module


def test_the_unchanged_module_passes(monkeypatch):
    assert len(MUTANTS) > 50
    assert list(failures(load(TREE), "span", monkeypatch)) == []


@pytest.mark.parametrize(("index", "node", "variant"), MUTANTS)
def test_an_off_by_one_is_caught(index, node, variant, monkeypatch):
    tree = ast.Module(list(TREE.body), [])
    tree.body[index] = Replace(node, variant).visit(copy.deepcopy(TREE.body[index]))
    subject = getattr(TREE.body[index], "name", "constants")
    assert next(failures(load(tree), subject, monkeypatch), None)
