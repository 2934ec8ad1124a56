"""Playing the games as a person, in the terminal or in a browser."""

from .hosting import serve
from .replay import replay
from .server import create_app
from .terminal import play_pencil, play_solitaire

__all__ = ["create_app", "play_pencil", "play_solitaire", "replay", "serve"]
