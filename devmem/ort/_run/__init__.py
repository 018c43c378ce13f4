"""The one way in which a model is run.

A `Plan` is what follows from a run's names. A `Frame` holds the native arguments for a plan, and
takes any values. A `StaticFrame` is quicker, and takes only numbers of one set of shapes.
`Runner` keeps a session's frames. Prepared calls and steppers keep their own.

A first run on arrays needs only `model`, `runner`, `frame` and `options`. The rest waits.
"""
