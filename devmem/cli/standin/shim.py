"""`devmem shim`: provides a package named `onnxruntime`, whose module is devmem's binding."""

from __future__ import annotations

import argparse
import contextlib
import filecmp
import os
import shutil
import site
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import devmem
from devmem._discovery import installed, loader
from devmem.cli import console, signals
from devmem.cli.console import CommandError
from devmem.cli.standin import wheels
from devmem.cli.standin.wheels import MODULE
from devmem.ort._standin import PACKAGE, distribution, subpackages
from devmem.ort._standin import folder as package

_CAPI = f"{PACKAGE}/capi"
_NOTE = "`devmem shim` put the library here, for other packages that look for it.\n"
_ALTERNATIVE = "`devmem exec -- COMMAND` runs one command on devmem, and changes nothing."


class Shim(NamedTuple):
    """An installed shim. `projects` are the names that pip knows it by."""

    version: str
    folder: Path
    projects: list[str]

    def links_to(self, library: str) -> bool:
        """Whether other packages find that very library in the shim's folder."""
        link = self.folder / _CAPI / os.path.basename(library)
        if link.is_symlink():
            return link.exists() and link.samefile(library)
        return link.exists() and filecmp.cmp(link, library, shallow=False)


def execute(options: argparse.Namespace) -> int:
    projects = [PACKAGE, *options.names]
    if options.remove and options.names:
        raise CommandError(f"--remove takes out every name. For one: pip uninstall {projects[1]}")
    if options.wheel is not None:
        distribution.version()  # which fails with no library, before any folder is made
        Path(options.wheel).mkdir(parents=True, exist_ok=True)
        _check_writable(Path(options.wheel))
        console.show(
            *(str(wheels.write(it, Path(options.wheel))) for it in dict.fromkeys(projects))
        )
    elif options.remove:
        folder = _site_packages()
        if _remove(folder):
            console.show(f"Removed the shim from {folder}")
        else:
            console.tell(f"There is no shim to remove in {folder}")
    else:
        install(_site_packages(), projects)
    return 0


def find() -> Shim | None:
    """The shim, if that is what `import onnxruntime` finds."""
    for folder in _import_folders():
        if (folder / MODULE).exists():
            versions = _versions(folder)
            is_shim = PACKAGE in versions and _is_ours(folder / MODULE)
            return Shim(versions[PACKAGE], folder, [*versions]) if is_shim else None
    return None


def is_damaged() -> bool:
    """Whether pip lists the shim though its module is gone, which another's uninstall can do."""
    return any(PACKAGE in _versions(it) and not (it / MODULE).exists() for it in _import_folders())


def install(folder: Path, projects: Iterable[str]) -> None:
    """Writes the files as pip would, since an environment may have no pip. Earlier names stay."""
    projects = [*dict.fromkeys([*projects, *_versions(folder)])]
    _check_for_official(folder, projects)
    is_managed = os.path.isfile(os.path.join(sysconfig.get_path("stdlib"), "EXTERNALLY-MANAGED"))
    if is_managed and sys.prefix == sys.base_prefix and folder != _devmem_folder():
        raise CommandError(
            f"the system's package manager owns {folder}: use a virtual environment.\n"
            f"{_ALTERNATIVE}"
        )
    contents, links = _contents(folder)
    files: dict[str, bytes] = {}
    for project in projects:
        own = (contents, links) if project == PACKAGE else ({}, {})
        files |= wheels.files(project, *own, INSTALLER="devmem\n", REQUESTED="")
    _check_writable(folder, f"\n{_ALTERNATIVE}")
    with signals.unwinding():
        try:
            _remove(folder)
            for name, data in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                if name in contents and name != MODULE:
                    (folder / name).write_bytes(data)
                    continue
                with signals.replacing(str(folder / name)) as file:
                    file.write(data)
            for library in links.values():
                package.link(library, folder / _CAPI)
        except BaseException:
            _remove(folder)
            _remove_empty(folder, (folder / it for it in files))
            raise
    console.show(f"Installed {' and '.join(projects)} {distribution.version()} in {folder}")


