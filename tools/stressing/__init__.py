"""The inside of tools/stress.py.

An action is a function of the `World` and a random generator, which raises if devmem misbehaves.
`buffers`, `sessions`, `serving` and `forks` hold the actions, and `round` plays them.
"""

# Before `logging`, whose own hook would otherwise take each signal that comes during a fork.
import devmem._core.process  # noqa: F401
