"""A position as a question that needs nothing else to be answered.

Scores depend on the wording, so a released one never changes. A new one gets the next version, and
is asked for by an option.
"""

from collections.abc import Iterable
from typing import Any

from ..core.arrays import State
from ..core.checks import InputError, flag
from ..envs.common import place_name
from ..envs.decoding import decode_state
from ..envs.pencil.game import Pencil
from ..envs.pencil.position import Position
from ..envs.solitaire import rules as solitaire
from ..envs.solitaire.board import RANK_NAMES, UNKNOWN, Board, Fan

PROMPT_VERSION = 1

Messages = list[dict[str, str]]  # a chat, in which each message has a role and its content

# Ranks are spelled out, since A, J, Q and K are also the letters of fans.
_RANK_WORDS = ("ace", "2", "3", "4", "5", "6", "7", "8", "9", "10", "jack", "queen", "king")

_PENCIL = """\
You are playing Black Hole, a game for two on a triangle of {circles} circles.

The players take turns to write a number in an empty circle. The first player writes a 1, then the \
second player writes a 1, and each player's later numbers count up by one. The game ends when one \
circle is left empty: that is the black hole. Each player adds up their own numbers in the circles \
that touch the black hole. The lower sum wins, and equal sums draw.

Each line gives a circle, what it holds, and the circles that it touches.
{lines}

You are the {seat} player, and you now write your {number}. Choose the circle that gives you the \
best result against a perfect opponent."""

_SOLITAIRE = """\
You are playing Black Hole, a card game for one. Suits do not matter.

The cards lie in fans. On each move you take the top card of a fan and put it on the black hole. \
It must be one rank above or below the card that is on the black hole, and it then takes that \
card's place. The ranks are ace, 2 to 10, jack, queen and king. {wrap} The game ends when no top \
card fits, and you win if you have played every card.

The card on the black hole is: {hole}

Each line gives a fan, and its cards from the top down.
{lines}{face_down}

{goal}"""

_WITH_WRAP = "An ace and a king count as one rank apart."
_WITHOUT_WRAP = "An ace and a king do not count as one rank apart."
_FACE_DOWN = """

A face-down card is turned up when it becomes a top card. In an unknown order, the face-down cards \
are: {ranks}"""
_GOAL_WITH_WRAP = "Choose the fan that gives you the best chance of winning."
_GOAL_WITHOUT_WRAP = "Choose the fan that lets you play the most cards."  # no deal can be won

_QUESTION = """\
{problem}

Legal moves: {moves}

You may reason first. End your reply with the letter of one legal move, in the form \
"Answer: <letter>"."""


def make_prompt(observation: Any, *, wrap: bool = True) -> Messages:
    """Ask for the move in a position: the rules, the board, the legal moves and the answer's form.

    It is made from an observation alone, so it cannot show a face-down card.

    Args:
        observation: one observation of either game, as `decode` takes it.
        wrap: in the solitaire, whether ace and king are one rank apart. No observation shows that.

    Returns:
        A chat of one message, from the user.

    Raises:
        ValueError: if this is no observation, or its game is over.
    """
    wrap = flag("wrap", wrap)
    game, state = decode_state(observation)
    if isinstance(game, Pencil):
        position = Position.from_state(state)
        moves = position.empty if position.hole is None else []
        problem = _pencil_problem(position, game.actions)
    else:
        board = Board.from_state(state)
        moves = board.playable(wrap)
        problem = _solitaire_problem(board, _face_down_ranks(board, state), wrap)

    if not moves:
        raise InputError("the game is over, so there is no move to ask for")
    content = _QUESTION.format(problem=problem, moves=_letters(moves))
    return [{"role": "user", "content": content}]


def _letters(places: Iterable[int]) -> str:
    return ", ".join(place_name(place) for place in sorted(places))


def _pencil_problem(position: Position, circles: int) -> str:
    lines = [_circle_line(position, circle) for circle in range(circles)]
    return _PENCIL.format(
        circles=circles,
        lines="\n".join(lines),
        seat=("first", "second")[position.mover],
        number=position.next_number,
    )


def _circle_line(position: Position, circle: int) -> str:
    owner = position.owner(circle)
    if owner is None:
        contents = "empty"
    elif owner == position.mover:
        contents = f"your {position.number(circle)}"
    else:
        contents = f"opponent's {position.number(circle)}"
    return f"{place_name(circle)}: {contents}; touches {_letters(position.neighbours(circle))}"


def _solitaire_problem(board: Board, face_down_ranks: list[str], wrap: bool) -> str:
    lines = [_fan_line(fan, cards) for fan, cards in enumerate(board.fans) if cards]
    face_down = ""
    if face_down_ranks:
        face_down = _FACE_DOWN.format(ranks=", ".join(face_down_ranks))
    return _SOLITAIRE.format(
        wrap=_WITH_WRAP if wrap else _WITHOUT_WRAP,
        hole=_card_word(board.hole),
        lines="\n".join(lines),
        face_down=face_down,
        goal=_GOAL_WITH_WRAP if wrap else _GOAL_WITHOUT_WRAP,
    )


def _fan_line(fan: int, cards: Fan) -> str:
    from_the_top = [_card_word(card) for card in reversed(cards)]
    return f"{place_name(fan)}: {', '.join(from_the_top)}"


def _card_word(card: str) -> str:
    if card == UNKNOWN:
        return "face down"
    return _RANK_WORDS[RANK_NAMES.index(card[0])]


def _face_down_ranks(board: Board, state: State) -> list[str]:
    """The cards that are left and do not show, in order of rank."""
    showing = [_card_word(card) for fan in board.fans for card in fan]
    unseen = []
    for rank, word in enumerate(_RANK_WORDS):
        left = int(state[solitaire.COUNTS + rank])
        unseen += [word] * (left - showing.count(word))
    return unseen
