"""What `devmem.ort.debug` is built from."""
