"""Solvitaire's JSON: {"tableau piles": [["QD", "JC", "10C"], ...], "hole": "AS"}."""

import json

from ....core.checks import InputError, brief
from ..board import CARD_NAMES, RANK_NAMES, Board
from ..rules import FANS
from .lines import normalize
from .piles import Pile, Piles

# Solvitaire also numbers its ranks from 1 to 13. That is read only here: in typed text, "1D" is as
# likely a slip for "10D".
_RANK_BY_NUMBER = {str(number): rank for number, rank in enumerate(RANK_NAMES, 1)}


def write_board(board: Board) -> str:
    """The board as one line of JSON."""
    fans = [[card.replace("T", "10") for card in fan] for fan in board.fans]
    return json.dumps({"tableau piles": fans, "hole": board.hole.replace("T", "10")}) + "\n"


def read_piles(text: str) -> Piles:
    """Read a JSON object, or a bare list of fans."""
    fields = _parse_json(text)
    fans = fields.get("tableau piles")
    if not isinstance(fans, list):
        raise InputError("a board in JSON must hold 'tableau piles', a list of lists of cards")
    if len(fans) > FANS:
        raise InputError(f"fan {FANS + 1}: more than {FANS} fans")

    hole = _read_pile("the hole", [fields["hole"]]) if "hole" in fields else None
    piles = {index: _read_pile(f"fan {index + 1}", fan) for index, fan in enumerate(fans)}
    return Piles(hole, piles)


def _parse_json(text: str) -> dict[str, object]:
    try:
        # No number is a card, and as floats even those too long for `int` are read.
        document = json.loads(text, object_pairs_hook=_tidy_fields, parse_int=float)
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {error.lineno}, column {error.colno}: not valid JSON ({error.msg})"
        ) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply for a board") from None
    if isinstance(document, list):
        return {"tableau piles": document}
    return document


def _tidy_fields(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """An object's fields, with "Tableau_Piles" read as "tableau piles". None may come twice."""
    fields: dict[str, object] = {}
    for key, value in pairs:
        name = key.strip().lower().replace("_", " ")
        if name in fields:
            raise InputError(f"the JSON gives {brief(name)} twice")
        fields[name] = value
    return fields


def _read_pile(where: str, words: object) -> Pile:
    if not isinstance(words, list):
        raise InputError(f"{where} must be a list of cards, not {brief(words)}")
    return Pile(where, tuple(_read_card(where, word) for word in words))


def _read_card(where: str, word: object) -> str:
    if isinstance(word, str):
        spelling = normalize(word).upper()
        rank = spelling[:-1]
        suit = spelling[-1:]
        card = _RANK_BY_NUMBER.get(rank, rank) + suit
        if card in CARD_NAMES:
            return card
    raise InputError(f'{where}: unknown card {brief(word)}; write a card as "QD", "10D" or "12D"')
