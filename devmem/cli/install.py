"""`devmem install`"""

from __future__ import annotations

import argparse
import posixpath
import re
import shutil
import sys
from pathlib import Path

from devmem import installed
from devmem.cli import console, doctor, download, findings, isolation, store, wheels
from devmem.cli.console import CommandError
from devmem.cli.libraries import SPECS

_TRIAL_SECONDS = 300
_CUDA_PROJECTS = {
    11: "nvidia-cuda-runtime-cu11",
    12: "nvidia-cuda-runtime-cu12",
    13: "nvidia-cuda-runtime",
}
_LICENCES = (
    r"(?i:(.*/)?(licen[cs]es/.*|(licen[cs]e|copying|notice|thirdpartynotices|privacy)[^/]*))"
)
# What a library needs from its wheel, apart from its own file.
_COMPANIONS = {
    "onnxruntime": r"onnxruntime(/capi|\w*\.libs)/(?!.*pybind).*\.(so[.\d]*|dylib|dll)",
    "triton": r"nvidia_pytriton\.libs/.*|pytriton/tritonserver/(?!bin/).*",
}


def execute(options: argparse.Namespace) -> int:
    name, spec = options.library, SPECS[options.library]
    _check_request(options)
    given, numpy = _given_wheels(name, options.wheel, options.version)
    with store.changing(spec.name) as folder:
        copy = store.new_copy(folder)
        downloads = copy / "downloads"  # here, it is cleared away even after a kill
        downloads.mkdir()
        wheel = given or wheels.read(
            download.wheel(_requirement(name, options.version), download.any_python(), downloads)
        )
        install = unpack(name, wheel, copy)
        if name == "triton":
            from devmem.cli import stub_environment

            stub_environment.create(install, options.python, numpy, downloads)
        shutil.rmtree(downloads)

        console.tell("Trying it")
        facts = isolation.probe(name, _TRIAL_SECONDS, {spec.variable: install.library})
        if facts["status"] == "broken":
            problem = (findings.problem(facts) or "").partition(f"\nCorrect {spec.variable}")[0]
            raise CommandError(
                f"{wheel.project} {wheel.version} does not work here, so nothing has changed: "
                f"{problem}"
            )
        store.make_current(install)

    console.show(f"Installed {wheel.project} {wheel.version} in {folder}")
    # A fresh search, as the user's programs will make: another copy may come before this one.
    console.show("", *doctor.describe(name, findings.examine(name, _TRIAL_SECONDS)))
    return 0


def unpack(name: str, wheel: wheels.Wheel, copy: Path) -> installed.Install:
    """Keeps the native parts and the licences."""
    spec = SPECS[name]
    libraries = [it for it in wheel.members if spec.matches(posixpath.basename(it))]
    if not libraries:
        hint = (
            ": its wheels have one from 1.19 on" if wheel.project == name == "onnxruntime" else ""
        )
        raise CommandError(f"{wheel.project} {wheel.version} has no lib{spec.name}{hint}")
    kept = re.compile("|".join([_LICENCES, *map(re.escape, libraries), _COMPANIONS.get(name, "")]))
    wheel.unpack(lambda member: bool(kept.fullmatch(member)), copy)
    return installed.Install(str(copy), str(copy / libraries[0]), wheel.version)


def _check_request(options: argparse.Namespace) -> None:
    if options.python and options.library != "triton":
        raise CommandError("--python is only for triton: the other libraries suit any Python")
    systems = {"triton": ("linux",), "cudart": ("linux", "win32")}.get(options.library)
    if systems and sys.platform not in systems:
        raise CommandError(f"NVIDIA makes no {options.library} wheel for {sys.platform}")


def _given_wheels(
    name: str, paths: list[str], version: str | None
) -> tuple[wheels.Wheel | None, wheels.Wheel | None]:
    """The library's, and numpy's."""
    given = [wheels.read(Path(path)) for path in paths]
    for wheel in given:
        wheel.check_platform()
    numpy = [it for it in given if it.project == "numpy" and name == "triton"]
    own = [it for it in given if it not in numpy]
    if len(own) > 1 or len(numpy) > 1:
        raise CommandError(f"give one wheel for {name}{', and one for numpy' * (name == 'triton')}")
    if own and version and not f"{own[0].version}.".startswith(f"{version}."):
        raise CommandError(f"{own[0].path} is version {own[0].version}, not {version}")
    return next(iter(own), None), next(iter(numpy), None)


def _requirement(name: str, version: str | None) -> str:
    if name == "cudart":
        version = version or str(_cuda_for_driver())
        major = int(re.split(r"\D", version)[0])
        if major not in _CUDA_PROJECTS:
            raise CommandError(f"CUDA {version} is not supported, only 11.8, 12 and 13")
        project = _CUDA_PROJECTS[major]
    else:
        project = {"onnxruntime": "onnxruntime", "triton": "nvidia-pytriton"}[name]
    if version is None:
        return project + {"onnxruntime": ">=1.19", "triton": ">=0.7"}[name]
    is_prefix = version.replace(".", "").isdigit()
    return f"{project}=={version}{'.*' * is_prefix}"


def _cuda_for_driver() -> int:
    """The newest major version that both the driver and devmem take."""
    driver, newest = int(isolation.probe("driver", 60).get("version", 0)), max(_CUDA_PROJECTS)
    if not driver:
        console.tell(f"There is no NVIDIA driver to match, so this is for CUDA {newest}")
    return min(driver or newest, newest)
