"""The pencil game in the terms in which it is taught. Whatever is said here can be counted on the board."""

from collections.abc import Iterator

from ...envs.common import place_name
from ...envs.pencil.position import Position
from .base import Question, listing


def worst_holes(position: Position) -> list[int]:
    """The empty circles that would hurt the mover most as the hole, if any would."""
    harms = {circle: _harm(position, circle) for circle in position.empty}
    return [circle for circle, harm in harms.items() if 0 < harm == max(harms.values())]


def rules_of_thumb(position: Position) -> Iterator[Question]:
    """A teacher's questions, the best first. The solver must still check where they lead."""
    yield Question(
        "Which empty circle would hurt you most, if it became the black hole?",
        worst_holes(position),
        "What if you filled it now?",
    )
    exposures = {circle: len(_open_neighbours(position, circle)) for circle in position.empty}
    yield Question(
        f"Where would your {position.next_number} touch the fewest empty circles?",
        [circle for circle, count in exposures.items() if count == min(exposures.values())],
        "There it has the fewest chances to be swallowed.",
    )


def reason(position: Position, move: int) -> str:
    """What there is to like about a move, said to its player."""
    return (
        _sure_holes(position, move)
        or " ".join(_merits(position, move))
        or "It works out best when looking ahead."
    )


def _sure_holes(position: Position, move: int) -> str | None:
    """The game is won once more holes are sure to be good than the other player has numbers to fill them with."""
    after, seat = position.play(move), position.mover
    plies = range(len(after.moves), len(after.moves) + len(after.empty) - 1)
    worst_first = sorted(
        ((ply // 2 + 1) * (1 if ply % 2 == seat else -1) for ply in plies), reverse=True
    )
    sure = [
        place_name(circle)
        for circle in after.empty
        if sum(worst_first[: len(_open_neighbours(after, circle))]) < _harm(after, circle)
    ]
    theirs = sum(number < 0 for number in worst_first)
    if len(sure) <= theirs:
        return None
    if not theirs:
        return f"That leaves {sure[0]} as the black hole, and your sum round it is the lower."
    return f"After it, {listing(sure)} are sure to be good holes for you, and they can fill only {theirs} of them."


def _merits(position: Position, move: int) -> Iterator[str]:
    name, number, touched = place_name(move), position.next_number, _open_neighbours(position, move)
    if _harm(position, move) > 0:
        rank = "your worst hole" if move in worst_holes(position) else "a bad hole for you"
        own, theirs = (position.sums(move)[seat] for seat in (position.mover, 1 - position.mover))
        yield f"It would be {rank}, your {own} to their {theirs}, and filling it takes that ending away."
    if not touched:
        yield f"The neighbours of {name} are all filled, so your {number} can never count against you."
    elif all(_harm(position, other) + number < 0 for other in touched):
        yield f"Even with your {number}, they have more round every empty circle next to {name}."
    elif all(_harm(position, other) > 0 for other in touched):
        yield f"The empty circles next to {name} are bad for you already."
    elif len(touched) <= 2:
        yield f"In {name}, your {number} touches only {('one empty circle', 'two empty circles')[len(touched) - 1]}."


def _harm(position: Position, circle: int) -> int:
    """How much more the mover has round a circle than the other player."""
    sums = position.sums(circle)
    return sums[position.mover] - sums[1 - position.mover]


def _open_neighbours(position: Position, circle: int) -> list[int]:
    return [other for other in position.neighbours(circle) if other not in position.moves]
