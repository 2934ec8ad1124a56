"""The solitaire in the terms in which it is taught. All of this can be seen on the table.

A board named `seen` is as the player sees it, so its buried cards may be face down.
"""

from collections.abc import Collection, Sequence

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


def most_tempting(seen: Board, worse_moves: Sequence[int], wrap: bool) -> int | None:
    """The first of these moves that does not plainly end the game, or else the first, if any."""
    going_on = [fan for fan in worse_moves if _fans_to_follow(seen, fan, wrap)]
    candidates = going_on or worse_moves
    return candidates[0] if candidates else None


def reason(seen: Board, line: tuple[int, ...], worse_moves: Collection[int], wrap: bool) -> str:
    """What there is to like about a line's first move, and about no worse one. It may be "".

    Args:
        seen: the board.
        line: a sequence of fans.
        worse_moves: the fans that are known to be worse than its first.
        wrap: whether king and ace are adjacent.
    """
    first = line[0]
    fans = [list(fan) for fan in seen.fans]
    chain = []
    for fan in line[:_LONGEST_CHAIN_SHOWN]:
        chain.append(card_label(fans[fan].pop()))
    sentences = []

    if seen.cards_left == 1:
        sentences.append("It is the last card.")
    elif len(seen.playable(wrap)) == 1:
        sentences.append("It is the only card that fits.")

    worse_one_uncovers = any(len(seen.fans[fan]) > 1 for fan in worse_moves)
    if len(seen.fans[first]) > 1 and not worse_one_uncovers:
        under = seen.fans[first][-2]
        uncovered = "a new card" if under == UNKNOWN else card_label(under)
        sentences.append(f"It uncovers {uncovered}.")

    followers = _fans_to_follow(seen, first, wrap)
    worse_one_goes_on = any(_fans_to_follow(seen, fan, wrap) for fan in worse_moves)
    if followers and not worse_one_goes_on:
        if len(chain) > 1:
            sentences.append(f"It starts the chain {', '.join(chain)}.")
        else:
            sentences.append(f"{card_label(fans[followers[0]][-1])} can follow it.")
    return " ".join(sentences)


def needed_sooner(board: Board, best_move: int, worse_move: int) -> str:
    """Why one card is better than another of its rank, or "" if their ranks differ.

    A line that played the worse card before the one under the best would work as well with the two
    swapped. So every best line needs the uncovered card first.
    """
    best_fan = board.fans[best_move]
    worse_card = board.fans[worse_move][-1]
    if best_fan[-1][0] != worse_card[0]:
        return ""
    uncovered = card_label(best_fan[-2])
    return f"It uncovers {uncovered}, which is needed before {card_label(worse_card)}."


def flaw(board: Board, best_move: int, worse_move: int, wrap: bool) -> str:
    """What is plainly wrong after the worse move, and not after the best one. It may be ""."""
    after = board.play(worse_move, wrap)
    played = card_label(after.hole)
    if not after.playable(wrap):
        return f"After {played}, no card fits."
    stranded = _stranded(after, wrap) - _stranded(board.play(best_move, wrap), wrap)
    stranded -= _stranded(board, wrap)
    if stranded:
        return f"After {played}, nothing is left for {card_label(min(stranded))} to go on."
    return ""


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
