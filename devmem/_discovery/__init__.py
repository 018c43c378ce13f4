"""Finds and loads the native libraries, and says where to get one that is missing."""
