"""The inputs that the options of `run` and `compare` ask for: given ones, and then random ones."""

from __future__ import annotations

import argparse

from devmem import ort
from devmem.cli.console import CommandError
from devmem.cli.run import random_inputs
from devmem.cli.run.inputs import Inputs


def gather(session: ort.InferenceSession, options: argparse.Namespace) -> Inputs:
    if not options.random and (options.dim or options.range or options.seed is not None):
        raise CommandError("--dim, --range and --seed are for --random")
    inputs = Inputs(session, options.inputs, options.max_input_size)
    if options.random:
        random_inputs.add(inputs, options.dim or [], options.range or [], options.seed or 0)
    inputs.check_complete()
    return inputs
