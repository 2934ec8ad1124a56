"""What the page is told about a game, so that it needs no rules of its own."""

from typing import Any

from ..envs.pencil.position import Position, circle_name
from ..envs.pencil.rules import coordinates
from ..envs.record import Record
from ..envs.solitaire.board import Board
from ..envs.variants import Pencil, Solitaire


def view(record: Record) -> dict[str, Any]:
    position, variant = record.positions()[-1], record.variant
    return {"record": record.to_json()} | (
        _pencil(position) if isinstance(variant, Pencil) else _solitaire(position, variant)
    )


def _pencil(position: Position) -> dict[str, Any]:
    circles = [
        {
            "name": circle_name(circle),
            "row": row,
            "place": place,
            "owner": position.owner(circle),
            "number": position.number(circle),
            "neighbours": position.neighbours(circle),
            "sums": position.sums(circle),
        }
        for circle, (row, place) in enumerate(coordinates(position.rows))
    ]
    return {
        "over": position.hole is not None,
        "mover": position.mover,
        "next_number": position.next_number,
        "hole": position.hole,
        "winner": position.winner,
        "circles": circles,
    }


def _solitaire(board: Board, variant: Solitaire) -> dict[str, Any]:
    playable = board.playable(variant.wrap)
    return {
        "over": not playable,
        "won": not board.cards_left,
        "hole": board.hole,
        "fans": (board.face_down() if variant.hidden else board).fans,
        "playable": playable,
        "cards_left": board.cards_left,
        "cards_played": board.cards_played,
    }
