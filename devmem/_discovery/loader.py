"""Finds and loads the native libraries, without trusting the working directory."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Iterable, Iterator
from typing import Callable, Generic, NamedTuple, TypeVar, Union

from devmem._core.locks import GlobalLock
from devmem.errors import LibraryError

PathLike = Union[str, os.PathLike[str]]
_Bound = TypeVar("_Bound")

SHIM_NOTE = "devmem.txt"
"""The file that `devmem shim` puts beside its links to the library."""

_WINDOWS = sys.platform == "win32"
_MACOS = sys.platform == "darwin"
# Nuitka marks the modules that it compiles, and does not set `sys.frozen`.
_FROZEN = getattr(sys, "frozen", False) or hasattr(sys.modules.get("__main__"), "__compiled__")
_LOADER_PATH = "PATH" if _WINDOWS else "DYLD_LIBRARY_PATH" if _MACOS else "LD_LIBRARY_PATH"
# Where a library may be, within a folder that the user or an installer names.
_SUBFOLDERS = ("", "lib", "lib64", "bin", "bin/x64", "bin/x86_64", "capi", "Library/bin")
_DIGITS = "0123456789"
# ONNX Runtime reads these as it loads, and some builds abort without them.
_CPU_LISTS = ("/sys/devices/system/cpu/possible", "/sys/devices/system/cpu/present")


class Spec(NamedTuple):
    """Where one library is usually found, and what to tell a user who lacks it.

    `wheel_folders` are relative to site-packages. `sdk_variables` are environment variables that
    name an SDK's folder, such as CUDA_HOME.
    """

    name: str
    sonames: tuple[str, ...]
    wheel_folders: tuple[str, ...]
    sdk_variables: tuple[str, ...]
    sdk_folders: tuple[str, ...]
    remedy: str
    stems: tuple[str, ...] = ()  # what its files are called, if that is not `name`

    @property
    def variable(self) -> str:
        """The environment variable with which a user chooses a copy."""
        return f"DEVMEM_{self.name.upper()}"

    def matches(self, filename: str) -> bool:
        """Whether `filename` is this library's, with any version and any hash from auditwheel."""
        stems = [stem for stem in self.stems or (self.name,) if stem in filename]
        if not stems:
            return False
        name, _, ending = filename.partition(".")
        name, dash, digest = name.removeprefix("lib").partition("-")
        if dash and (len(digest) < 8 or digest.strip(f"{_DIGITS}abcdef")):
            return False
        is_posix = ending.rstrip(f".{_DIGITS}") == "so" or ending.lstrip(f".{_DIGITS}") == "dylib"
        # With no "lib", it is a Python module, as NVIDIA's tensorrt_rtx.so is.
        is_library = ending == "dll" or (is_posix and filename.startswith("lib"))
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
    remedy='pip install "tensorrt-rtx-cu13-libs==1.7.*", or TensorRT 10 or 11',
)


class Attempt:
    """One step of a search that gave no library.

    `source` is where it was looking, such as "installed wheels". `found` says whether something was
    there, which could not be used.
    """

    def __init__(self, source: str, outcome: str, found: bool) -> None:
        self.source, self.outcome, self.found = source, outcome, found


class FailedSearch:
    """Why a library was not loaded. The LibraryError that `load` raises has it as `search`."""

    def __init__(self, name: str, attempts: list[Attempt], remedy: str) -> None:
        self.name, self.attempts, self.remedy = name, attempts, remedy

    def summary(self) -> str:
        """The error's message, without the remedy."""
        tried = "".join(f"\n  {it.source}: {it.outcome}" for it in self.attempts)
        return f"cannot load lib{self.name}. Tried:{tried}"


