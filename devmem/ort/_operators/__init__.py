"""Runs Python functions as the kernels of a model's nodes.

Each such node is renamed, before the load, to an operator of its own in devmem's domain. So its
attributes come whole from the model, the library never sees an optional or variadic input, and one
of ONNX's own operators can be replaced for some nodes and not for others.
"""
