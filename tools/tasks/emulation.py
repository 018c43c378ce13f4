"""Other platforms' Pythons, on an x86-64 Debian machine: Windows' by Wine, and Debian's by qemu.

Each function fills a folder once, and returns a script that starts the Python in it. That Python
imports devmem from this checkout.
"""

from __future__ import annotations

import contextlib
import os
import shlex
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from tasks import environments
from tasks.environments import CACHE, ROOT, conda, run

QEMU_NAMES = {"armhf": "arm", "riscv64": "riscv64", "s390x": "s390x"}
"""qemu's name for each of Debian's architectures."""

_KEYRING = Path("/usr/share/keyrings/debian-archive-trixie-automatic.gpg")
_SOURCE = f"deb [signed-by={_KEYRING}] http://deb.debian.org/debian trixie main\n"
_DEBIAN_PACKAGES = [
    *("libc-bin", "libonnxruntime1.21", "python3", "python3-numpy"),
    *("python3-hypothesis", "python3-onnx", "python3-pytest", "python3-pytest-timeout"),
]
# Later Pythons call a function that Debian 12's Wine lacks. numpy 1's default integer has 32 bits.
_WINDOWS_PYTHON = "3.11"
_WINDOWS_WHEELS = [
    *("numpy==1.26.*", "onnxruntime", "ml_dtypes", "onnx", "nvidia-cuda-runtime==13.*"),
    *("colorama", "hypothesis", "pip", "pytest", "pytest-timeout"),
]
# Wine would offer to download .NET and a browser, and would write menus into the home folder.
_NO_EXTRAS = "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe="


def debian(folder: Path, architecture: str) -> Path:
    """Debian 13's Python, numpy and ONNX Runtime for `architecture`, under qemu-user."""
    qemu = f"qemu-{QEMU_NAMES[architecture]}-static"
    environments.debian_packages(
        {"qemu-user-static": shutil.which(qemu), "debian-archive-keyring": _KEYRING}
    )
    root = folder / "root"
    python = root / "usr" / "bin" / "emulated"

    def fill() -> None:
        for package in _download(folder / "apt", architecture):
            run("dpkg-deb", "--extract", package, root)
        shutil.rmtree(folder / "apt")
        # The rest is what installing the packages would have done.
        (root / "lib").symlink_to("usr/lib")
        for name in ("blas", "lapack"):
            (library,) = root.glob(f"usr/lib/*/{name}/lib{name}.so.3")
            (library.parent.parent / library.name).symlink_to(f"{name}/{library.name}")
        _write_loader_cache(qemu, root)
        _add_checkout(root / "usr" / "lib" / "python3" / "dist-packages")
        _write_launcher(python, [qemu, "-L", root], root / "usr" / "bin" / "python3")

    _once(folder, fill)
    return python


def aarch64(name: str) -> Path:
    """conda-forge's Python for 64-bit Arm, under qemu-user, with pip and not yet with devmem."""
    qemu = "qemu-aarch64-static"
    environments.debian_packages({"qemu-user-static": shutil.which(qemu)})
    packages = "python=3.11", "pip", "sysroot_linux-aarch64=2.28", "libstdcxx"
    prefix = conda(name, "--platform=linux-aarch64", *packages)
    script, root = prefix / "bin" / "emulated", prefix / "aarch64-conda-linux-gnu" / "sysroot"
    libraries = "-L", root, "-E", f"LD_LIBRARY_PATH={prefix / 'lib'}"
    _write_launcher(script, (qemu, *libraries), prefix / "bin" / "python")
    return script


def windows(folder: Path) -> Path:
    """conda-forge's Python for Windows, with wheels from PyPI, under Wine."""
    environments.debian_packages(
        {"wine": shutil.which("wine"), "wine64": Path("/usr/lib/wine/wine64")}
    )
    prefix, python = folder / "python", folder / "emulated"
    packages = prefix / "Lib" / "site-packages"

    def fill() -> None:
        conda(str(prefix.relative_to(CACHE)), "--platform=win-64", f"python={_WINDOWS_PYTHON}")
        pip = sys.executable, "-m", "pip", "install", "--quiet", "--only-binary=:all:"
        target = "--platform=win_amd64", f"--python-version={_WINDOWS_PYTHON}"
        run(*pip, *target, f"--target={packages}", *_WINDOWS_WHEELS)
        _add_checkout(packages)
        settings = f"WINEPREFIX={folder / 'wine'}", "WINEDEBUG=-all", _NO_EXTRAS
        wine = shlex.join(["env", *settings, "wine", str(prefix / "python.exe")])
        # Python cannot start under Wine with a file as a standard stream.
        _write_script(python, f'set -o pipefail\n: | {wine} "$@" 2>&1 | cat')

    _once(folder, fill)
    return python


def _write_launcher(script: Path, qemu: Sequence[str | Path], python: Path) -> None:
    """Writes a `script` that is also the emulated `sys.executable`, so that it can start others."""
    command = shlex.join(map(str, [*qemu, "-0", script, python]))
    _write_script(script, f'exec {command} "$@"')


def _write_script(script: Path, commands: str) -> None:
    script.write_text(f"#!/bin/bash\n{commands}\n")
    script.chmod(0o755)


def _add_checkout(packages: Path) -> None:
    """By relative paths, which mean the same under Wine."""
    checkout = os.path.relpath(ROOT, packages)
    (packages / "devmem.pth").write_text(f"{checkout}\n{checkout}/bindings\n")


def _download(state: Path, architecture: str) -> list[Path]:
    """The packages and all that they depend on, by an apt whose state is apart from the host's."""
    for name in ("lists/partial", "archives/partial"):
        (state / name).mkdir(parents=True)
    (state / "status").touch()
    (state / "sources.list").write_text(_SOURCE)
    settings = {
        "APT::Architecture": architecture,
        "APT::Architectures": architecture,
        "APT::Install-Recommends": "false",
        "Dir::Cache": state,
        "Dir::Etc::SourceList": state / "sources.list",
        "Dir::Etc::SourceParts": os.devnull,
        "Dir::State": state,
        "Dir::State::status": state / "status",
    }
    apt = ["apt-get", "-qq", *(f"--option={key}={value}" for key, value in settings.items())]
    run(*apt, "update", "--error-on=any")
    run(*apt, "install", "--download-only", *_DEBIAN_PACKAGES)
    return sorted((state / "archives").glob("*.deb"))


def _write_loader_cache(qemu: str, root: Path) -> None:
    """It lists each library by its path on the host: qemu looks in `root` to open, not to stat."""
    (libc,) = root.glob("usr/lib/*/libc.so.6")
    alias = root / root.relative_to("/")  # so that the host's paths are good inside `root` too
    alias.parent.mkdir(parents=True, exist_ok=True)
    alias.symlink_to(os.path.relpath(root, alias.parent))
    run(qemu, root / "usr" / "sbin" / "ldconfig", "-r", root, libc.parent)
    alias.unlink()
    with contextlib.suppress(OSError):  # it is not empty, if the root has such a folder itself
        os.removedirs(alias.parent)


def _once(folder: Path, fill: Callable[[], None]) -> None:
    recipe = Path(__file__).read_text(), environments.project_recipe()
    environments.once(folder, recipe, fill)