class Once(Generic[_Bound]):
    """A library that is loaded on first use, and stays for the life of the process."""

    def __init__(self, spec: Spec, bind: Callable[[ctypes.CDLL], _Bound]) -> None:
        self._spec, self._bind = spec, bind
        self._loading = GlobalLock()
        self.bound: _Bound | None = None
        self.path = ""

    def get(self, path: PathLike | None = None) -> _Bound:
        """The bound library. `path` matters only to the call that loads it."""
        if self.bound is None:
            with self._loading.lock:
                if self.bound is None:
                    bound, self.path = load(self._spec, self._bind, path)
                    self.bound = bound
        return self.bound

    def choose(self, path: PathLike) -> None:
        """Loads the copy at `path`. Raises LibraryError if another copy is already in use."""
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
    attempts: list[Attempt] = []
    seen = set()
    place = (os.environ.get(spec.variable) or None) if path is None else os.fspath(path)
    if place is not None:
        source = spec.variable if path is None else "the given path"
        places: Iterable[tuple[str, list[str]]] = [(f"{source} ({place})", _copies_at(spec, place))]
    else:
        places = searches(spec, attempts)

    for where, candidates in places:
        if not candidates:
            attempts.append(Attempt(where, "not there", found=False))
        for candidate in candidates:
            if candidate not in seen:
                seen.add(candidate)
                try:
                    _refuse_if_it_would_abort(spec, candidate)
                    return bind(open_library(candidate)), candidate
                except (OSError, AttributeError, ValueError) as error:
                    attempts.append(_failed_attempt(where, candidate, error))
    if place is not None:
        advice = remedy = f"Correct {source}, or leave it out to let devmem search."
    else:
        from devmem._discovery import sources

        remedy = sources.remedy(spec.name, spec.remedy, spec.variable)
        advice = f"To mend it: {remedy}"
    search = FailedSearch(spec.name, attempts, remedy)
    failure = LibraryError(f"{search.summary()}\n{advice}")
    failure.search = search  # type: ignore[attr-defined]
    raise failure


def open_library(path: str) -> ctypes.CDLL:
    """Loads one file, and any dependency in its folder that the system loader does not find."""
    tried: set[str] = set()
    while True:
        try:
            return ctypes.CDLL(path)
        except OSError as error:
            beside = os.path.join(os.path.dirname(path), _absent_file(error))
            if beside in {path, *tried} or not (os.path.isabs(path) and os.path.isfile(beside)):
                raise
            tried.add(beside)
            open_library(beside)


def searches(spec: Spec, attempts: list[Attempt]) -> Iterator[tuple[str, list[str]]]:
    """Yields each source with the paths of its copies, in the order that they are tried.

    An install folder that cannot be read is added to `attempts`, and the search goes on.
    """
    yield "already loaded in this process", loaded_copies(spec)
    wheels = [os.path.join(root, it) for root in import_roots() for it in spec.wheel_folders]
    in_wheels = {it: _is_the_shims(it) for it in _within(spec, wheels)}
    yield "installed wheels", [it for it, is_link in in_wheels.items() if not is_link]
    if _FROZEN:
        yield "beside the frozen program", _within(spec, [os.path.dirname(sys.executable)])
    try:
        yield "devmem install", _installed(spec)
    except LibraryError as error:
        attempts.append(Attempt("devmem install", str(error), found=True))
    prefixes = [sys.prefix] if os.path.isdir(os.path.join(sys.prefix, "conda-meta")) else []
    yield "the conda prefix", _within(spec, [*prefixes, os.environ.get("CONDA_PREFIX", "")])
    listed = os.environ.get(_LOADER_PATH, "")
    yield _LOADER_PATH, _within(spec, sorted(listed.split(os.pathsep), key=_is_part_of_windows))
    if not _WINDOWS and not _MACOS:  # macOS would try a bare name in the working directory
        if not listed or all(listed.replace(";", ":").split(":")):  # as an empty entry would here
            yield "the system loader", list(spec.sonames)
        yield "the system's folders", _system_copies(spec)
    folders = [os.environ.get(variable, "") for variable in spec.sdk_variables]
    yield "SDK folders", _within(spec, [*folders, *spec.sdk_folders, "/usr/local"])
    if links := [os.path.realpath(it) for it, is_link in in_wheels.items() if is_link]:
        yield "the shim's link", links  # for another user, whose home has no install


