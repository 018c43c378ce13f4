"""`devmem run` and `devmem inspect`: try a model from the command line."""
