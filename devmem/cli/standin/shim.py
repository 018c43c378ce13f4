"""`devmem shim`: provides a package named `onnxruntime`, whose module is devmem's binding."""

from __future__ import annotations

import argparse
import base64
import contextlib
import hashlib
import os
import shutil
import site
import sys
import sysconfig
import zipfile
from pathlib import Path

import devmem
from devmem.cli import console, signals
from devmem.cli.console import CommandError
from devmem.cli.standin.exec import STARTUP
from devmem.ort._standin import distribution

_MODULE = "onnxruntime/__init__.py"
_RECORDS = f"onnxruntime-*{distribution.LABEL}.dist-info"
_WHEEL = "Wheel-Version: 1.0\nGenerator: devmem\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_ALTERNATIVE = "`devmem exec -- COMMAND` runs one command on devmem, and changes nothing."


def execute(options: argparse.Namespace) -> int:
    if options.wheel is not None:
        console.show(str(_write_wheel(Path(options.wheel))))
    elif options.remove:
        folder = _site_packages()
        if _remove(folder):
            console.show(f"Removed the shim from {folder}")
        else:
            console.tell(f"There is no shim to remove in {folder}")
    else:
        folder = _site_packages()
        _install(folder)
        console.show(f"Installed onnxruntime {distribution.version()} in {folder}")
    return 0


def find() -> tuple[str, Path] | None:
    """The version and the folder of the shim, if that is what `import onnxruntime` finds."""
    for folder in _import_folders():
        if (folder / _MODULE).exists():
            records = [it.stem.partition("-")[2] for it in folder.glob(_RECORDS)]
            return (records[0], folder) if records and _is_ours(folder / _MODULE) else None
    return None


def is_damaged() -> bool:
    """Whether pip lists the shim though its module is gone, which another's uninstall can do."""
    return any(any(it.glob(_RECORDS)) and not (it / _MODULE).exists() for it in _import_folders())


def _files(**extra: str) -> dict[str, bytes]:
    """The shim's files by path, with `extra` ones in its dist-info folder. RECORD is the last."""
    info = f"onnxruntime-{distribution.version()}.dist-info"
    texts = {"METADATA": distribution.metadata(), "WHEEL": _WHEEL, "top_level.txt": "onnxruntime\n"}
    # Read as text, so that a clone with Windows line endings gives the same bytes.
    files = {_MODULE: (STARTUP / "onnxruntime.py").read_text("utf-8").encode()}
    files.update({f"{info}/{name}": text.encode() for name, text in {**texts, **extra}.items()})
    rows = [f"{path},sha256={_digest(data)},{len(data)}\n" for path, data in files.items()]
    return {**files, f"{info}/RECORD": "".join([*rows, f"{info}/RECORD,,\n"]).encode()}


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def _write_wheel(folder: Path) -> Path:
    """The same version always gives the same bytes, since lock files record a hash."""
    files, path = _files(), folder / f"onnxruntime-{distribution.version()}-py3-none-any.whl"
    folder.mkdir(parents=True, exist_ok=True)
    _check_writable(folder)
    with signals.replacing(str(path)) as file, zipfile.ZipFile(file, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = 3, 0o100644 << 16  # Unix's rw-r--r--
            archive.writestr(member, data)
    return path


def _install(folder: Path) -> None:
    """Writes the files as pip would, since an environment may have no pip."""
    _check_for_official(folder)
    is_managed = os.path.isfile(os.path.join(sysconfig.get_path("stdlib"), "EXTERNALLY-MANAGED"))
    if is_managed and sys.prefix == sys.base_prefix and folder != _devmem_folder():
        raise CommandError(
            f"the system's package manager owns {folder}: use a virtual environment.\n"
            f"{_ALTERNATIVE}"
        )
    files = _files(INSTALLER="devmem\n", REQUESTED="")
    _check_writable(folder, f"\n{_ALTERNATIVE}")
    with signals.unwinding():
        try:
            _remove(folder)
            for name, data in files.items():
                (folder / name).parent.mkdir(exist_ok=True)
                with signals.replacing(str(folder / name)) as file:
                    file.write(data)
        except BaseException:
            _remove(folder)
            with contextlib.suppress(OSError):
                (folder / _MODULE).parent.rmdir()
            raise


def _remove(folder: Path) -> bool:
    """Whether there was a shim. A module that another package wrote over the shim's stays."""
    module, records = folder / _MODULE, list(folder.glob(_RECORDS))
    is_ours = _is_ours(module)
    if is_ours or records:
        _check_writable(folder)
    for record in records:
        shutil.rmtree(record)
    if is_ours:
        cache = module.with_name("__pycache__")
        for path in [*cache.glob("__init__.*"), module]:
            path.unlink()
        for empty in (cache, module.parent):
            with contextlib.suppress(OSError):
                empty.rmdir()
    return is_ours or bool(records)


def _check_for_official(target: Path) -> None:
    """Refuses if the shim would overwrite another `onnxruntime`, or be hidden by one."""
    folders = _import_folders()
    for folder in [*(folders[: folders.index(target)] if target in folders else ()), target]:
        module = folder / _MODULE
        records = {*folder.glob("onnxruntime-*.*-info")} - {*folder.glob(_RECORDS)}
        if records or (os.path.lexists(module) and not _is_ours(module)):
            # onnxruntime-gpu and its like have the same folder.
            owners = [
                it.parent.name.partition("-")[0].replace("_", "-")
                for it in folder.glob("onnxruntime*.dist-info/RECORD")
                if _MODULE.encode() in it.read_bytes() and distribution.LABEL not in it.parent.name
            ]
            raise CommandError(
                f"the official package is in {folder}, and the shim never replaces it. "
                "To change over:\n"
                "  devmem install onnxruntime  # the library in use may be that package's\n"
                f"  pip uninstall {' '.join(owners) or 'onnxruntime'}\n"
                f"  devmem shim\n{_ALTERNATIVE}"
            )


def _check_writable(folder: Path, advice: str = "") -> None:
    if not os.access(folder, os.W_OK):
        raise CommandError(f"cannot write in {folder}: run this as its owner.{advice}")


def _is_ours(module: Path) -> bool:
    return module.is_file() and distribution.MARKER.encode() in module.read_bytes()


def _site_packages() -> Path:
    """This environment's, or the user's own if `pip install --user` put devmem there."""
    if sys.prefix == sys.base_prefix and _devmem_folder() == _real(site.getusersitepackages()):
        return _devmem_folder()
    return _real(sysconfig.get_path("purelib"))


def _import_folders() -> list[Path]:
    """`sys.path`, less the working directory that `python -m devmem` adds for itself alone."""
    folders = list(map(_real, sys.path))
    return folders[1:] if folders[0] == _real(os.curdir) else folders


def _devmem_folder() -> Path:
    return _real(os.path.dirname(devmem.__path__[0]))


def _real(path: str) -> Path:
    return Path(os.path.realpath(path))
