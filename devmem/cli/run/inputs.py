"""Turns the INPUT arguments into a model's inputs. A file's content tells its format."""

from __future__ import annotations

import contextlib
import io
import json
import math
import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import IO, Any
from urllib.parse import unquote

from devmem import ort
from devmem._core.blocks import contextmanager
from devmem._core.diagnose import ZIP, file_type, suggest
from devmem._tensor import arrays
from devmem._tensor.view import TensorView
from devmem.cli import archives, console
from devmem.cli.console import CommandError, errors_about
from devmem.cli.run import decimals, limits, models, npy, tensor_proto
from devmem.dtypes import INTEGER_KINDS, DataType
from devmem.ort._native.types import type_of
from devmem.ort._values import items
from devmem.ort._values.inputs import convert
from devmem.ort.signature import ValueType

_CHUNK, _START = 2**20, 2**12
_FORMATS = ".npy, .npz, an ONNX tensor or JSON"
# The start of a table: a cell and a separator, or else a word and then a number.
_TABLE = re.compile(r"""("[^"\\]*"|[^"\n]*?)[,;\t]\s*\S|("\w*"|[-+.\w]+)\s+[-+.]?\d""")
_RAISE_IT = "--max-input-size raises it"


class Inputs:
    """Reads the INPUT `arguments` for a session, within `limit` bytes in all.

    `values` then holds each input by name, in the model's own type, and `paths` lists the files
    that were read. A bad input is a CommandError.
    """

    def __init__(self, session: ort.InferenceSession, arguments: Sequence[str], limit: int) -> None:
        self._declared = session.get_inputs()
        self.nodes = {it.name: it for it in self._declared + session.get_overridable_initializers()}
        self._limit, self._used = limit, 0
        self.values: dict[str, Any] = {}
        self.paths: list[str] = []
        for argument in arguments:
            with errors_about(argument if len(argument) < 200 else f"{argument[:60]}..."):
                self._add(*self._split(argument))

    def missing(self) -> list[ort.NodeArg]:
        """The inputs that the model requires, and that have no value yet."""
        absent = (it for it in self._declared if it.name not in self.values)
        return [it for it in absent if type_of(it).form != "optional"]

    def check_complete(self) -> None:
        if missing := self.missing():
            lines = ["give these inputs, each as NAME=FILE:", *models.listing(missing)]
            raise CommandError("\n".join([*lines, "Or let --random make them up."]))

    def _split(self, argument: str) -> tuple[str | None, str]:
        """Splits NAME=SOURCE. The name is optional, and both parts may have "=" in them."""
        named = [name for name in self.nodes if argument.startswith(f"{name}=")]
        if os.path.exists(argument) or "=" not in argument:
            return None, argument
        name = max(named, key=len) if named else argument.partition("=")[0]
        return self.node(name).name, argument[len(name) + 1 :]

    def _add(self, name: str | None, source: str) -> None:
        path = os.path.expanduser(source)  # a shell may leave it as it is after "="
        if name is not None and not os.path.exists(path) and _looks_like_json(source):
            return self._add_json(name, "", source.encode(errors="surrogateescape"))
        if name is not None and path != "-" and not os.path.exists(path):
            raise CommandError("No such file, and it is not JSON, whose strings have double quotes")
        self.paths.append(path)
        stem = os.path.splitext(os.path.basename(path))[0]
        with self._opened(path) as (file, size):
            start = file.read(_START)
            file.seek(0)
            if start.startswith(npy.MAGIC):
                return self._add_array(self._name_for(name, stem), npy.Array(file, size))
            if start.startswith(ZIP):
                return self._add_archive(name, stem, file)
            if tensor_proto.starts(start):
                return self._add_tensor(name, stem, tensor_proto.Tensor(file, path))
            if what := file_type(start) or _other_than_json(start):
                raise CommandError(f"it is {what}. An input is {_FORMATS}")
            if size > limits.JSON_BYTES:
                most = console.size(limits.JSON_BYTES)
                raise CommandError(f"the limit for JSON is {most}: save it as .npy or .npz")
            return self._add_json(name, stem, file.read(size))

    @contextmanager
    def _opened(self, path: str) -> Iterator[tuple[IO[bytes], int]]:
        """A file that can seek, and its size. A pipe is read, as far as the limit."""
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as given:
            file: IO[bytes] = given
            if not os.path.isfile(given.fileno()):
                file, most = io.BytesIO(), self._limit
                file.write(start := given.read(_START))
                if not (start.startswith((npy.MAGIC, *ZIP)) or tensor_proto.starts(start)):
                    most = min(most, limits.JSON_BYTES)
                while file.tell() <= most and (chunk := given.read(_CHUNK)):
                    file.write(chunk)
            size = file.seek(0, os.SEEK_END)
            if size > self._limit:
                raise CommandError(
                    f"it is over the limit of {console.size(self._limit)}: {_RAISE_IT}"
                )
            file.seek(0)
            yield file, size

    def _add_archive(self, name: str | None, stem: str, file: IO[bytes]) -> None:
        with archives.opened(file) as archive:
            members = [
                (self._input_in(it.filename.removesuffix(".npy")), it)
                for it in archive.infolist()
                if it.filename.endswith(".npy") and not it.filename.startswith("__MACOSX/")
            ]
            if not members:
                raise CommandError("it is an archive with no .npy array in it")
            if len(members) == 1 and (name is not None or members[0][0] == "arr_0"):
                members = [(self._name_for(name, stem), members[0][1])]
            elif name is not None:
                held = [key for key, _ in members]
                members = [it for it in members if it[0] == name]
                if not members:
                    raise CommandError(f"it has no array {name!r}{suggest(name, held)}")
            self._check_limit(sum(member.file_size for _, member in members))
            for key, member in members:
                # A folder of arrays that was zipped has its own name before each of theirs.
                short = posixpath.basename(key)
                with archive.open(member) as array, errors_about(repr(member.filename)):
                    known = short if key not in self.nodes and short in self.nodes else key
                    self._add_array(known, npy.Array(array, member.file_size))

    def _input_in(self, key: str) -> str:
        """The input that an archive's `key` means, which -o may have percent-encoded."""
        return unquote(key) if key not in self.nodes and unquote(key) in self.nodes else key

    def _add_tensor(self, name: str | None, stem: str, tensor: tensor_proto.Tensor) -> None:
        if name is None and tensor.name in self.nodes:
            name = tensor.name
        # The number counts before the file's name does: Keras calls its first input "input_1".
        if name is None and (numbered := re.fullmatch("input_([0-9]+)", stem)):
            index = int(numbered[1])
            name = (self._declared[index] if index < len(self._declared) else self.node(stem)).name
        self._add_array(self._name_for(name, stem), tensor)

    def _add_array(self, name: str, source: npy.Array | tensor_proto.Tensor) -> None:
        node = self._node_to_fill(name)
        with errors_about(f"input {name!r}"):
            declared = type_of(node)
            kind = declared.inner if declared.form == "optional" else declared
            if kind is None or kind.form != "tensor" or kind.dtype is None:
                raise CommandError(f"it is a {node.type}, which only JSON can give")
            shape, stored, dtype = source.shape, source.dtype, kind.dtype
            is_text, count = stored.kind in "SUO", math.prod(shape)
            if is_text != (dtype is DataType.BYTES):
                wanted, given = models.type_name(node), "strings" if is_text else stored.name
                raise CommandError(f"the model wants {wanted}, and was given {given}")
            if is_text:
                check_strings(count)
            kind.check(TensorView.of_bytes(b"", shape, dtype))  # the shape, before any data
            self.reserve(max(source.nbytes, count * dtype.itemsize))
            array = source.read()
            if not is_text and array.dtype != dtype.numpy_dtype:
                array = arrays.cast(array, dtype)
                console.tell(f"devmem: converted input {name!r} from {stored.name} to {dtype}")
            self.values[name] = array

    def _add_json(self, name: str | None, stem: str, data: bytes) -> None:
        document = _parse(data)
        if isinstance(document, dict) and name is None:
            given = document
        else:
            name = self._name_for(name, stem)
            is_labelled = isinstance(document, dict) and self.nodes[name].dtype and name in document
            given = {name: document[name] if is_labelled else document}
        for key, value in given.items():
            node = self._node_to_fill(key)
            kind = type_of(node)
            with errors_about(f"input {key!r}"):
                if not kind.is_supported:
                    raise CommandError(f"it is a {node.type}, which is not supported")
                if node.dtype and (value is None or isinstance(value, dict)):
                    raise CommandError("the model wants a number, a string or a list of them")
                check_strings(_count_strings(value))
                if _holds_integers(kind):
                    value = decimals.for_integers(value)
                item = convert(_with_integer_keys(value, kind), kind)
                self.reserve(sum(it.nbytes for it in items.tensors_in(item)))
                try:
                    self.values[key] = items.to_python(item, self._copy_out)
                except ValueError as error:  # numpy 1 stops at 32 dimensions
                    raise CommandError(str(error)) from None

    def node(self, name: str) -> ort.NodeArg:
        if name not in self.nodes:
            raise CommandError(f"the model has no input {name!r}{suggest(name, self.nodes)}")
        return self.nodes[name]

    def _node_to_fill(self, name: str) -> ort.NodeArg:
        """The input called `name`, which must have no value yet."""
        if name in self.values:
            raise CommandError(f"input {name!r} is given twice")
        return self.node(name)

    def _name_for(self, name: str | None, stem: str) -> str:
        """Which input a lone value is for: the named one, the file's namesake, or the only one."""
        if name is not None:
            return name
        if stem in self.nodes:
            return stem
        if len(self._declared) != 1:
            lines = ["say which input it is, as NAME=FILE:", *models.listing(self._declared)]
            raise CommandError("\n".join(lines) if self._declared else "the model has no inputs")
        return self._declared[0].name

    def _check_limit(self, nbytes: int) -> None:
        if self._used + nbytes > self._limit:
            total, limit = console.size(self._used + nbytes), console.size(self._limit)
            raise CommandError(
                f"the inputs would take {total}, and the limit is {limit}: {_RAISE_IT}"
            )

    def _copy_out(self, tensor: TensorView) -> Any:
        """`tensors_in` leaves out an item's strings, so they are counted here."""
        if tensor.holds_strings:
            self.reserve(tensor.nbytes)
        return arrays.copy_out(tensor)

    def reserve(self, nbytes: int) -> None:
        """Counts `nbytes` more against the limit, or raises CommandError."""
        self._check_limit(nbytes)
        self._used += nbytes


