"""The pencil game in the terms in which it is taught. All of this can be counted on the board."""

from ...envs.common import place_name
from ...envs.pencil.position import Position
from .base import Question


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


def reason(position: Position, move: int) -> str:
    """What there is to like about a move, said to its player."""
    sure_win = _sure_win(position, move)
    if sure_win is not None:
        return sure_win

    merits = [_merit_of_filling(position, move), _merit_of_neighbours(position, move)]
    sentences = [merit for merit in merits if merit is not None]
    if sentences:
        return " ".join(sentences)
    return "It works out best when looking ahead."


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


def _merit_of_filling(position: Position, move: int) -> str | None:
    """That the circle would have been a bad hole for the mover, if it would."""
    if _harm(position, move) <= 0:
        return None
    kind = "your worst hole" if move in worst_holes(position) else "a bad hole for you"
    sums = position.sums(move)
    own = sums[position.mover]
    theirs = sums[1 - position.mover]
    return (
        f"It would be {kind}, your {own} to their {theirs}, and filling it takes that ending away."
    )


def _merit_of_neighbours(position: Position, move: int) -> str | None:
    """That the number would do little harm to the empty circles next to it, if it would."""
    name = place_name(move)
    number = position.next_number
    harms = [_harm(position, circle) for circle in _empty_neighbours(position, move)]

    if not harms:
        return (
            f"The neighbours of {name} are all filled, "
            f"so your {number} can never count against you."
        )
    if max(harms) + number < 0:
        return f"Even with your {number}, they have more round every empty circle next to {name}."
    if min(harms) > 0:
        return f"The empty circles next to {name} are bad for you already."
    if len(harms) == 1:
        return f"In {name}, your {number} touches only one empty circle."
    if len(harms) == 2:
        return f"In {name}, your {number} touches only two empty circles."
    return None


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
