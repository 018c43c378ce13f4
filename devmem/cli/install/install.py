"""`devmem install`: takes a library from its maker's wheel, tries it, and makes it current."""

from __future__ import annotations

import argparse
import contextlib
import posixpath
import re
import shutil
import sys
from pathlib import Path

from devmem._discovery import installed
from devmem._discovery.loader import Spec
from devmem.cli import console
from devmem.cli.console import CommandError
from devmem.cli.doctor import doctor, isolation
from devmem.cli.doctor.libraries import SPECS
from devmem.cli.install import download, store, wheels
from devmem.cli.standin import shim
from devmem.cli.standin.wheels import MODULE
from devmem.ort._standin import subpackages

_TRIAL_SECONDS = 300
_PROJECTS = {"onnxruntime": ("onnxruntime", "1.19"), "triton": ("nvidia-pytriton", "0.7")}
_CUDA_PROJECTS = {
    11: "nvidia-cuda-runtime-cu11",
    12: "nvidia-cuda-runtime-cu12",
    13: "nvidia-cuda-runtime",
}
# The first release of onnxruntime-gpu that is built for each major version of CUDA.
_GPU_BUILDS = {12: "1.19", 13: "1.27"}
_LICENCES = (
    r"(?i:(.*/)?(licen[cs]es/.*|(licen[cs]e|copying|notice|thirdpartynotices|privacy)[^/]*))"
)
# What is kept of a wheel, apart from the library's own file and the licences.
_COMPANIONS = {
    "onnxruntime": r"onnxruntime(/capi|\w*\.libs)/(?!.*pybind).*\.(so[.\d]*|dylib|dll)"
    rf"|onnxruntime/({'|'.join(subpackages.NAMES)})/.*"
    rf"|onnxruntime/capi/({'|'.join(subpackages.CAPI_MODULES)})\.py",
    "triton": r"nvidia_pytriton\.libs/.*|pytriton/tritonserver/(?!bin/).*",
}


def execute(options: argparse.Namespace) -> int:
    name, spec = options.library, SPECS[options.library]
    _check_request(options)
    given, numpy = _given_wheels(name, options.wheel, options.version)
    with store.changing(spec.name) as folder:
        copy = store.new_copy(folder)
        downloads = copy / "downloads"  # inside the copy, so the next sweep removes it after a kill
        downloads.mkdir()
        wheel = given or _download(
            spec, _requirement(name, options.version, options.gpu), downloads
        )
        if options.gpu and not any("onnxruntime_providers_cuda" in it for it in wheel.members):
            raise CommandError(f"{wheel.project} {wheel.version} has no CUDA provider")
        install, left_out = unpack(name, wheel, copy), []
        if name == "triton":
            from devmem.cli.install import stub_environment

            left_out = stub_environment.create(install, options.python, numpy, downloads)
        shutil.rmtree(downloads)

        console.tell("Trying it")
        facts = isolation.probe(name, _TRIAL_SECONDS, {spec.variable: install.library})
        if facts["status"] == "broken":
            raise CommandError(
                f"{wheel.project} {wheel.version} does not work here, so nothing has changed: "
                f"{isolation.problem(facts)}"
            )
        store.make_current(install)

    console.show(f"Installed {wheel.project} {wheel.version} in {folder}")
    if name == "onnxruntime" and (found := shim.find()):  # whose links may lead to the old copy
        with contextlib.suppress(CommandError, OSError):  # the report below then says what to do
            shim.install(found.folder, found.projects)
    # A fresh search, as the user's programs will make: another copy may come before this one.
    console.show("", *doctor.describe(name, doctor.examine(name, _TRIAL_SECONDS)))
    if left_out:
        console.show("", *left_out)
    return 0


def unpack(name: str, wheel: wheels.Wheel, copy: Path) -> installed.Install:
    """Unpacks the library, its companions and the licences from `wheel` into the folder `copy`."""
    spec = SPECS[name]
    libraries = [it for it in wheel.members if spec.matches(posixpath.basename(it))]
    if not libraries:
        is_official = name == "onnxruntime" and wheel.project in (name, f"{name}-gpu")
        hint = ": its wheels have one from 1.19 on" * is_official
        raise CommandError(f"{wheel.project} {wheel.version} has no lib{spec.name}{hint}")
    kept = re.compile("|".join([_LICENCES, *map(re.escape, libraries), _COMPANIONS.get(name, "")]))
    wheel.unpack(lambda member: bool(kept.fullmatch(member)), copy)
    return installed.Install(str(copy), str(copy / libraries[0]), wheel.version)


def _download(spec: Spec, requirement: str, folder: Path) -> wheels.Wheel:
    wheel = wheels.read(download.wheel(requirement, download.any_python(), folder, spec))
    if MODULE in wheel.members and "py3-none-any" in wheel.tags:  # it is `devmem shim --wheel`'s
        return _download(spec, f"{requirement},!={wheel.version}", folder)
    return wheel


def _check_request(options: argparse.Namespace) -> None:
    if options.python and options.library != "triton":
        raise CommandError("--python is only for triton: the other libraries suit any Python")
    if options.gpu and options.library != "onnxruntime":
        raise CommandError("--gpu is only for onnxruntime: the other libraries have one build")
    if options.gpu and sys.platform not in ("linux", "win32"):
        raise CommandError(f"ONNX Runtime has no GPU build for {sys.platform}")
    systems = {"triton": ("linux",), "cudart": ("linux", "win32")}.get(options.library)
    if systems and sys.platform not in systems:
        raise CommandError(f"NVIDIA makes no {options.library} wheel for {sys.platform}")


def _given_wheels(
    name: str, paths: list[str], version: str | None
) -> tuple[wheels.Wheel | None, wheels.Wheel | None]:
    """Sorts the --wheel files into the library's wheel and numpy's. Either may be None."""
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


def _requirement(name: str, version: str | None, gpu: bool = False) -> str:
    """What to ask pip for."""
    if name == "cudart":
        version = version or str(_cuda_for_driver())
        major = int(re.split(r"\D", version)[0])
        if major not in _CUDA_PROJECTS:
            raise CommandError(f"CUDA {version} is not supported, only 11.8, 12 and 13")
        project = _CUDA_PROJECTS[major]
    else:
        project, oldest = _PROJECTS[name]
        project += "-gpu" * gpu
        if version is None:
            return f"{project}>={oldest}{_limit_for_driver() if gpu else ''}"
    is_prefix = version.replace(".", "").isdigit()
    return f"{project}=={version}{'.*' * is_prefix}"


def _limit_for_driver() -> str:
    """What to add to the GPU build's requirement, so that the driver can run it."""
    major = _cuda_for_driver()
    if major < min(_GPU_BUILDS):
        raise CommandError(
            f"the NVIDIA driver is for CUDA {major}, and onnxruntime-gpu needs {min(_GPU_BUILDS)}: "
            "update the driver, or give another build with --wheel"
        )
    return f",<{_GPU_BUILDS[major + 1]}" if major + 1 in _GPU_BUILDS else ""


def _cuda_for_driver() -> int:
    """The newest major version that both the driver and devmem take."""
    driver, newest = int(isolation.probe("driver", 60).get("version", 0)), max(_CUDA_PROJECTS)
    if not driver:
        console.tell(f"There is no NVIDIA driver to match, so this is for CUDA {newest}")
    return min(driver or newest, newest)
