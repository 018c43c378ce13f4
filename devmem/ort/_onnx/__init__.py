"""Reads and writes ONNX's file formats, without the library or the `onnx` package."""
