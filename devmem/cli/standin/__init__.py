"""`devmem shim` and `devmem exec`: make `import onnxruntime` give devmem."""
