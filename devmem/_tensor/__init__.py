"""The inside of a Buffer: `TensorView`, and its conversions to and from other objects."""
