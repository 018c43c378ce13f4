"""Every subcommand, with its arguments and the module whose `execute(options)` runs it.

To add one, write that module, in the folder of its topic, and add a `command` in `_parsers`.
"""

from __future__ import annotations

import argparse
import contextlib
import importlib
import re
import sys
from collections.abc import Collection
from typing import Any, Callable

import devmem
from devmem._core import sizes
from devmem.cli import console
from devmem.cli.doctor.libraries import INSTALLABLE, SPECS
from devmem.cli.run import limits

_BUILDS = "cann directml gpu migraphx openvino qnn rocm silicon"
_PROVIDER = {
    "action": "append",
    "metavar": "NAME",
    "help": "an execution provider, such as CUDA; repeat it for fallbacks (default: CPU)",
}


def dispatch(words: list[str]) -> int:
    """Runs the subcommand that `words` name, and returns its exit code."""
    parser, commands = _parsers()
    try:
        if not words or words[0] not in commands:
            parser.parse_args(words)
            parser.print_help(sys.stderr)
            return 2
        options = _parse(commands[words[0]], *words)
    except SystemExit as end:
        return int(end.code or 0)
    try:
        module = importlib.import_module(f"devmem.cli.{options.module}")
    except ModuleNotFoundError as error:
        raise console.CommandError(f"`devmem {words[0]}` needs {error.name}: install it") from None
    except ImportError as error:
        raise console.CommandError(f"a package that it needs is broken: {error}") from None
    return int(module.execute(options))


def _parse(parser: argparse.ArgumentParser, name: str, *words: str) -> argparse.Namespace:
    if name != "exec":
        # Inputs may follow options, which argparse allows only when it skips the main parser.
        return parser.parse_intermixed_args(words)
    # argparse would drop a "--" among the command's own arguments, so it never sees them.
    command = words[1:] if words[:1] == ("--",) else words
    options = parser.parse_args(words[: len(words) - len(command) + 1])
    if not command[0]:
        parser.error("the command's name is empty")
    options.command = list(command)
    return options


