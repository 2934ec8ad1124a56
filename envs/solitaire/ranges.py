"""Ranges of PySolFC deal numbers, as people write them."""

import re

from ...core.checks import InputError, brief

MOST_DEALS = 1_000_000_000

_NUMBER = "[0-9]{1,4300}"  # Python refuses to read a longer one
_RANGE = re.compile(rf"\s*(?P<first>{_NUMBER})\s*(?:-\s*(?P<last>{_NUMBER})\s*)?")


def deal_range(deals: str | range) -> range:
    """Read and check a range of deals.

    Args:
        deals: text such as "1-1000", which includes both ends, or "7"; or a `range`.

    Returns:
        The deals' numbers.

    Raises:
        InputError: if they do not rise by one from 1 or more, or are too many.
    """
    numbers = _parse_range(deals) if isinstance(deals, str) else deals
    if not isinstance(numbers, range) or numbers.step != 1 or not 1 <= numbers.start < numbers.stop:
        raise InputError(
            f"deals must be a rising range of numbers from 1 up, such as 1-1000, not {brief(deals)}"
        )
    if numbers.stop - numbers.start > MOST_DEALS:
        raise InputError(f"deals must span at most {MOST_DEALS:,} numbers")
    return numbers


def range_text(deals: range) -> str:
    """The text that `deal_range` reads as this range."""
    return f"{deals.start}-{deals.stop - 1}"


def _parse_range(text: str) -> range | None:
    found = _RANGE.fullmatch(text)
    if found is None:
        return None
    first = int(found["first"])
    last = int(found["last"]) if found["last"] else first
    return range(first, last + 1)
