"""Turns the INPUT arguments into a model's inputs. A file's content tells its format."""

from __future__ import annotations

import contextlib
import io
import json
import math
import os
import posixpath
from collections.abc import Iterator, Sequence
from typing import IO, Any

from devmem import arrays, ort
from devmem.cli import archives, console, limits, models, npy
from devmem.cli.console import CommandError
from devmem.dtypes import DataType
from devmem.errors import DevmemError
from devmem.ort import items
from devmem.ort.signature import Kind, suggest
from devmem.tensor import Tensor

_CHUNK = 2**20
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_OTHER_FORMATS = {
    b"\x80": "a pickle, which devmem never loads",
    b"\x1f\x8b": "gzip-compressed",
    b"version https://git-lfs": "a git-LFS pointer",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
}
_RAISE_IT = "--max-input-size raises it"


class Inputs:
    """`values` are by name, with the model's own types. `paths` are the files that were read."""

    def __init__(self, session: ort.InferenceSession, arguments: Sequence[str], limit: int) -> None:
        self._declared = session.get_inputs()
        self._nodes = {
            it.name: it for it in self._declared + session.get_overridable_initializers()
        }
        self._limit, self._used = limit, 0
        self.values: dict[str, Any] = {}
        self.paths: list[str] = []
        for argument in arguments:
            with _about(argument if len(argument) < 200 else f"{argument[:60]}..."):
                self._add(*self._split(argument))
        missing = [
            it
            for it in self._declared
            if it.name not in self.values and it._kind.form != "optional"
        ]
        if missing:
            lines = ["give these inputs, each as NAME=FILE:", *models.listing(missing)]
            raise CommandError("\n".join(lines))

    def _split(self, argument: str) -> tuple[str | None, str]:
        """Both a name and a path may have "=" in them."""
        named = [name for name in self._nodes if argument.startswith(f"{name}=")]
        if os.path.exists(argument) or "=" not in argument:
            return None, argument
        name = max(named, key=len) if named else argument.partition("=")[0]
        return self._node(name).name, argument[len(name) + 1 :]

    def _add(self, name: str | None, source: str) -> None:
        path = os.path.expanduser(source)  # a shell may leave it as it is after "="
        if name is not None and not os.path.exists(path) and _looks_like_json(source):
            return self._add_json(name, "", source.encode(errors="surrogateescape"))
        if name is not None and path != "-" and not os.path.exists(path):
            raise CommandError("No such file, and it is not JSON, whose strings have double quotes")
        self.paths.append(path)
        stem = os.path.splitext(os.path.basename(path))[0]
        with self._opened(path) as (file, size):
            start = file.read(32)
            file.seek(0)
            if start.startswith(npy.MAGIC):
                return self._add_array(self._unnamed(name, stem), file, size)
            if start.startswith(_ZIP):
                return self._add_archive(name, stem, file)
            for signature, what in _OTHER_FORMATS.items():
                if start.startswith(signature):
                    raise CommandError(f"it is {what}. Inputs are .npy, .npz or JSON")
            if size > limits.JSON_BYTES:
                most = console.size(limits.JSON_BYTES)
                raise CommandError(f"it is not .npy or .npz, and the limit for JSON is {most}")
            return self._add_json(name, stem, file.read(size))

    @contextlib.contextmanager
    def _opened(self, path: str) -> Iterator[tuple[IO[bytes], int]]:
        """A file that can seek, and its size. A pipe is read, as far as the limit."""
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as given:
            file: IO[bytes] = given
            if not os.path.isfile(given.fileno()):
                file, most = io.BytesIO(given.read(len(npy.MAGIC))), self._limit
                if not file.read().startswith((npy.MAGIC, *_ZIP)):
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
                (it.filename.removesuffix(".npy"), it)
                for it in archive.infolist()
                if it.filename.endswith(".npy") and not it.filename.startswith("__MACOSX/")
            ]
            if not members:
                raise CommandError("it is an archive with no .npy array in it")
            if len(members) == 1 and (name is not None or members[0][0] == "arr_0"):
                members = [(self._unnamed(name, stem), members[0][1])]
            elif name is not None:
                held = [key for key, _ in members]
                members = [it for it in members if it[0] == name]
                if not members:
                    raise CommandError(f"it has no array {name!r}{suggest(name, held)}")
            self._check_room(sum(member.file_size for _, member in members))
            for key, member in members:
                # A folder of arrays that was zipped has its own name before each of theirs.
                short = posixpath.basename(key)
                with archive.open(member) as array:
                    known = short if key not in self._nodes and short in self._nodes else key
                    self._add_array(known, array, member.file_size)

    def _add_array(self, name: str, file: IO[bytes], size: int) -> None:
        node = self._unfilled(name)
        with _about(f"input {name!r}"):
            kind = node._kind.inner if node._kind.form == "optional" else node._kind
            if kind is None or kind.form != "tensor" or kind.dtype is None:
                raise CommandError(f"it is a {node.type}, which only JSON can give")
            header, dtype = npy.read_header(file, size), kind.dtype
            is_text, count = header.dtype.kind in "SU", math.prod(header.shape)
            if is_text != (dtype is DataType.BYTES):
                wanted, given = models.type_of(node), "strings" if is_text else header.dtype.name
                raise CommandError(f"the model wants {wanted}, and was given {given}")
            if is_text:
                _check_strings(count)
            kind.check(Tensor.of_bytes(b"", header.shape, dtype))  # the shape, before any data
            self._take_room(max(header.nbytes, count * dtype.itemsize))
            array = npy.read_data(file, header)
            if not is_text and array.dtype != dtype.numpy_dtype:
                array = arrays.cast(array, dtype)
                console.tell(
                    f"devmem: converted input {name!r} from {header.dtype.name} to {dtype}"
                )
            self.values[name] = array

    def _add_json(self, name: str | None, stem: str, data: bytes) -> None:
        document = _parse(data)
        if isinstance(document, dict) and name is None:
            given = document
        else:
            name = self._unnamed(name, stem)
            is_labelled = (
                isinstance(document, dict) and self._nodes[name].dtype and name in document
            )
            given = {name: document[name] if is_labelled else document}
        for key, value in given.items():
            node = self._unfilled(key)
            with _about(f"input {key!r}"):
                if not node._kind.is_supported:
                    raise CommandError(f"it is a {node.type}, which is not supported")
                if node.dtype and (value is None or isinstance(value, dict)):
                    raise CommandError("the model wants a number, a string or a list of them")
                _check_strings(_count_strings(value))
                item = items.convert(_with_integer_keys(value, node._kind), node._kind)
                self._take_room(sum(it.nbytes for it in items.tensors_in(item)))
                try:
                    self.values[key] = items.to_python(item, arrays.copy_out)
                except ValueError as error:  # numpy 1 stops at 32 dimensions
                    raise CommandError(str(error)) from None

    def _node(self, name: str) -> ort.NodeArg:
        if name not in self._nodes:
            raise CommandError(f"the model has no input {name!r}{suggest(name, self._nodes)}")
        return self._nodes[name]

    def _unfilled(self, name: str) -> ort.NodeArg:
        if name in self.values:
            raise CommandError(f"input {name!r} is given twice")
        return self._node(name)

    def _unnamed(self, name: str | None, stem: str) -> str:
        """Which input a lone value is for: the named one, the file's namesake, or the only one."""
        if name is not None:
            return name
        if stem in self._nodes:
            return stem
        if len(self._declared) != 1:
            lines = ["say which input it is, as NAME=FILE:", *models.listing(self._declared)]
            raise CommandError("\n".join(lines) if self._declared else "the model has no inputs")
        return self._declared[0].name

    def _check_room(self, nbytes: int) -> None:
        if self._used + nbytes > self._limit:
            total, limit = console.size(self._used + nbytes), console.size(self._limit)
            raise CommandError(
                f"the inputs would take {total}, and the limit is {limit}: {_RAISE_IT}"
            )

    def _take_room(self, nbytes: int) -> None:
        self._check_room(nbytes)
        self._used += nbytes


