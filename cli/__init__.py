"""The `blackhole` command. It parses and prints; the work is done by the public functions."""

from .app import main

__all__ = ["main"]
