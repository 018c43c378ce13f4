"""The one way in which a model is run.

A `Plan` is what follows from a run's names. A `Frame` holds the native arguments for a plan, with
a slot for each input and output, and is reused from run to run. `Runner` keeps a session's frames.
Prepared calls and steppers keep their own.
"""
