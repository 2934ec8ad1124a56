"""From the lines of a board file to the table: which is the hole, where each fan goes, and what is only a note."""

from difflib import get_close_matches
from typing import NamedTuple

from ....core.checks import InputError
from ..rules import CARDS, FANS
from ..text import FAN_NAMES
from .lines import Line, read_lines


class Pile(NamedTuple):
    """The cards of a fan or of the hole, and where they stand in the file."""

    where: str
    cards: tuple[str, ...]


def read_table(text: str) -> tuple[Pile | None, dict[int, Pile]]:
    """The hole, if the text names it, and each fan that it gives, by index."""
    lines = read_lines(text)
    holes = [line for line in lines if line.is_hole]
    if len(holes) > 1:
        raise InputError(
            f"line {holes[1].number}: a second hole, after line {holes[0].number}; a file holds one board"
        )
    hole = holes[0] if holes else None
    rows = [line for line in lines if not line.unknown and not line.is_hole]
    fans = [line for line in rows if not line.is_blank]
    if (
        sum(bool(line.words) for line in fans) >= FANS
    ):  # then the rest are rules and headings, not emptied fans
        fans = [line for line in fans if line.words]
    if not hole and len(fans) == FANS + 1 and len(fans[0].cards()) == 1:
        hole = fans.pop(0)
    if (
        hole
        and len(fans) > 1
        and fans[0].number < hole.number < fans[1].number
        and len(fans[0].cards()) == 1
    ):
        raise InputError(
            f"line {fans[0].number}: if this is a fan, put it with the others; if a title, put '# ' first"
        )
    _check_notes([line for line in lines if line.unknown], fans, hole)
    below = [line for line in rows if hole and line.number > hole.number][:FANS]
    if len(below) == FANS and set(fans) <= set(below) and not any(line.label for line in fans):
        fans = below  # Fish's format leaves a blank line for an emptied fan
    return _pile(hole) if hole else None, _place(fans)


def _pile(line: Line) -> Pile:
    return Pile(f"line {line.number}", line.cards())


def _check_notes(notes: list[Line], fans: list[Line], hole: Line | None) -> None:
    """Refuse each line that may be a mistyped fan. The less the fans account for, the less is let pass."""
    whole_deal = sum(len(line.cards()) for line in fans) >= CARDS
    for line in notes:
        before_a_card = (
            line.words[0].lower() if len(line.words) == 2 and len(line.unknown) == 1 else ""
        )
        if get_close_matches(before_a_card, ["foundations", "hole"]):
            raise InputError(f"line {line.number}: write the hole as in 'Foundations: AS'")
        if whole_deal:
            passes = not line.is_mostly_cards
        elif line.may_be_cards or (fans and fans[0].number <= line.number <= fans[-1].number):
            passes = False
        elif len(fans) >= FANS or (hole and fans and line.number < hole.number < fans[0].number):
            passes = True  # every fan is given, or this is a title
        else:
            passes = (
                len(line.words) > 1 and line.has_text and not (line.marked or line.names_a_card)
            )
        if not passes:
            raise line.refusal(line.unknown[0])


def _place(fans: list[Line]) -> dict[int, Pile]:
    """Put each fan where its label says, or else after the one before."""
    labels = [line.label for line in fans]
    numbered = len(labels) > 1 and all(labels) and {"0", "00", "1", "01", "a"} & set(labels)
    start = 0 if {"0", "00"} & set(labels) else 1
    placed, index = dict[int, Pile](), -1
    for line in fans:
        if not line.label:
            index += 1
        elif line.marked or numbered:
            index = int(line.label) - start if line.label.isdigit() else FAN_NAMES.find(line.label)
        else:
            raise line.refusal(line.label.upper())
        if not 0 <= index < FANS:
            raise InputError(f"line {line.number}: more than {FANS} fans")
        if index in placed:
            raise InputError(
                f"line {line.number}: this fan was already given on {placed[index].where}"
            )
        placed[index] = _pile(line)
    return placed
