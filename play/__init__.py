"""Playing the games as a person."""

from .terminal import play_pencil, play_solitaire

__all__ = ["play_pencil", "play_solitaire"]