@contextlib.contextmanager
def _about(subject: str) -> Iterator[None]:
    try:
        yield
    except DevmemError as error:
        raise CommandError(f"{subject}: {error}") from None


def _looks_like_json(text: str) -> bool:
    with contextlib.suppress(ValueError):
        float(text)
        return True
    return text.lstrip().startswith(("[", "{", '"')) or text in ("true", "false", "null")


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
        return json.loads(data, object_pairs_hook=unique)
    except RecursionError:
        raise CommandError(f"it is nested more than {limits.RANK} deep") from None
    except UnicodeError as error:
        raise CommandError(f"it is not .npy, .npz or JSON in UTF-8 or UTF-16: {error}") from None
    except json.JSONDecodeError as error:
        near = error.doc[max(error.pos - 15, 0) : error.pos + 15]
        raise CommandError(f"it is not .npy, .npz or valid JSON: {error}, near {near!r}") from None
    except ValueError:
        raise CommandError("it has an integer of thousands of digits") from None


def _count_strings(value: Any) -> int:
    count, level = 0, [value]
    while level:
        count += sum(type(it) is str for it in level)
        level = [it for row in level if type(row) is list for it in row]
    return count


def _check_strings(count: int) -> None:
    if count > limits.STRINGS:
        raise CommandError(f"it has {count:,} strings, and the limit is {limits.STRINGS:,}")


def _with_integer_keys(value: Any, kind: Kind) -> Any:
    """JSON has only strings as keys."""
    if kind.inner is None:
        return value
    if kind.form == "optional":
        return _with_integer_keys(value, kind.inner)
    if kind.form == "seq" and isinstance(value, list):
        return [_with_integer_keys(it, kind.inner) for it in value]
    if kind.form == "map" and kind.dtype is not DataType.BYTES and isinstance(value, dict):
        with contextlib.suppress(ValueError):
            return {int(key): it for key, it in value.items()}
    return value
