"""Finds and loads the native libraries. The working directory is never searched."""

from __future__ import annotations

import ctypes
import os
import sys
import threading
from collections.abc import Iterable, Iterator
from typing import Callable, Generic, NamedTuple, TypeVar, Union

from devmem.errors import LibraryError
from devmem.process import after_fork

PathLike = Union[str, "os.PathLike[str]"]
_Bound = TypeVar("_Bound")

_WINDOWS = sys.platform == "win32"
_MACOS = sys.platform == "darwin"
_LOADER_PATH = "PATH" if _WINDOWS else "DYLD_LIBRARY_PATH" if _MACOS else "LD_LIBRARY_PATH"
# Where a library may be, within a folder that the user or an installer names.
_SUBFOLDERS = ("", "lib", "lib64", "bin", "bin/x64", "bin/x86_64", "capi", "Library/bin")
_DIGITS = "0123456789"


class Spec(NamedTuple):
    """Where one library is usually found, and what to tell a user who lacks it."""

    name: str
    sonames: tuple[str, ...]
    wheel_folders: tuple[str, ...]
    sdk_variables: tuple[str, ...]
    sdk_folders: tuple[str, ...]
    remedy: str
    stems: tuple[str, ...] = ()  # what its files are called, if that is not `name`

    @property
    def variable(self) -> str:
        return f"DEVMEM_{self.name.upper()}"

    def matches(self, filename: str) -> bool:
        """Allows for versions and for the hash that wheel repair tools add."""
        stems = [stem for stem in self.stems or (self.name,) if stem in filename]
        if not stems:
            return False
        name, _, ending = filename.partition(".")
        name, dash, digest = name.removeprefix("lib").partition("-")
        if dash and (len(digest) < 8 or digest.strip(f"{_DIGITS}abcdef")):
            return False
        is_library = (
            ending == "dll"
            or ending.rstrip(f".{_DIGITS}") == "so"
            or ending.lstrip(f".{_DIGITS}") == "dylib"
        )
        # On Windows the version is in the name: cudart64_12.dll, tensorrt_rtx_1_6.dll
        while name.rpartition("_")[2].isdigit():
            name = name.rpartition("_")[0].removesuffix("64")
        return is_library and name in stems


ONNXRUNTIME = Spec(
    "onnxruntime",
    sonames=("libonnxruntime.so.1", "libonnxruntime.so"),
    wheel_folders=("onnxruntime/capi",),
    sdk_variables=(),
    sdk_folders=("/opt/onnxruntime", "/opt/tritonserver/backends/onnxruntime", "/opt/homebrew"),
    remedy='devmem install onnxruntime, or pip install "onnxruntime>=1.19"',
)
CUDART = Spec(
    "cudart",
    sonames=("libcudart.so.13", "libcudart.so.12", "libcudart.so.11.0", "libcudart.so"),
    wheel_folders=("nvidia/cu13", "nvidia/cuda_runtime"),
    sdk_variables=("CUDA_HOME", "CUDA_PATH"),
    sdk_folders=("/usr/local/cuda", "/opt/cuda"),
    remedy="devmem install cudart, or pip install nvidia-cuda-runtime (add -cu12 for CUDA 12)",
)
TRITONSERVER = Spec(
    "tritonserver",
    sonames=("libtritonserver.so",),
    wheel_folders=("nvidia_pytriton.libs",),
    sdk_variables=(),
    sdk_folders=("/opt/tritonserver",),
    remedy="devmem install triton, or pip install nvidia-pytriton (which needs numpy<2)",
)

TENSORRT = Spec(
    "tensorrt",
    stems=("nvinfer", "tensorrt_rtx", "nvinfer_lean"),
    sonames=(
        *("libnvinfer.so.11", "libnvinfer.so.10", "libtensorrt_rtx.so.1"),
        *("libnvinfer_lean.so.11", "libnvinfer_lean.so.10"),
        "libnvinfer.so.8",  # so that the error says why it will not do
    ),
    wheel_folders=("tensorrt_libs", "tensorrt_rtx_libs", "tensorrt_lean_libs"),
    sdk_variables=("TENSORRT_ROOT",),
    sdk_folders=("/opt/tensorrt", "/usr/local/tensorrt"),
    remedy='pip install "tensorrt-rtx-cu13-libs==1.6.*", or TensorRT 10 or 11',
)


class Once(Generic[_Bound]):
    """A library that is loaded on first use, and stays for the life of the process."""

    def __init__(self, spec: Spec, bind: Callable[[ctypes.CDLL], _Bound]) -> None:
        self._spec, self._bind = spec, bind
        self._lock = threading.RLock()
        self.bound: _Bound | None = None
        self.path = ""
        after_fork(lambda: setattr(self, "_lock", threading.RLock()))

    def get(self, path: PathLike | None = None) -> _Bound:
        if self.bound is None:
            with self._lock:
                if self.bound is None:
                    bound, self.path = load(self._spec, self._bind, path)
                    self.bound = bound
        return self.bound

    def choose(self, path: PathLike) -> None:
        self.get(path)
        if os.path.realpath(self.path) not in map(os.path.realpath, _copies_at(self._spec, path)):
            raise LibraryError(f"cannot load {os.fspath(path)}: {self.path} is in use already")


