"""Between devmem's tensors and items, and the library's `OrtValue`s."""
