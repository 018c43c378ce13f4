"""The model cache: optimised models, saved once and then mapped by each process that loads them."""
