"""Lets devmem stand in for the official `onnxruntime` package."""