def _parsers() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    """The main parser, and that of each command by its name."""
    parser = argparse.ArgumentParser(
        prog="devmem",
        description="Check and install native inference libraries, and try ONNX models on them.",
        epilog="`devmem COMMAND --help` says more. The exit code is 0 for success, "
        "1 for a failure and 2 for wrong arguments.",
    )
    parser.add_argument("--version", action="version", version=f"devmem {devmem.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def subparser(module: str, summary: str, details: str, *examples: str) -> Any:
        name = module.rpartition(".")[2]
        added = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.\n{details}",
            epilog="examples:" + "".join(f"\n  devmem {name} {it}".rstrip() for it in examples),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        added.set_defaults(module=module)
        return added

    def command(*texts: str) -> Any:
        return subparser(*texts).add_argument

    option = command(
        "doctor.doctor",
        "try each library, and say how to fix those that do not work",
        "ONNX Runtime and Triton run a tiny model, CUDA copies to and from each GPU, and\n"
        "TensorRT makes a runtime. The report has each one's version, path, providers,\n"
        "devices and other copies, the default thread count, and any shim.\n\n"
        "The exit code is 1 if a library that you name does not work. With none named,\n"
        "it is 1 if one is broken or if none works.",
        "",
        "onnxruntime --json",
    )
    option("libraries", nargs="*", type=_one_of(SPECS), metavar="LIBRARY", help=", ".join(SPECS))
    option("--json", action="store_true", help="print the report as JSON")
    option(
        "--timeout",
        type=_whole(1, 86400),
        default=60,
        metavar="SECONDS",
        help="how long each library may take (default: %(default)s)",
    )

    option = command(
        "install.install",
        "put a library in your data folder, from its maker's wheel",
        "pip fetches the wheel, even one built for another Python, and only the parts\n"
        "that suit any Python are kept. DEVMEM_HOME names another folder for them.\n\n"
        "Triton's Python backend gets an environment with CPython 3.8 to 3.12 and numpy 1.\n"
        "If those cannot be had, triton still serves functions and ONNX models.",
        "onnxruntime",
        "onnxruntime --gpu",
        "cudart --version 12",
        "triton --python python3.12",
        "onnxruntime --wheel downloads/onnxruntime-*.whl",
    )
    library = {"type": _one_of(INSTALLABLE), "metavar": "LIBRARY", "help": ", ".join(INSTALLABLE)}
    option("library", **library)
    option(
        "--version",
        type=_version,
        metavar="V",
        help="the wheel's version or its start, such as 1.23 (default: the newest; "
        "for cudart and --gpu, the newest that the driver supports)",
    )
    option(
        "--wheel",
        action="append",
        default=[],
        metavar="FILE",
        help="use this wheel, of any build, with no pip or network; "
        "for triton's Python backend, repeat it with a numpy 1 wheel",
    )
    option(
        "--gpu",
        action="store_true",
        help="for onnxruntime: the build with the CUDA and TensorRT providers, in place of "
        "the CPU build; NVIDIA's libraries are not fetched, but missing ones are named",
    )
    option(
        "--python",
        help="for triton: the Python for Python-backend models "
        "(default: this one, or else one from PATH, pyenv or uv)",
    )

    option = command(
        "install.uninstall", "remove a library that `install` put in place", "", "triton"
    )
    option("library", **library)

    shim = subparser(
        "standin.shim",
        "provide `onnxruntime` in this environment, as devmem",
        "pip and uv then install the packages that require it, and `import onnxruntime`\n"
        "gives devmem in every process. The official package is never replaced.\n\n"
        "The shim is a small package, with stubs for editors and type checkers. It runs\n"
        "nothing until it is imported, needs no pip, and `pip show` identifies it.\n"
        "Outside a virtual environment, it follows a devmem installed with --user, and\n"
        "enters a system-managed Python only if devmem is installed there.",
        "",
        "--as onnxruntime-gpu",
        "--remove",
        "--wheel wheels",
    )
    shim.add_argument(
        "--as",
        dest="names",
        action="append",
        default=[],
        choices=[f"onnxruntime-{it}" for it in _BUILDS.split()],
        metavar="NAME",
        help="also provide this build's name until the shim is removed, "
        "without changing the library: %(choices)s",
    )
    option = shim.add_mutually_exclusive_group().add_argument
    option("--remove", action="store_true", help="uninstall the shim")
    option(
        "--wheel",
        metavar="FOLDER",
        help="install nothing, but write a wheel there for any Python and platform, "
        "and one for each --as",
    )

    option = command(
        "standin.exec",
        "run a command, and its children, with `onnxruntime` as devmem",
        "It works beside the official package, and writes nothing but caches. devmem\n"
        "puts a folder first on PYTHONPATH and becomes the command, with the same process\n"
        "id and signals. On Windows it waits for the command instead.\n\n"
        "The command may use any environment with Python 3.9 or later, and gets this\n"
        "devmem even if it has its own. An existing sitecustomize still runs.\n\n"
        "The exit code is the command's: 127 if it is not found, 126 if it cannot run.",
        "-- python app.py",
        "-- gunicorn --workers 4 app:server",
    )
    option("command", nargs="+", metavar="COMMAND", help="the command, and then its arguments")

    model = {"metavar": "MODEL", "help": "an .onnx or .ort file"}
    option = command(
        "cache",
        "fill, show or empty the cache of optimised models",
        "Sessions use it if DEVMEM_MODEL_CACHE is 1 or a folder, or if they are given\n"
        "`cache=`. `add` caches a model as a session with the default options loads it.",
        "add model.onnx",
        "list",
        "clear --folder /var/cache/models",
    )
    option("action", choices=("add", "list", "clear"))
    option("models", nargs="*", default=[], metavar="MODEL", help="for add: an .onnx file")
    option("--folder", help="the cache (default: DEVMEM_MODEL_CACHE, or your own)")
    option("--provider", **_PROVIDER)
    option("--json", action="store_true", help="for list: print it as JSON")

    option = command(
        "run.inspect",
        "show a model's inputs, outputs, metadata, operators and size",
        "In a shape, ? is an unnamed dimension, and [] a scalar or an unknown rank.\n"
        "Nodes include those in loops and branches, and each function's body once.\n"
        "Parameters are the stored elements of weights and constants. They and the size\n"
        "include external data; a missing data file is marked, and counts as what its\n"
        "tensors need. Opsets, nodes and parameters are not shown for an .ort file or a\n"
        "pipe, nor is a pipe's size.\n\n"
        "An ONNX model that does not load is shown all the same, with the reason on\n"
        "standard error, and the exit code is 0.",
        "model.onnx",
        "model.onnx --json",
    )
    option("model", **model)
    _add_model_options(option)

    option = command(
        "run.run",
        "run a model, and summarize or save its outputs",
        "Numbers are converted to the model's types, unless an integer would change.\n"
        f"Nothing is unpickled. An input has at most {limits.RANK} dimensions and "
        f"{limits.STRINGS:,} strings,\nand JSON at most {console.size(limits.JSON_BYTES)}.",
        "model.onnx x.npy",
        "model.onnx 'x=[[1, 2, 3, 4]]'",
        "model.onnx input_ids=ids.npy attention_mask=mask.json -o outputs.npz",
        "model.onnx test_data_set_0/input_*.pb",
        "model.onnx inputs.npz --repeat 1000",
        "model.onnx --random --dim batch=8 --repeat 100",
        "model.onnx --random --profile",
        "model.onnx inputs.npz --find-nan",
        "model.onnx x.npy --fetch /layer.0/Relu_output_0 --op-library ops.py",
    )
    option("model", **model)
    option(
        "-o",
        "--output",
        type=_npz,
        metavar="FILE.npz",
        help="save the outputs there; an existing file is replaced only by a complete one",
    )
    option(
        "--fetch",
        action="append",
        metavar="NAME",
        help="compute only this output or inner tensor; may be repeated. An inner tensor "
        "needs an .onnx file, and must be outside any loop or branch",
    )
    option(
        "--repeat",
        type=_whole(1, limits.REPEATS),
        metavar="N",
        help="after a first run, time N more and print the min, p50, p90, p99, max and mean",
    )
    option(
        "--profile",
        action="store_true",
        help="show the time by operator and by node, over 5 runs or those of --repeat, whose "
        "latency comes from other runs. Every output is computed, whatever --fetch names",
    )
    option(
        "--find-nan",
        action="store_true",
        help="name the first node that gives a NaN or an infinity, and exit with 1 unless that is "
        "a harmless infinity. It needs an .onnx file",
    )
    _add_input_options(option)
    _add_model_options(option)

    option = command(
        "run.compare",
        "run two models on the same inputs, and show where they differ",
        "Tensors are matched by name, and neither model is optimised. `relative` is the\n"
        "norm of a tensor's difference over its norm in A. `added` is how much of that\n"
        "is new at its node. The exit code is 0, however far apart the models are.",
        "model.onnx model_int8.onnx inputs.npz",
        "model.onnx model_fp16.onnx --random --range input_ids=0:30000",
    )
    option("model", metavar="A", help="the reference, an .onnx file, whose inputs you give")
    option("other", metavar="B", help="the .onnx file to measure against it")
    _add_input_options(option)
    _add_model_options(option)
    return parser, commands.choices


def _add_input_options(option: Callable[..., object]) -> None:
    """Those of the commands that run a model."""
    option(
        "inputs",
        nargs="*",
        default=[],
        metavar="INPUT",
        help="an .npy, .npz, .pb or JSON file, - for standard input, NAME=FILE or NAME=JSON",
    )
    option("--random", action="store_true", help="make up the inputs that are not given")
    option(
        "--dim",
        action="append",
        type=_dimension,
        metavar="NAME=N",
        help="with --random: the length of a named dimension, or of INPUT:AXIS, such as x:0 "
        "(default: as in the given inputs, or 1)",
    )
    option(
        "--range",
        action="append",
        type=_range,
        metavar="INPUT=LOW:HIGH",
        help="with --random: draw an input uniformly from this inclusive range, "
        "which its dtype must hold",
    )
    option(
        "--seed",
        type=_whole(0, 2**64 - 1),
        metavar="N",
        help="with --random: an input's values depend only on this, its name and its shape "
        "(default: 0)",
    )
    option("--threads", type=_whole(1, 1024), metavar="N", help="threads within an operator")
    option(
        "--max-input-size",
        type=_size,
        default=limits.INPUT_BYTES,
        metavar="SIZE",
        help="the limit for each input file and for all inputs together, such as 500M or 8G "
        f"(default: {console.size(limits.INPUT_BYTES)})",
    )


def _add_model_options(option: Callable[..., object]) -> None:
    """Those of the commands that load a model and report on it."""
    option("--provider", **_PROVIDER)
    option(
        "--op-library",
        action="append",
        default=[],
        metavar="FILE",
        help="custom operators: a shared library, or a .py file, which is run; may be repeated",
    )
    option("--json", action="store_true", help="print the report as JSON")


def _one_of(names: Collection[str]) -> Callable[[str], str]:
    def check(text: str) -> str:
        text = "triton" if text == "tritonserver" else text  # as its folder and variable have it
        if text not in names:
            hint = ", and give the file with --wheel" if text.endswith(".whl") else ""
            raise argparse.ArgumentTypeError(f"{text!r}: choose from {', '.join(names)}{hint}")
        return text

    return check


def _whole(least: int, most: int) -> Callable[[str], int]:
    def check(text: str) -> int:
        if not (re.fullmatch("[0-9]{1,20}", text) and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(
                f"{text!r} is not a whole number from {least} to {most}"
            )
        return int(text)

    return check


def _dimension(text: str) -> tuple[str, int]:
    name, _, length = text.rpartition("=")
    if not name:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=N, such as batch=8")
    return name, _whole(0, 2**63 - 1)(length)


def _range(text: str) -> tuple[str, list[float]]:
    name, _, span = text.rpartition("=")
    with contextlib.suppress(ValueError):
        low, high = (int(it) if it.lstrip("-").isdigit() else float(it) for it in span.split(":"))
        if name and -1e300 < low <= high < 1e300:
            return name, [low, high]
    raise argparse.ArgumentTypeError(f"{text!r} is not INPUT=LOW:HIGH, such as input_ids=0:999")


def _size(text: str) -> int:
    nbytes = sizes.parse(text)
    if nbytes is None:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size, such as 500M or 8G")
    return nbytes


def _version(text: str) -> str:
    match = re.fullmatch(r"v?([0-9]{1,9}(\.[0-9]+)*(\.?(a|b|rc|post|dev)[0-9]+)*)", text)
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not a version, such as 1.23 or 1.23.2")
    return match[1]


def _npz(text: str) -> str:
    if not text.lower().endswith(".npz"):
        raise argparse.ArgumentTypeError(f"{text!r} must end in .npz")
    return text