def _contents(folder: Path) -> tuple[dict[str, bytes], dict[str, Path]]:
    """The shim's files and its links by path, less any path at which the user has a file."""
    inside = folder / PACKAGE
    ours = {MODULE}.union(*(_listed(it) for it, is_ours in _records(folder).items() if is_ours))

    def is_free(path: str) -> bool:
        return path in ours or not (folder / path).exists()

    # The library may have been found through the shim's own links.
    libraries = [
        _real(it) if _real(it.parent).parent == inside else it for it in package.native_files()
    ]
    if libraries[0].parent.parent == inside and f"{_CAPI}/{libraries[0].name}" in ours:
        raise CommandError(
            "the only library is the shim's own copy: run devmem install onnxruntime"
        )
    links = {f"{_CAPI}/{it.name}": it for it in libraries if it.parent.parent != inside}
    sources = (it for it in map(_real, subpackages.folders()) if it != inside)
    contents = wheels.package(
        next((it for it in sources if (it / "tools" / "__init__.py").is_file()), None)
    )
    contents[f"{_CAPI}/{loader.SHIM_NOTE}"] = _NOTE.encode()
    contents = {path: data for path, data in contents.items() if is_free(path)}
    return contents, {path: target for path, target in links.items() if is_free(path)}


def _records(folder: Path) -> dict[Path, bool]:
    """The metadata folder of each package with such a name, and whether devmem wrote it."""
    wheel_files = {it: it / "WHEEL" for it in sorted(folder.glob(f"{PACKAGE}*.*-info"))}
    mark = wheels.GENERATOR.encode()
    return {it: file.is_file() and mark in file.read_bytes() for it, file in wheel_files.items()}


def _project(record: Path) -> str:
    return record.stem.partition("-")[0].replace("_", "-").lower()


def _versions(folder: Path) -> dict[str, str]:
    """The version of each of the shim's projects in `folder`."""
    return {
        _project(it): it.stem.partition("-")[2] for it, ours in _records(folder).items() if ours
    }


def _listed(record: Path) -> set[str]:
    """The paths inside the `onnxruntime` folder that a package says are its own."""
    file = record / "RECORD"
    rows = file.read_text("utf-8", "replace").splitlines() if file.is_file() else ()
    paths = (it.rsplit(",", 2)[0] for it in rows if it.startswith(f"{PACKAGE}/"))
    return {*filter(installed.is_inside, paths)}


def _remove(folder: Path) -> bool:
    """Whether there was a shim. A file that another package wrote over the shim's stays."""
    records, module = _records(folder), folder / MODULE
    ours = [it for it in records if records[it]]
    theirs = {MODULE}.union(*(_listed(it) for it in records if it not in ours))
    paths = [folder / it for record in ours for it in _listed(record) - theirs]
    paths += [module] * _is_ours(module)
    paths += [it for path in paths for it in path.parent.glob(f"__pycache__/{path.stem}.*.pyc")]
    # pip's uninstall leaves a link whose library has gone.
    paths += [it for it in (folder / _CAPI).glob("*") if it.is_symlink() and not it.exists()]
    if paths or ours:
        _check_writable(folder)
    for path in paths:
        path.unlink(missing_ok=True)
    _remove_empty(folder, paths)
    for record in ours:
        shutil.rmtree(record)
    return bool(paths or ours)


def _remove_empty(root: Path, files: Iterable[Path]) -> None:
    """Removes the empty folders between `root` and `files`."""
    above = {it for file in files for it in file.parents if root in it.parents}
    for folder in sorted(above, reverse=True):
        with contextlib.suppress(OSError):
            folder.rmdir()


def _check_for_official(target: Path, projects: list[str]) -> None:
    """Refuses if the shim would overwrite another `onnxruntime`, or be hidden by one."""
    folders = _import_folders()
    for folder in [*(folders[: folders.index(target)] if target in folders else ()), target]:
        module, others = folder / MODULE, [it for it, ours in _records(folder).items() if not ours]
        clashing = [it for it in others if _project(it) in projects]
        if clashing or (os.path.lexists(module) and not _is_ours(module)):
            # onnxruntime-gpu and its like have the same folder.
            owners = [_project(it) for it in others if it in clashing or MODULE in _listed(it)]
            raise CommandError(
                f"the official package is in {folder}, and the shim never replaces it. "
                "To change over:\n"
                "  devmem install onnxruntime  # the library in use may be that package's\n"
                f"  pip uninstall {' '.join(owners) or PACKAGE}\n"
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


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))
