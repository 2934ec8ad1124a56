"""Reporting a long job's progress, to a bar or to the caller's function."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .checks import InputError, brief, printable

Progress = Callable[[int, int, str], None]  # called with the work done, the work in all, and a note

_BAR_FORMAT = "{l_bar}{bar:16}| {remaining}{postfix}"


def silent(done: int, total: int, note: str) -> None:
    """Report to nobody."""


@contextmanager
def reporting(progress: Progress | bool, title: str = "") -> Iterator[Progress]:
    """Turn a public function's `progress` argument into a function to report to.

    Args:
        progress: True for a bar on standard error, False for nothing, or the caller's own function.
        title: what the bar is called.
    """
    if progress is True:
        with _progress_bar(title) as show:
            yield show
    elif progress is False:
        yield silent
    elif callable(progress):
        yield progress
    else:
        raise InputError(
            "progress must be True, False or a function of (done, total, note), "
            f"not {brief(progress)}"
        )


@contextmanager
def _progress_bar(title: str) -> Iterator[Progress]:
    from tqdm import tqdm  # here, so that only those who want a bar wait for the import

    with tqdm(desc=title, leave=False, bar_format=_BAR_FORMAT) as bar:

        def show(done: int, total: int, note: str) -> None:
            is_new_stage = total != bar.total or done < bar.n
            if is_new_stage:
                bar.reset(total)
            bar.set_postfix_str(printable(note), refresh=False)
            bar.update(done - bar.n)

        yield show