def loaded_copies(spec: Spec) -> list[str]:
    """The paths of the copies that this process has loaded. Only Linux tells."""
    try:
        with open("/proc/self/maps", errors="surrogateescape") as maps:
            rows = [line.rstrip("\n").split(maxsplit=5) for line in maps if "xp " in line]
    except OSError:
        return []
    return [row[5] for row in rows if len(row) == 6 and "x" in row[1] and _is_copy(spec, row[5])]


def full_path(spec: Spec, path: str) -> str:
    """Where a loaded library is, which the system loader may know by a bare name."""
    return path if os.path.isabs(path) else next(iter(loaded_copies(spec)), path)


def _failed_attempt(source: str, candidate: str, error: Exception) -> Attempt:
    from devmem._discovery import machine

    reason, is_path = str(error).removeprefix(f"{candidate}: "), os.path.isabs(candidate)
    if machine.is_foreign(candidate) if is_path else reason.startswith("wrong ELF class"):
        outcome = f"{candidate} is for another architecture than {machine.processor()}"
        return Attempt(source, outcome, found=False)
    return Attempt(source, f"{candidate}: {reason}", is_path or _absent_file(error) != candidate)


def _absent_file(error: Exception) -> str:
    """The file that glibc's or musl's loader says it cannot find, or "" for another error."""
    text = str(error).removeprefix("Error loading shared library ")
    name, _, reason = text.partition(": ")
    return name if reason.startswith(("cannot open shared object file", "No such file")) else ""


def _refuse_if_it_would_abort(spec: Spec, path: str) -> None:
    if spec is ONNXRUNTIME and sys.platform == "linux" and not all(map(os.path.exists, _CPU_LISTS)):
        from devmem._discovery import system_libraries

        if not _FROZEN and system_libraries.crashes_on_load(path):
            raise OSError(
                f"it crashes as it loads, and {os.path.dirname(_CPU_LISTS[0])}, where it reads "
                "about the processor, is missing here: mount /sys, or use another release"
            )


def _is_the_shims(path: str) -> bool:
    """Whether `devmem shim` put it there. Such a link must not outrank a newer install."""
    capi = os.path.dirname(path)
    # An official package may have been installed over the shim. Windows has copies, not links.
    is_copy = _WINDOWS and not os.path.exists(os.path.join(capi, "__init__.py"))
    return (is_copy or os.path.islink(path)) and os.path.exists(os.path.join(capi, SHIM_NOTE))


def _is_part_of_windows(folder: str) -> bool:
    """Windows keeps an old onnxruntime.dll for itself, in a folder that is early on every PATH."""
    root = os.environ.get("SYSTEMROOT") if _WINDOWS else None
    return bool(root) and os.path.normcase(f"{folder}/").startswith(os.path.normcase(f"{root}/"))


def _system_copies(spec: Spec) -> list[str]:
    """The distribution's copies for this architecture, each once, and the newest first."""
    from devmem._discovery import machine, system_libraries

    named = (it for it in system_libraries.paths() if _is_copy(spec, it) and os.path.isfile(it))
    copies = {os.path.realpath(it): None for it in named if not machine.is_foreign(it)}
    return sorted(copies, key=_version, reverse=True)


def _installed(spec: Spec, folder: str | None = None) -> list[str]:
    from devmem._discovery import installed  # imported late: most processes find a wheel first

    install = installed.read(folder or installed.folder_of(spec.name))
    return [install.library] if install else []


def _is_copy(spec: Spec, path: str) -> bool:
    return spec.matches(os.path.basename(path))


def import_roots() -> Iterator[str]:
    """`sys.path`, less the working directory that `python -m` and scripts put on it.

    The folder that devmem came from is trusted even then, as in a frozen application.
    """
    for root in sys.path:
        try:
            if root.endswith("-packages") or not os.path.samefile(root, os.curdir):
                yield root
        except (OSError, AttributeError):
            continue
    yield __file__.rpartition(os.path.join("devmem", "_discovery"))[0]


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
