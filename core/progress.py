"""How long jobs report on themselves."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .checks import InputError, brief, printable

Progress = Callable[[int, int, str], None]  # work done, work in all, and a note


def silent(done: int, total: int, note: str) -> None:
    """Report to nobody."""


@contextmanager
def reporting(progress: Progress | bool, title: str = "") -> Iterator[Progress]:
    """What a caller's `progress` asks for: their own function, a bar on standard error for True, nothing for False."""
    if progress is True:
        from tqdm import tqdm

        with tqdm(
            desc=title, leave=False, bar_format="{l_bar}{bar:16}| {remaining}{postfix}"
        ) as bar:

            def show(done: int, total: int, note: str) -> None:
                if total != bar.total or done < bar.n:  # another stage of the job
                    bar.reset(total)
                bar.set_postfix_str(printable(note), refresh=False)
                bar.update(done - bar.n)

            yield show
    elif progress is False or callable(progress):
        yield progress or silent
    else:
        raise InputError(
            f"progress must be True, False or a function of (done, total, note), not {brief(progress)}"
        )
