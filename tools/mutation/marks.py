"""Finds the mutants from marks in the source, which move with the code when it is refactored.

A comment `# needed: REASON`, after a statement or on the line above it, says that a test must
fail without what the statement does:

    def                    each statement or `with` that calls a function of that name goes
    with, while, a call    it goes, and the body of a `with` stays
    if                     its condition is reversed
    assignment, return     a list loses each item in turn. In a tuple each becomes None, as does
                           the last argument of a call, or else the whole value

CUDA's own waits and device switches need no mark.
"""

from __future__ import annotations

import ast
import io
import tokenize
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

MARK = "# needed:"
_NATIVE = {
    *("cudaDeviceSynchronize", "cudaStreamSynchronize"),
    *("cudaStreamWaitEvent", "cudaSetDevice"),
}
_NO_SCOPE = "memoryview(b'')"  # a context manager that needs no import


class Mutant(NamedTuple):
    name: str
    """Its file, its function and the change, but no line number."""
    path: str
    line: int
    source: str


def find(sources: Mapping[str, str]) -> list[Mutant]:
    """The mutants of `sources`, which has each file's text by its path."""
    trees = {path: ast.parse(text) for path, text in sources.items()}
    marked = {path: list(_marked(path, sources[path], tree)) for path, tree in trees.items()}
    functions = {it.name for each in marked.values() for it in each if type(it) is ast.FunctionDef}
    mutants, seen = [], Counter[str]()
    for path, tree in trees.items():
        changes = [change for statement in marked[path] for change in _changes(statement)]
        changes += _without_calls(tree, functions | _NATIVE)
        for node, text in sorted(changes, key=lambda it: (it[0].lineno, it[0].col_offset)):
            name = f"{path} {_function_around(tree, node)}: {ast.unparse(node)} -> {text}"
            seen[name] += 1
            name += f" ({seen[name]})" if seen[name] > 1 else ""
            mutants.append(Mutant(name, path, node.lineno, _replaced(sources[path], node, text)))
    return mutants


def _marked(path: str, source: str, tree: ast.Module) -> Iterator[ast.stmt]:
    statements = [it for it in ast.walk(tree) if isinstance(it, ast.stmt)]
    statements.sort(key=lambda it: it.lineno)
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT and MARK in token.string:
            line = token.start[0]
            if token.line.strip() == token.string:
                statement = next((it for it in statements if it.lineno > line), None)
            else:
                earlier = (it for it in statements if it.lineno <= line)
                statement = max(earlier, key=lambda it: it.lineno)
            if statement is None or not (type(statement) is ast.FunctionDef or _changes(statement)):
                raise ValueError(f"{path}:{line}: this mark is on nothing that can be taken out")
            yield statement


def _changes(statement: ast.stmt) -> list[tuple[ast.expr, str]]:
    """Each is an expression, and the source that replaces it."""
    if isinstance(statement, ast.With):
        return [(it.context_expr, _NO_SCOPE) for it in statement.items]
    if isinstance(statement, ast.While):
        return [(statement.test, "False")]
    if isinstance(statement, ast.If):
        return [(statement.test, f"not ({ast.unparse(statement.test)})")]
    if isinstance(statement, ast.Expr):
        return [(statement.value, "None")]
    if not isinstance(statement, (ast.Assign, ast.AnnAssign, ast.Return)) or not statement.value:
        return []
    value = statement.value
    if isinstance(value, ast.List):
        return [(it, "*()") for it in value.elts]
    if isinstance(value, ast.Tuple):
        return [(it, "None") for it in value.elts]
    if isinstance(value, ast.Call):
        value = [value, *value.args, *(it.value for it in value.keywords)][-1]
    return [(value, "None")]


def _without_calls(tree: ast.Module, names: set[str]) -> Iterator[tuple[ast.expr, str]]:
    foreign = {
        alias.asname or alias.name
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and not (node.module or "").startswith("devmem")
        for alias in node.names
    }

    def is_named(node: ast.expr) -> bool:
        callee = node.func if isinstance(node, ast.Call) else None
        if isinstance(callee, ast.Name):
            return callee.id in names - foreign
        return isinstance(callee, ast.Attribute) and callee.attr in names

    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and is_named(node.value):
            yield node.value, "None"
        elif isinstance(node, ast.withitem) and is_named(node.context_expr):
            yield node.context_expr, _NO_SCOPE


def _function_around(tree: ast.Module, node: ast.expr) -> str:
    scopes = (it for it in ast.walk(tree) if isinstance(it, (ast.FunctionDef, ast.ClassDef)))
    return ".".join(it.name for it in scopes if it.lineno <= node.lineno <= (it.end_lineno or 0))


def _replaced(source: str, node: ast.expr, text: str) -> str:
    lines = source.encode().splitlines(keepends=True)  # ast counts columns in bytes
    last = node.end_lineno or node.lineno
    before = [*lines[: node.lineno - 1], lines[node.lineno - 1][: node.col_offset]]
    after = [lines[last - 1][node.end_col_offset :], *lines[last:]]
    return b"".join([*before, text.encode(), *after]).decode()
