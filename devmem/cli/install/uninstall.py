"""`devmem uninstall`: removes a library that `devmem install` put in place."""

from __future__ import annotations

import argparse
import os

from devmem._discovery import installed
from devmem.cli import console
from devmem.cli.doctor.libraries import SPECS
from devmem.cli.install import store


def execute(options: argparse.Namespace) -> int:
    name = SPECS[options.library].name
    folder = installed.folder_of(name)
    if os.path.isdir(folder):
        with store.changing(name):
            record = os.path.join(folder, installed.RECORD)
            if os.path.isfile(record):
                os.unlink(record)
                console.show(f"Removed {options.library} from {folder}")
                return 0
    console.tell(f"There is nothing to remove in {folder}")
    return 0
