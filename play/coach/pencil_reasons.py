"""The pencil game in the terms in which it is taught. All of this can be counted on the board."""

from collections.abc import Callable, Collection

from ...envs.common import place_name
from ...envs.pencil.position import Position
from .base import Question

# Something to like about a move, as a sentence said to its player, or None if the move lacks it.
Merit = Callable[[Position, int], str | None]


def worst_holes(position: Position) -> list[int]:
    """The empty circles that would hurt the mover most as the hole, if any would."""
    harms = {circle: _harm(position, circle) for circle in position.empty}
    worst = max(harms.values())
    if worst <= 0:
        return []
    return [circle for circle, harm in harms.items() if harm == worst]


def rules_of_thumb(position: Position) -> list[Question]:
    """A teacher's questions, the best first. The solver must still check where they lead."""
    worst_hole = Question(
        "Which empty circle would hurt you most, if it became the black hole?",
        answers=worst_holes(position),
        follow_up="What if you filled it now?",
    )
    safest_circle = Question(
        f"Where would your {position.next_number} touch the fewest empty circles?",
        answers=_least_exposed(position),
        follow_up="There it has the fewest chances to be swallowed.",
    )
    return [worst_hole, safest_circle]


def reason(position: Position, move: int, worse_moves: Collection[int]) -> str:
    """What there is to like about a move, and about none of the worse ones. It may be ""."""
    sure_win = _sure_win(position, move)
    if sure_win is not None:
        return sure_win

    def first_that_tells_apart(*merits: Merit) -> str:
        for merit in merits:
            sentence = merit(position, move)
            if sentence and not any(merit(position, other) for other in worse_moves):
                return sentence
        return ""

    of_filling = first_that_tells_apart(_fills_worst_hole, _fills_bad_hole)
    of_neighbours = first_that_tells_apart(
        _touches_none, _spoils_none, _touches_only_bad_holes, _touches_one, _touches_two
    )
    return f"{of_filling} {of_neighbours}".strip()


def _sure_win(position: Position, move: int) -> str | None:
    """Why the move wins, if counting shows that.

    The game is won once more holes are sure to be good than the other player has numbers to fill
    them with.
    """
    after = position.play(move)
    own_numbers = _numbers_to_come(after, position.mover)
    their_numbers = _numbers_to_come(after, after.mover)

    # What each number to come would cost our player if it were written beside the hole.
    costs = own_numbers + [-number for number in their_numbers]
    costs.sort(reverse=True)

    # A hole is sure if its lead would survive the costliest numbers in all its empty neighbours.
    sure_holes = []
    for circle in after.empty:
        lead = _harm(after, circle)  # the harm to the other player, who is now the mover
        worst_case = sum(costs[: len(_empty_neighbours(after, circle))])
        if worst_case < lead:
            sure_holes.append(place_name(circle))

    if len(sure_holes) <= len(their_numbers):
        return None
    if not their_numbers:
        return f"That leaves {sure_holes[0]} as the black hole, and your sum round it is the lower."
    names = f"{', '.join(sure_holes[:-1])} and {sure_holes[-1]}"
    return (
        f"After it, {names} are sure to be good holes for you, "
        f"and they can fill only {len(their_numbers)} of them."
    )


# Merits. A move that has one of them also has the weaker ones, so it cannot pass for lacking them.


def _fills_worst_hole(position: Position, move: int) -> str | None:
    if move not in worst_holes(position):
        return None
    return _say_hole_is_gone(position, move, "the worst for you")


def _fills_bad_hole(position: Position, move: int) -> str | None:
    if _harm(position, move) <= 0:
        return None
    return _say_hole_is_gone(position, move, "bad for you")


def _say_hole_is_gone(position: Position, move: int, kind: str) -> str:
    sums = position.sums(move)
    own = sums[position.mover]
    theirs = sums[1 - position.mover]
    return (
        f"As the hole, {place_name(move)} would be {kind}, your {own} to their {theirs}, "
        "and filling it takes that ending away."
    )


def _touches_none(position: Position, move: int) -> str | None:
    if _empty_neighbours(position, move):
        return None
    return (
        f"The neighbours of {place_name(move)} are all filled, "
        f"so your {position.next_number} can never count against you."
    )


def _spoils_none(position: Position, move: int) -> str | None:
    number = position.next_number
    for circle in _empty_neighbours(position, move):
        if _harm(position, circle) + number >= 0:
            return None
    name = place_name(move)
    return f"Even with your {number}, they have more round every empty circle next to {name}."


def _touches_only_bad_holes(position: Position, move: int) -> str | None:
    for circle in _empty_neighbours(position, move):
        if _harm(position, circle) <= 0:
            return None
    return f"The empty circles next to {place_name(move)} are bad for you already."


def _touches_one(position: Position, move: int) -> str | None:
    if len(_empty_neighbours(position, move)) > 1:
        return None
    return f"In {place_name(move)}, your {position.next_number} touches only one empty circle."


def _touches_two(position: Position, move: int) -> str | None:
    if len(_empty_neighbours(position, move)) > 2:
        return None
    return f"In {place_name(move)}, your {position.next_number} touches only two empty circles."


# Counting


def _least_exposed(position: Position) -> list[int]:
    """The empty circles that touch the fewest others."""
    counts = {circle: len(_empty_neighbours(position, circle)) for circle in position.empty}
    fewest = min(counts.values())
    return [circle for circle, count in counts.items() if count == fewest]


def _numbers_to_come(position: Position, seat: int) -> list[int]:
    """The numbers that this seat has still to write."""
    moves_left = len(position.empty) - 1
    next_ply = len(position.moves)
    plies = range(next_ply, next_ply + moves_left)
    return [ply // 2 + 1 for ply in plies if ply % 2 == seat]


def _harm(position: Position, circle: int) -> int:
    """How much more the mover has round a circle than the other player."""
    sums = position.sums(circle)
    return sums[position.mover] - sums[1 - position.mover]


def _empty_neighbours(position: Position, circle: int) -> list[int]:
    return [other for other in position.neighbours(circle) if other not in position.moves]
