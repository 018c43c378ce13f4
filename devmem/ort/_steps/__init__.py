"""The inside of a Stepper.

`steps` runs the model, and swaps one `state` for the next. A state consists of `values`, and of any
`cache` that the model updates in place. `exports` knows what exporters call their decoders' inputs,
and `fixed` gives lasting memory to a state that keeps its shapes.
"""