def _looks_like_json(text: str) -> bool:
    with contextlib.suppress(ValueError):
        float(text)
        return True
    return text.lstrip().startswith(("[", "{", '"')) or text in ("true", "false", "null")


def _other_than_json(start: bytes) -> str | None:
    """What a file is, as the words after "it is", if its start shows that it is not JSON."""
    text = start.decode(json.detect_encoding(start), "replace").lstrip()
    if text.startswith(("[", "{")):
        return None
    if re.search(r"[\x00-\x08]", text):
        return "a binary file of another kind"
    return "a table, such as CSV, which numpy.loadtxt reads" if _TABLE.match(text) else None


def _parse(data: bytes) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members: dict[str, Any] = {}
        for key, value in pairs:
            if key in members:
                raise CommandError(f"{key!r} is given twice")
            members[key] = value
        return members

    if not data.strip():
        raise CommandError("it is empty")
    try:
        return json.loads(data, object_pairs_hook=unique, parse_float=decimals.parse)
    except RecursionError:
        raise CommandError(f"it is nested more than {limits.RANK} deep") from None
    except UnicodeError:
        raise CommandError(f"it is not {_FORMATS} in UTF-8, UTF-16 or UTF-32") from None
    except json.JSONDecodeError as error:
        near = error.doc[max(error.pos - 15, 0) : error.pos + 15]
        raise CommandError(f"it is not {_FORMATS}: {error}, near {near!r}") from None
    except ValueError:
        raise CommandError("it has an integer of thousands of digits") from None


def _count_strings(value: Any) -> int:
    count, level = 0, [value]
    while level:
        count += sum(type(it) is str for it in level)
        level = [it for row in level if type(row) is list for it in row]
    return count


def check_strings(count: int) -> None:
    if count > limits.STRINGS:
        raise CommandError(f"it has {count:,} strings, and the limit is {limits.STRINGS:,}")


def _holds_integers(kind: ValueType) -> bool:
    if kind.inner is not None:
        return _holds_integers(kind.inner)
    return kind.dtype is not None and kind.dtype.kind in INTEGER_KINDS


def _with_integer_keys(value: Any, kind: ValueType) -> Any:
    """Turns the keys of maps into integers where the model wants those: JSON has only strings."""
    if kind.inner is None:
        return value
    if kind.form == "optional":
        return _with_integer_keys(value, kind.inner)
    if kind.form == "seq" and isinstance(value, list):
        return [_with_integer_keys(it, kind.inner) for it in value]
    if kind.form == "map" and kind.dtype is not DataType.BYTES and isinstance(value, dict):
        with contextlib.suppress(ValueError):
            numbered = {int(key): it for key, it in value.items()}
            if len(numbered) < len(value):
                raise CommandError("two of its keys are the same integer")
            return numbered
    return value
