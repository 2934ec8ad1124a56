"""Ranges of PySolFC deal numbers."""

import re

from ...core.checks import InputError, brief

MOST_DEALS = 1_000_000_000


def deal_range(deals: str | range) -> range:
    """Read "1-1000", which includes both ends, or a single number."""
    found = (
        re.fullmatch(r"\s*([0-9]{1,4300})\s*(?:-\s*([0-9]{1,4300})\s*)?", deals)
        if isinstance(deals, str)
        else None
    )
    numbers = range(int(found[1]), int(found[2] or found[1]) + 1) if found else deals
    if not isinstance(numbers, range) or numbers.step != 1 or not 1 <= numbers.start < numbers.stop:
        raise InputError(
            f"deals must be a rising range of numbers from 1 up, such as 1-1000, not {brief(deals)}"
        )
    if numbers.stop - numbers.start > MOST_DEALS:
        raise InputError(f"deals must span at most {MOST_DEALS:,} numbers")
    return numbers


def range_text(deals: range) -> str:
    return f"{deals.start}-{deals.stop - 1}"
