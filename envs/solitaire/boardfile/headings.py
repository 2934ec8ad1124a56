"""Column headings, which may show that a sheet lists each fan from its top card down.

Such a sheet would be read as another deal, with no other sign. So headings pass only if they
plainly put the top card last, or say nothing but the cards' numbers.
"""

import re
from collections.abc import Sequence

from ....core.checks import InputError
from ..rules import DEPTH

_TOP = re.compile(
    r"\b(?:top(?:most)?|upper(?:most)?|front|playable|exposed|face.?up|play first|first to play)\b"
)
_BOTTOM = re.compile(r"\b(?:bottom(?:most)?|bot|base|lowest|deepest)\b")

_ORDINALS = {"first": "1", "second": "2", "third": "3", "a": "1", "b": "2", "c": "3"}
_NUMBER = re.compile(r"[0-9]|\b(?:first|second|third|[abc])\b")
_ORDINAL_ENDING = re.compile(r"(?<=[0-9])(?:st|nd|rd)\b")

# The words of a heading that has only spaces between its columns.
_WORD = re.compile(r"face.?(?:up|down)|\w+")
_FILLER = re.compile(r"cards?|fans?|piles?|stacks?|columns?|no|number|it|is|the")
_PLACE = re.compile(
    r"mid(?:dle)?|under|below|next|back|last|buried|hidden|covered|face.?down"
    r"|first|second|third|[1-3](?:st|nd|rd)?"
)
_FALLING_NUMBERS = re.compile(r"3(?:rd)? 2(?:nd)? 1(?:st)?|third second first")
_OUR_ORDER_IN_WORDS = re.compile(r"(?:(?:top last|last top|bottom first|first bottom) ?)+")


def check_place_words(number: int, text: str) -> None:
    """Check a line, even a comment, that only names places in a fan, such as "top second third"."""
    words = _WORD.findall(text.lower())
    places = [word for word in words if not _FILLER.fullmatch(word)]
    if _OUR_ORDER_IN_WORDS.fullmatch(" ".join(places)):
        return
    if "card" in words and _FALLING_NUMBERS.fullmatch(" ".join(places)):
        raise _unclear_order(number)

    ends = [word for word in places if _TOP.fullmatch(word) or _BOTTOM.fullmatch(word)]
    others = [word for word in places if word not in ends]
    is_heading = len(places) > 1 and all(_PLACE.fullmatch(word) for word in others)
    if ends and is_heading and not _puts_top_last(places):
        raise _unclear_order(number)


def check_column_headings(number: int, cells: Sequence[str]) -> None:
    """Check the row of cells that stands above a sheet's fans."""
    headings = [cell.lower() for cell in cells]
    if len(headings) < DEPTH:
        return  # a title, or headings such as "Fan" and "Cards"
    if not _puts_top_last(headings) and not _only_numbers_the_cards(headings):
        raise _unclear_order(number)


def _puts_top_last(headings: Sequence[str]) -> bool:
    tops = [index for index, heading in enumerate(headings) if _TOP.search(heading)]
    bottoms = [index for index, heading in enumerate(headings) if _BOTTOM.search(heading)]
    last = len(headings) - 1
    if not bottoms:
        return tops == [last]
    if last in bottoms:
        return False
    # Other columns, such as notes, may follow a whole fan.
    earliest_top = min(bottoms[0] + DEPTH - 1, last)
    return all(top >= earliest_top for top in tops)


def _only_numbers_the_cards(headings: Sequence[str]) -> bool:
    """Whether three in a row differ by a rising number or not at all, and none names an end."""
    if any(_TOP.search(heading) or _BOTTOM.search(heading) for heading in headings):
        return False

    stems = []
    numbers = []
    for heading in headings:
        bare = _ORDINAL_ENDING.sub("", heading)
        stems.append(_NUMBER.sub("", bare))
        numbers.append([_ORDINALS.get(number, number) for number in _NUMBER.findall(bare)])

    for start in range(len(headings) - DEPTH + 1):
        three = slice(start, start + DEPTH)
        if len(set(stems[three])) == 1 and numbers[three] == sorted(numbers[three]):
            return True
    return False


def _unclear_order(number: int) -> InputError:
    return InputError(
        f"line {number}: each fan must have its top card last, and these headings do not say that "
        "it has; put the columns in that order and head them 'Bottom, Middle, Top', "
        "or take the line out if it is only a title"
    )
