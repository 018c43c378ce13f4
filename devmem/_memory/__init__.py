"""Blocks of memory: who owns each, how it is copied, and what queued work may still use it."""
