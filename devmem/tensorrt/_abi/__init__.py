"""Calls TensorRT's C++ interface through ctypes, and lets it call back into Python."""
