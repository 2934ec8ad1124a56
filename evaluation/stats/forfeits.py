"""Counting the games that an agent forfeited."""

from typing import cast

from ..results import FirstFault, Forfeits, Played


def no_forfeits() -> Forfeits:
    return {"illegal_moves": 0, "unreadable_answers": 0, "errors": 0, "first_fault": None}


def total_forfeits(forfeits: Forfeits) -> int:
    unreadable = forfeits.get("unreadable_answers", 0)  # older stored results lack it
    return forfeits["illegal_moves"] + unreadable + forfeits["errors"]


def count_forfeit(forfeits: Forfeits, played: Played) -> None:
    """Add a game that ended in a fault to an agent's counts. The first is kept in full."""
    fault = played["fault"]
    if fault["kind"] == "illegal":
        forfeits["illegal_moves"] += 1
    elif fault["kind"] == "unreadable":
        forfeits["unreadable_answers"] += 1
    else:
        forfeits["errors"] += 1

    if forfeits["first_fault"] is None:
        first = cast(FirstFault, {**fault, "moves": played["moves"]})
        if "deal" in played:
            first["deal"] = played["deal"]
        forfeits["first_fault"] = first
