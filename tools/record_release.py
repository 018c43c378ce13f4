"""Records a released commit in tests/releases/, whose tests hold all later code to it.

    tools/dev release COMMIT

The commit is unpacked in a temporary folder, and its own code writes the record:

    api.txt, programs/   the names and the programs that its manual and examples show, which
                         is every public name if the manual has a reference
    pickles.jsonl        its pickles, and what each must open as
    home/                what `devmem install` wrote
    cache/, shim/        a model cache, and what `devmem shim` installed, if it had those
"""

from __future__ import annotations

import argparse
import base64
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
_FOR_CONTRIBUTORS = ("architecture", "contributing")  # which older commits have in docs/
_LIBRARIES = {
    "onnxruntime": ("devmem.ort", "onnxruntime", "1.99.0", "onnxruntime/capi/libonnxruntime.so.1"),
    "cudart": ("devmem.cuda", "nvidia-cuda-runtime", "13.99", "nvidia/cu13/lib/libcudart.so.13"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Records a released commit in tests/releases/.")
    parser.add_argument("commit")
    wanted = f"{parser.parse_args().commit}^{{commit}}"
    commit = _git("rev-parse", "--verify", "--short=7", wanted).decode().strip()
    with tempfile.TemporaryDirectory() as temporary:
        source, record = Path(temporary).resolve() / "source", Path(temporary).resolve() / "record"
        _git("archive", "--output", f"{source}.zip", commit)
        shutil.unpack_archive(f"{source}.zip", source)
        record.mkdir()
        variables = {
            "PYTHONPATH": os.pathsep.join(map(str, [source, source / "bindings", ROOT / "tools"])),
            "DEVMEM_HOME": str(record / "home"),
            "ORT_DISABLE_TELEMETRY": "1",
        }
        program = "import record_release, sys; record_release.write(sys.argv[1])"
        command = [sys.executable, "-c", program, str(source)]
        if subprocess.run(command, cwd=record, env={**os.environ, **variables}).returncode:
            sys.exit(f"{commit} was not recorded")
        _refuse_paths(record, [source.parent, ROOT, Path(sys.prefix)])
        target = ROOT / "tests" / "releases" / commit
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(record, target)
    print(f"Recorded {commit}: commit {target.relative_to(ROOT)}")


def _git(*arguments: str) -> bytes:
    done = subprocess.run(["git", *arguments], cwd=ROOT, stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit(done.returncode)
    return done.stdout


def write(folder: str) -> None:
    """Fills the working directory, in a process that imports devmem from `folder`."""
    import cache_samples
    import pickle_samples
    import public_api

    source = Path(folder)
    for package in ("devmem", "devmem_raw"):
        assert source in Path(public_api.resolve(package).__file__).parents
    pages = [source / "README.md", *sorted(source.glob("docs/*.md"))]
    texts = {it.stem: it.read_text() for it in pages if it.stem not in _FOR_CONTRIBUTORS}
    shutil.copy(source / "examples" / "double.onnx", ".")
    Path("programs").mkdir()
    for page, text in texts.items():
        for number, program in enumerate(re.findall(r"```python\n(.*?)```", text, re.DOTALL), 1):
            Path("programs", f"{page}.{number}.txt").write_text(program)

    examples = [it.read_text() for it in source.glob("examples/**/*.py")]
    manual = public_api.Manual(texts.values(), examples, has_reference="reference" in texts)
    samples = pickle_samples.record(public_api.shown_names(manual))
    Path("pickles.jsonl").write_text("".join(f"{json.dumps(it)}\n" for it in samples))
    if manual.shows("devmem cache"):
        cache_samples.record(Path("cache"))
    if manual.shows("devmem shim"):
        _install_shim(source / "venv", public_api.resolve("devmem.ort").get_library_path())
    Path("api.txt").write_text("".join(f"{it}\n" for it in public_api.describe(manual)))

    for name, (module, *wheel) in _LIBRARIES.items():
        _install(name, public_api.resolve(module).get_library_path(), source / "a.whl", *wheel)


def _install(name: str, library: str, wheel: Path, project: str, version: str, member: str) -> None:
    """Installs the real library, which the command tries, and leaves a stand-in for it."""
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("a.dist-info/METADATA", f"Name: {project}\nVersion: {version}\n")
        archive.writestr("a.dist-info/WHEEL", "Tag: py3-none-any\n")
        archive.write(library, member)
    command = [sys.executable, "-m", "devmem", "install", name, "--wheel", str(wheel)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    (installed,) = Path("home").rglob(Path(member).name)
    installed.write_text("The tests put the real library here.\n")


def _install_shim(environment: Path, library: str) -> None:
    venv.create(environment, symlinks=True)
    command = [str(environment / "bin" / "python"), "-m", "devmem", "shim"]
    variables = {**os.environ, "DEVMEM_ONNXRUNTIME": library}
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=variables)
    shutil.copytree(next(environment.glob("lib/*/site-packages")), "shim")


def _refuse_paths(record: Path, folders: list[Path]) -> None:
    contents = [it.read_bytes() for it in record.rglob("*") if it.is_file()]
    with open(record / "pickles.jsonl") as lines:
        contents += [base64.b64decode(json.loads(it)["pickle"]) for it in lines]
    for folder in folders:
        if any(bytes(folder) in it for it in contents):
            sys.exit(f"the record would name {folder}, which is on this machine alone")


if __name__ == "__main__":
    main()
