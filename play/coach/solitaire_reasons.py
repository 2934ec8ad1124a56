"""The solitaire in the terms in which it is taught. All of this can be seen on the table.

A board named `seen` is as the player sees it, so its buried cards may be face down.
"""

from ...envs.solitaire.board import UNKNOWN, Board, card_label
from .base import Question

_LONGEST_CHAIN_SHOWN = 4  # cards


def count_cards(count: int) -> str:
    """Such as "1 card" or "7 cards"."""
    return "1 card" if count == 1 else f"{count} cards"


def has_face_down_cards(seen: Board) -> bool:
    return any(UNKNOWN in fan for fan in seen.fans)


def moves_that_go_on(seen: Board, wrap: bool) -> list[int]:
    """The moves after which the player can already see another."""
    return [fan for fan in seen.playable(wrap) if _fans_to_follow(seen, fan, wrap)]


def rules_of_thumb(seen: Board, wrap: bool) -> list[Question]:
    """A teacher's questions, the best first. The solver must still check where they lead."""
    playable = seen.playable(wrap)
    questions = []
    if seen.cards_left == 1:
        last_card = Question(
            "One card is left. Does it fit? Point to it.",
            answers=playable,
            follow_up="Play it, and you win.",
        )
        questions.append(last_card)
    if len(playable) == 1:
        only_card = Question(
            "Only one card fits. Which is it?",
            answers=playable,
            follow_up="There is no choice to make this time.",
        )
        questions.append(only_card)
    chain = Question(
        "Which card could you play, and already see another to play after it?",
        answers=moves_that_go_on(seen, wrap),
        follow_up="How long a chain can you find?",
    )
    questions.append(chain)
    return questions


def dead_ends(seen: Board, wrap: bool) -> list[int]:
    """The moves that plainly end the game, if there is another that may not."""
    playable = seen.playable(wrap)
    ends = []
    for fan in playable:
        turns_up_a_card = UNKNOWN in seen.fans[fan]
        if not turns_up_a_card and not _fans_to_follow(seen, fan, wrap):
            ends.append(fan)
    if ends == playable:
        return []
    return ends


def reason(seen: Board, line: tuple[int, ...], wrap: bool) -> str:
    """What there is to like about the first move of a line, which is a sequence of fans."""
    first = line[0]
    fans = [list(fan) for fan in seen.fans]
    chain = []
    for fan in line[:_LONGEST_CHAIN_SHOWN]:
        chain.append(card_label(fans[fan].pop()))
    sentences = [f"Play {chain[0]}."]

    if seen.cards_left == 1:
        sentences.append("It is the last card.")
    elif len(seen.playable(wrap)) == 1:
        sentences.append("It is the only card that fits.")

    if len(seen.fans[first]) > 1:
        under = seen.fans[first][-2]
        uncovered = "a new card" if under == UNKNOWN else card_label(under)
        sentences.append(f"It uncovers {uncovered}.")

    followers = _fans_to_follow(seen, first, wrap)
    if len(chain) > 1:
        sentences.append(f"It starts the chain {', '.join(chain)}.")
    elif followers:
        follower = fans[followers[0]][-1]
        sentences.append(f"{card_label(follower)} can follow it.")
    return " ".join(sentences)


def why_lost(before: Board, after: Board, wrap: bool, most_playable: int | None) -> str:
    """What is wrong with the board that a mistake left.

    Args:
        before: the board before the mistake.
        after: the board after it.
        wrap: whether king and ace are adjacent.
        most_playable: the most cards that can be played from `after`, if that is known.
    """
    played = card_label(after.hole)
    if not after.playable(wrap):
        return f"After {played}, no card fits."

    newly_stranded = _stranded(after, wrap) - _stranded(before, wrap)
    if newly_stranded:
        return f"After {played}, nothing is left for {card_label(min(newly_stranded))} to go on."

    if most_playable is None:
        return f"After {played}, no order plays every card."
    left = count_cards(after.cards_left)
    return f"After {played}, at most {most_playable} of the {left} left can be played."


def _stranded(board: Board, wrap: bool) -> set[str]:
    """The cards that fit neither the hole nor any other card on the table."""
    on_table = [card for fan in board.fans for card in fan]
    ranks = {card[0] for card in (board.hole, *on_table)}
    return {card for card in on_table if not any(_fits(card, rank, wrap) for rank in ranks)}


def _fits(card: str, rank: str, wrap: bool) -> bool:
    """Whether the card may go on one of this rank. The rules are asked, with a one-card board."""
    board = Board([[card]], hole=rank + "?")
    return len(board.playable(wrap)) > 0


def _fans_to_follow(seen: Board, fan: int, wrap: bool) -> list[int]:
    """The fans that the player can see to be playable after this one."""
    face_up = []
    for cards in seen.fans:
        face_up.append([card for card in cards if card != UNKNOWN])
    return Board(face_up, seen.hole).play(fan, wrap).playable(wrap)
