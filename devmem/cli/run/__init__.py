"""`devmem run`, `compare` and `inspect`: try a model from the command line."""
