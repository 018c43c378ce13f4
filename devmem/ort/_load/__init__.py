"""Loads a model: turns its options and providers into a native session."""
