"""How long jobs report on themselves."""

from collections.abc import Callable

Progress = Callable[[int, int, str], None]  # work done, work in all, and a note


def silent(done: int, total: int, note: str) -> None:
    """Report to nobody."""