def load(
    spec: Spec, bind: Callable[[ctypes.CDLL], _Bound], path: PathLike | None = None
) -> tuple[_Bound, str]:
    """Returns `bind(library)` and the path, for the first copy that loads and that `bind` takes.

    `bind` refuses a copy by raising OSError, or AttributeError for a missing symbol. A `path` or
    the spec's environment variable ends the search there, whether or not it works.
    """
    tried: list[str] = []
    seen = set()
    setting = os.environ.get(spec.variable)
    if path is not None or setting:
        place = str(setting) if path is None else os.fspath(path)
        source = spec.variable if path is None else "the given path"
        places: Iterable[tuple[str, list[str]]] = [(f"{source} ({place})", _copies_at(spec, place))]
        advice = f"Correct {source}, or leave it out to let devmem search."
    else:
        places = searches(spec, tried.append)
        advice = f"To mend it: {spec.remedy}, or set {spec.variable} to the library or its folder."

    for source, candidates in places:
        if not candidates:
            tried.append(f"{source}: not there")
        for candidate in candidates:
            if candidate not in seen:
                seen.add(candidate)
                try:
                    return bind(open_library(candidate)), candidate
                except (OSError, AttributeError, ValueError) as error:
                    reason = str(error).removeprefix(f"{candidate}: ")
                    tried.append(f"{source}: {candidate}: {reason}")
    raise LibraryError("\n  ".join([f"cannot load lib{spec.name}. Tried:", *tried]) + f"\n{advice}")


def open_library(path: str) -> ctypes.CDLL:
    """Also loads what it needs from its own folder, where some wheels put what it cannot find."""
    tried: set[str] = set()
    while True:
        try:
            return ctypes.CDLL(path)
        except OSError as error:
            missing = str(error).partition(": cannot open shared object file")[0]
            beside = os.path.join(os.path.dirname(path), missing)
            if beside in {path, *tried} or not (os.path.isabs(path) and os.path.isfile(beside)):
                raise
            tried.add(beside)
            open_library(beside)


def searches(spec: Spec, complain: Callable[[str], object]) -> Iterator[tuple[str, list[str]]]:
    """Each place and the copies in it, in order. `complain` hears of an unreadable install."""
    yield "already loaded in this process", loaded_copies(spec)
    wheels = [os.path.join(root, it) for root in _import_roots() for it in spec.wheel_folders]
    yield "installed wheels", _within(spec, wheels)
    try:
        yield "devmem install", _installed(spec)
    except LibraryError as error:  # another devmem's folder must not keep this one from the rest
        complain(f"devmem install: {error}")
    prefixes = [sys.prefix] if os.path.isdir(os.path.join(sys.prefix, "conda-meta")) else []
    yield "the conda prefix", _within(spec, [*prefixes, os.environ.get("CONDA_PREFIX", "")])
    yield _LOADER_PATH, _within(spec, os.environ.get(_LOADER_PATH, "").split(os.pathsep))
    if not _WINDOWS and not _MACOS:  # macOS would try a bare name in the working directory
        yield "the system loader", list(spec.sonames)
    folders = [os.environ.get(variable, "") for variable in spec.sdk_variables]
    yield "SDK folders", _within(spec, [*folders, *spec.sdk_folders, "/usr/local"])


def loaded_copies(spec: Spec) -> list[str]:
    try:
        with open("/proc/self/maps", errors="surrogateescape") as maps:
            rows = [line.rstrip("\n").split(maxsplit=5) for line in maps if "xp " in line]
    except OSError:
        return []
    return [row[5] for row in rows if len(row) == 6 and "x" in row[1] and _is_copy(spec, row[5])]


def _installed(spec: Spec, folder: str | None = None) -> list[str]:
    from devmem import installed  # only now, since most processes find a wheel first

    install = installed.read(folder or installed.folder_of(spec.name))
    return [install.library] if install else []


def _is_copy(spec: Spec, path: str) -> bool:
    return spec.matches(os.path.basename(path))


def _import_roots() -> Iterator[str]:
    """`sys.path`, less the working directory that `python -m` and scripts put on it."""
    for root in sys.path:
        try:
            if root.endswith("-packages") or not os.path.samefile(root, os.curdir):
                yield root
        except (OSError, AttributeError):
            continue


def _copies_at(spec: Spec, path: PathLike) -> list[str]:
    """The file that a user named, or the copies in the folder or the install that they named."""
    place = os.path.abspath(os.path.expanduser(path))
    return [place] if os.path.isfile(place) else _within(spec, [place]) or _installed(spec, place)


def _within(spec: Spec, folders: Iterable[str]) -> list[str]:
    """The copies under those `folders` that are absolute, the newest of each folder first."""
    found = []
    for root in filter(os.path.isabs, folders):
        for subfolder in _SUBFOLDERS:
            folder = os.path.normpath(os.path.join(root, subfolder))
            try:
                paths = [os.path.join(folder, name) for name in sorted(os.listdir(folder))]
            except OSError:
                continue
            found += sorted((it for it in paths if _is_copy(spec, it)), key=_version, reverse=True)
    return found


def _version(path: str) -> list[int]:
    digits = "".join(it if it in _DIGITS else " " for it in os.path.basename(path))
    return [int(number) for number in digits.split()]
