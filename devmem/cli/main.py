"""The command's arguments and exit codes."""

from __future__ import annotations

import argparse
import contextlib
import importlib
import io
import os
import re
import sys
import warnings
from collections.abc import Sequence
from typing import Any, Callable

import devmem
from devmem.cli import console, limits, signals
from devmem.cli.libraries import INSTALLABLE, SPECS
from devmem.errors import DevmemError

_FAILED, _USAGE, _CLOSED_PIPE = 1, 2, 141


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        with signals.ending_at_once(), warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda message, *_, **__: console.tell(f"devmem: {message}")
            code = _dispatch(arguments)
            print(end="", flush=True)
            return code
    except signals.Stopped as stop:
        return stop.resume()
    except BrokenPipeError:
        _drop_unwritten()
        return _CLOSED_PIPE
    except (DevmemError, OSError, MemoryError) as error:
        console.tell(f"devmem: error: {_explain(error)}")
        _drop_unwritten()
        return _FAILED


def _dispatch(arguments: Sequence[str] | None) -> int:
    parser, commands = _parsers()
    words = list(sys.argv[1:] if arguments is None else arguments)
    try:
        if not words or words[0] not in commands:
            parser.parse_args(words)
            parser.print_help(sys.stderr)
            return _USAGE
        # Only this way may inputs follow options, and argparse cannot do it through subparsers.
        options = commands[words[0]].parse_intermixed_args(words[1:])
    except SystemExit as end:
        return int(end.code or 0)
    try:
        module = importlib.import_module(f"devmem.cli.{words[0]}")
    except ModuleNotFoundError as error:
        raise console.CommandError(f"`devmem {words[0]}` needs {error.name}: install it") from None
    except ImportError as error:
        raise console.CommandError(f"a package that it needs is broken: {error}") from None
    return int(module.execute(options))


def _explain(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or "out of memory"


def _drop_unwritten() -> None:
    """Or the interpreter would try to write it again as it exits, and complain."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            with contextlib.suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _parsers() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    parser = argparse.ArgumentParser(
        prog="devmem",
        description="Check and install native inference libraries, and try ONNX models on them.",
        epilog="`devmem COMMAND --help` says more. The exit code is 0 for success, "
        "1 for a failure and 2 for wrong arguments.",
    )
    parser.add_argument("--version", action="version", version=f"devmem {devmem.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(name: str, summary: str, details: str, *examples: str) -> Callable[..., Any]:
        return commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.\n{details}",
            epilog="examples:" + "".join(f"\n  devmem {name} {it}".rstrip() for it in examples),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        ).add_argument

    option = command(
        "doctor",
        "try each library, and say what mends those that do not work",
        "The exit code is 1 if a library that you name does not work. With none named,\n"
        "it is 1 if one is broken or if none works.",
        "",
        "onnxruntime --json",
    )
    option("libraries", nargs="*", type=_one_of(SPECS), metavar="LIBRARY", help=", ".join(SPECS))
    option("--json", action="store_true", help="print the report as JSON")
    option(
        "--timeout",
        type=_from_one_to(86400),
        default=60,
        metavar="SECONDS",
        help="how long each library may take (default: %(default)s)",
    )

    option = command(
        "install",
        "put a library in your data folder, from its maker's wheel",
        "pip fetches the wheel, even one built for another Python, and only its native\n"
        "parts and licences are kept. DEVMEM_HOME names another folder for them.",
        "onnxruntime",
        "cudart --version 12",
        "triton --python python3.12",
        "onnxruntime --wheel downloads/onnxruntime-*.whl",
    )
    installable = {"type": _one_of(INSTALLABLE), "metavar": "LIBRARY"}
    option("library", **installable, help=", ".join(INSTALLABLE))
    option("--version", type=_version, metavar="V", help="such as 1.23 (default: the newest)")
    option(
        "--wheel",
        action="append",
        default=[],
        metavar="FILE",
        help="use this wheel and no network; for triton, give it again with a numpy 1 wheel",
    )
    option("--python", help="for triton: the Python that runs models (default: one that suits)")

    option = command("uninstall", "remove a library that `install` put in place", "", "triton")
    option("library", **installable, help=", ".join(INSTALLABLE))

    model = {"metavar": "MODEL", "help": "an .onnx or .ort file"}
    provider = {
        "action": "append",
        "metavar": "NAME",
        "help": "an execution provider, such as CUDA; repeat it for fallbacks (default: CPU)",
    }
    option = command("inspect", "show a model's inputs, outputs and metadata", "", "model.onnx")
    option("model", **model)
    option("--json", action="store_true", help="print them as JSON")
    option("--provider", **provider)

    option = command(
        "run",
        "run a model, and summarize or save its outputs",
        "Numbers are converted to the model's types, unless an integer would change.\n"
        f"Nothing is unpickled. An input has at most {limits.RANK} dimensions and "
        f"{limits.STRINGS:,} strings,\nand JSON at most {console.size(limits.JSON_BYTES)}.",
        "model.onnx x.npy",
        "model.onnx 'x=[[1, 2, 3, 4]]'",
        "model.onnx input_ids=ids.npy attention_mask=mask.json -o outputs.npz",
        "model.onnx inputs.npz --repeat 1000",
    )
    option("model", **model)
    option(
        "inputs",
        nargs="*",
        default=[],
        metavar="INPUT",
        help="an .npy, .npz or JSON file, - for standard input, NAME=FILE or NAME=JSON",
    )
    option("-o", "--output", type=_npz, metavar="FILE.npz", help="save the outputs there")
    option("--fetch", action="append", metavar="NAME", help="compute this output (default: all)")
    option(
        "--repeat",
        type=_from_one_to(limits.REPEATS),
        metavar="N",
        help="after a first run, time N more and print percentiles",
    )
    option("--provider", **provider)
    option("--threads", type=_from_one_to(1024), metavar="N", help="threads within an operator")
    option(
        "--max-input-size",
        type=_size,
        default=limits.INPUT_BYTES,
        metavar="SIZE",
        help=f"such as 500M or 8G (default: {console.size(limits.INPUT_BYTES)})",
    )
    return parser, commands.choices


def _one_of(names: Sequence[str] | dict[str, Any]) -> Callable[[str], str]:
    def check(text: str) -> str:
        text = "triton" if text == "tritonserver" else text  # as its folder and variable have it
        if text not in names:
            hint = ", and give the file with --wheel" if text.endswith(".whl") else ""
            raise argparse.ArgumentTypeError(f"{text!r}: choose from {', '.join(names)}{hint}")
        return text

    return check


def _from_one_to(most: int) -> Callable[[str], int]:
    def check(text: str) -> int:
        if not (re.fullmatch("[0-9]{1,20}", text) and 1 <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to {most}")
        return int(text)

    return check


def _size(text: str) -> int:
    match = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]+)?) ?([KMGT]?)I?B?", text.upper())
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size, such as 500M or 8G")
    return int(float(match[1]) * 1024 ** " KMGT".index(match[2] or " "))


def _version(text: str) -> str:
    match = re.fullmatch(r"v?([0-9]{1,9}(\.[0-9]+)*(\.?(a|b|rc|post|dev)[0-9]+)*)", text)
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not a version, such as 1.23 or 1.23.2")
    return match[1]


def _npz(text: str) -> str:
    if not text.lower().endswith(".npz"):
        raise argparse.ArgumentTypeError(f"{text!r} must end in .npz")
    return text
