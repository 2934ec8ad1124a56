"""The text format of Shlomi Fish's solver, with all the ways in which people type it.

    Foundations: AS
    QD JC TC
    QC 8C 2S

lines.py reads each line alone. This module weighs them together: which is the hole, where each fan
goes, and which are only notes. A fan that is mistyped must never pass for a note, since its cards
would then count as played.
"""

import re
from difflib import get_close_matches

from ....core.checks import InputError
from ..board import Board
from ..rules import CARDS, DEPTH, FANS
from ..text import FAN_NAMES
from .headings import check_column_headings
from .lines import Line, read_lines
from .piles import Pile, Piles

_ZERO_LABELS = {"0", "00"}
_FIRST_LABELS = _ZERO_LABELS | {"1", "01", "a"}
_WORD_FOR_THE_HOLE = re.compile(r"hole|foundations?|waste|discards?|cent(?:re|er)", re.IGNORECASE)


def write_board(board: Board) -> str:
    """The hole's line, then a line for each fan. An emptied fan's is blank."""
    lines = [f"Foundations: {board.hole}"]
    lines += [" ".join(fan) for fan in board.fans]
    return "\n".join(lines) + "\n"


def read_piles(text: str) -> Piles:
    """Find the hole and the fans among the lines of a file."""
    lines = read_lines(text)
    hole = _named_hole(lines)
    notes = [line for line in lines if line.unknown_words]
    rows = [line for line in lines if not line.unknown_words and not line.is_hole]
    fans = _fan_lines(rows)

    # A lone card above 17 fans is the hole.
    if hole is None and len(fans) == FANS + 1 and len(fans[0].cards()) == 1:
        hole = fans.pop(0)

    if hole is not None:
        _check_lone_card_above(hole, fans)
    for note in notes:
        _check_note(note, fans, hole)
    _check_headings(notes, fans)

    if hole is None:
        return Piles(hole=None, fans=_place_fans(fans))
    fans = _with_blank_fans(fans, rows, hole)
    return Piles(hole=_pile(hole), fans=_place_fans(fans))


def _pile(line: Line) -> Pile:
    return Pile(f"line {line.number}", line.cards())


def _named_hole(lines: list[Line]) -> Line | None:
    """The line that says it is the hole, if there is one."""
    holes = [line for line in lines if line.is_hole]
    if len(holes) > 1:
        raise InputError(
            f"line {holes[1].number}: a second hole, after line {holes[0].number}; "
            "a file holds one board"
        )
    return holes[0] if holes else None


def _fan_lines(rows: list[Line]) -> list[Line]:
    """The rows that are fans. A row is a line that holds cards alone, or no words at all."""
    with_cards = [line for line in rows if line.words]
    if len(with_cards) >= FANS:
        return with_cards  # the rest are ruled lines and headings, and not emptied fans
    return [line for line in rows if not line.is_blank]


def _with_blank_fans(fans: list[Line], rows: list[Line], hole: Line) -> list[Line]:
    """The fans, with a blank line as an emptied one if the file is laid out just as Fish's are."""
    below_hole = [line for line in rows if line.number > hole.number][:FANS]
    has_labels = any(line.label for line in fans)
    if len(below_hole) == FANS and set(fans) <= set(below_hole) and not has_labels:
        return below_hole
    return fans


def _check_lone_card_above(hole: Line, fans: list[Line]) -> None:
    """Refuse one card above a hole that heads the other fans: "Queen of Hearts" may be a title."""
    if len(fans) < 2:
        return
    first, second = fans[:2]
    if first.number < hole.number < second.number and len(first.cards()) == 1:
        raise InputError(
            f"line {first.number}: if this is a fan, put it with the others; "
            "if a title, put '# ' first"
        )


def _check_note(note: Line, fans: list[Line], hole: Line | None) -> None:
    """Refuse a line with unknown words, if it may be a mistyped hole or fan."""
    is_word_and_card = len(note.words) == 2 and len(note.unknown_words) == 1
    if is_word_and_card and get_close_matches(note.words[0].lower(), ["foundations", "hole"]):
        raise _how_to_write_hole(note)
    if _is_surely_a_note(note, fans, hole):
        return

    speaks_of_hole = any(_WORD_FOR_THE_HOLE.fullmatch(word) for word in note.words)
    has_a_card = len(note.unknown_words) < len(note.words)
    if hole is None and speaks_of_hole and has_a_card:
        raise _how_to_write_hole(note)
    raise note.unknown_card_error(note.unknown_words[0])


def _how_to_write_hole(note: Line) -> InputError:
    card = next(word for word in note.words if word not in note.unknown_words)
    return InputError(
        f"line {note.number}: write the hole as 'Hole: {card}' or 'Foundations: {card}'"
    )


def _check_headings(notes: list[Line], fans: list[Line]) -> None:
    """Check the nearest note above the fans, if they are in a sheet's columns."""
    if not any(len(fan.cells) > 1 and fan.words for fan in fans):
        return
    first_fan = next(fan for fan in fans if fan.words)
    above = [note for note in notes if note.number < first_fan.number]
    if above:
        check_column_headings(above[-1].number, above[-1].cells)


def _is_surely_a_note(note: Line, fans: list[Line], hole: Line | None) -> bool:
    """Whether a line may be ignored. The less that the fans account for, the less is let pass."""
    # In a whole deal, no card can be lost.
    if sum(len(fan.cards()) for fan in fans) >= CARDS:
        return not note.is_mostly_cards

    if note.may_be_cards:
        return False
    if fans and fans[0].number <= note.number <= fans[-1].number:
        return False
    if len(fans) >= FANS:
        return True
    if hole is not None and fans and note.number < hole.number < fans[0].number:
        return True  # a title

    # It stands where one more fan could, so it must be plainly prose.
    if note.has_marked_label or note.names_a_card:
        return False
    return len(note.words) > 1 and note.has_long_word


def _place_fans(fans: list[Line]) -> dict[int, Pile]:
    """Put each fan where its label says, or else after the one before."""
    # A bare "7" may be a card that lost its suit, unless the labels make up a column.
    labels = {line.label for line in fans}
    has_labels_throughout = len(fans) > 1 and "" not in labels
    is_column = has_labels_throughout and bool(labels & _FIRST_LABELS)
    first_number = 0 if labels & _ZERO_LABELS else 1

    placed: dict[int, Pile] = {}
    index = -1
    for line in fans:
        if not line.label:
            index += 1
        elif not line.has_marked_label and not is_column:
            raise line.unknown_card_error(line.label.upper())
        elif line.may_be_rank and not has_labels_throughout and len(line.cards()) < DEPTH:
            raise InputError(
                f"line {line.number}: '{line.label.upper()}' may be a card with no suit; "
                f"give its suit or, if it names the fan, write 'Fan {line.label}:'"
            )
        elif line.label.isdigit():
            index = int(line.label) - first_number
        else:
            index = FAN_NAMES.find(line.label)

        if not 0 <= index < FANS:
            raise InputError(f"line {line.number}: more than {FANS} fans")
        if index in placed:
            raise InputError(
                f"line {line.number}: this fan was already given on {placed[index].where}"
            )
        placed[index] = _pile(line)
    return placed
