"""Running Triton's Python backend safely.

The backend runs each instance of a model in a child process, which Triton calls a stub.
"""
