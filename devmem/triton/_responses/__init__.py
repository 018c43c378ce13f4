"""Receiving responses: the callbacks that Triton makes on its own threads, and what they fill."""
