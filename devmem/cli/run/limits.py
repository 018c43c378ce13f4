"""How much `devmem run` reads. Each limit is checked against a file's header, before its data."""

from devmem.ranges import MAX_RANK

RANK = MAX_RANK
REPEATS = 10**7
PROFILED_REPEATS = 1000
"""Lower, since each profiled run writes a trace to disk."""
NPY_HEADER_BYTES = 10_000
STRINGS = 2**22
"""The most strings in one input."""
INPUT_BYTES = 2 * 2**30
"""The default of --max-input-size, for each file and for all the converted arrays together."""
JSON_BYTES = 64 * 2**20
"""The largest JSON input. It is lower, since parsed JSON takes many times its size."""
