"""Players for both games, behind one protocol."""

from .base import Agent
from .loading import load

__all__ = ["Agent", "load"]
