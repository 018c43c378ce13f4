"""How much the command will read. Each is checked against what a file claims, before its data."""

from devmem.ranges import MAX_RANK

RANK = MAX_RANK
STRINGS = 2**22
"""In one input."""
INPUT_BYTES = 2 * 2**30
"""Of each file, and of all the arrays together once unpacked and converted. An option raises it."""
JSON_BYTES = 64 * 2**20
"""Lower, since parsed JSON takes many times its size."""
NPY_HEADER_BYTES = 10_000
WHEEL_BYTES = 8 * 2**30
"""Of what is unpacked from one."""
REPEATS = 10**7
