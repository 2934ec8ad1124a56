"""The solitaire in the terms in which it is taught. Whatever is said here can be seen on the table."""

from collections.abc import Iterator

from ...envs.solitaire.board import UNKNOWN, Board, card_label
from .base import Question

_CHAIN_SHOWN = 4


def cards(count: int) -> str:
    return f"{count} card{'' if count == 1 else 's'}"


def rules_of_thumb(seen: Board, wrap: bool) -> Iterator[Question]:
    """A teacher's questions, the best first. The solver must still check where they lead."""
    playable = seen.playable(wrap)
    if seen.cards_left == 1:
        yield Question(
            "One card is left. Does it fit? Point to it.", playable, "Play it, and you win."
        )
    if len(playable) == 1:
        yield Question(
            "Only one card fits. Which is it?", playable, "There is no choice to make this time."
        )
    yield Question(
        "Which card could you play, and already see another to play after it?",
        [fan for fan in playable if _follow_ups(seen, fan, wrap)],
        "How long a chain can you find?",
    )


def dead_ends(seen: Board, wrap: bool) -> list[int]:
    """The moves that plainly end the game, if there is another that may not."""
    playable = seen.playable(wrap)
    ends = [
        fan
        for fan in playable
        if UNKNOWN not in seen.fans[fan] and not _follow_ups(seen, fan, wrap)
    ]
    return ends if ends != playable else []


def reason(seen: Board, line: tuple[int, ...], wrap: bool) -> str:
    """What there is to like about the first move of a line."""
    fans = [list(fan) for fan in seen.fans]
    chain = [card_label(fans[fan].pop()) for fan in line[:_CHAIN_SHOWN]]
    under = seen.fans[line[0]][:-1]
    reasons = [f"Play {chain[0]}."]
    if len(seen.playable(wrap)) == 1:
        reasons.append(
            "It is the last card." if seen.cards_left == 1 else "It is the only card that fits."
        )
    if under:
        reasons.append(
            f"It uncovers {'a new card' if under[-1] == UNKNOWN else card_label(under[-1])}."
        )
    if len(chain) > 1:
        reasons.append(f"It starts the chain {', '.join(chain)}.")
    elif follow_ups := _follow_ups(seen, line[0], wrap):
        reasons.append(f"{card_label(fans[follow_ups[0]][-1])} can follow it.")
    return " ".join(reasons)


def why_lost(before: Board, after: Board, wrap: bool, most_playable: int | None) -> str:
    """What is wrong with the board that a mistake left."""
    if not after.playable(wrap):
        return f"After {card_label(after.hole)}, no card fits."
    if stranded := sorted(_stranded(after, wrap) - _stranded(before, wrap)):
        return f"After {card_label(after.hole)}, nothing is left for {card_label(stranded[0])} to go on."
    if most_playable is None:
        return f"After {card_label(after.hole)}, no order plays every card."
    return f"After {card_label(after.hole)}, at most {most_playable} of the {cards(after.cards_left)} left can be played."


def _stranded(board: Board, wrap: bool) -> set[str]:
    """The cards that fit neither the hole nor any other card on the table."""
    left = [card for fan in board.fans for card in fan]
    bases = {card[0] + "?" for card in (board.hole, *left)}
    return {
        card for card in left if not any(Board([[card]], base).playable(wrap) for base in bases)
    }


def _follow_ups(seen: Board, fan: int, wrap: bool) -> list[int]:
    """The fans known to be playable after this one."""
    visible = Board(([card for card in pile if card != UNKNOWN] for pile in seen.fans), seen.hole)
    return visible.play(fan, wrap).playable(wrap)
