"""Calls into libonnxruntime: its function table, its callbacks, and its options and devices."""
