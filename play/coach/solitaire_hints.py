"""Hints for the solitaire. None of them depends on where the face-down cards lie."""

import threading
from functools import cache

from ...agents.base import BaseAgent
from ...agents.loading import load_for
from ...envs.record import Record
from ...envs.solitaire.board import Board, card_label
from ...envs.solitaire.game import Solitaire
from ...solvers.solitaire.odds import say_chance, say_chances
from .base import Hint, Question, first_sound_question, make_hint
from .hidden_odds import Odds, odds_in_reach
from .solitaire_advice import Advice
from .solitaire_reasons import count_cards, dead_ends, has_face_down_cards, reason, rules_of_thumb

_ESTIMATE = "This is an estimate, from the cards that you can see."

_estimator_lock = threading.Lock()  # all threads share the agents that `_estimator` keeps


def solitaire_hint(record: Record) -> Hint:
    """A hint that is proved if it can be, and otherwise an estimate."""
    game = record.game
    assert isinstance(game, Solitaire)
    board: Board = record.position_to_play()
    seen = game.as_seen(board)

    if not has_face_down_cards(seen):
        advice = Advice.of(record)
        if advice is None:  # time ran out
            return _estimated_hint(game, board, _ESTIMATE)
        return _proved_hint(board, advice, game.wrap)

    odds = odds_in_reach([board], game.wrap).get(0)
    if odds is not None and odds.best > 0:
        return _hint_by_odds(seen, odds, game.wrap)

    if not game.wrap:  # nobody expects to win, so there is no call to speak of odds
        outlook = _ESTIMATE
    elif odds is None:
        outlook = f"{_ESTIMATE} It is too early to work out the odds."
    else:
        outlook = f"This cannot be won, however the face-down cards lie. {_ESTIMATE}"
    return _estimated_hint(game, board, outlook)


def _questions_that_lead_to(move: int, seen: Board, wrap: bool) -> list[Question]:
    return [question for question in rules_of_thumb(seen, wrap) if move in question.answers]


def _say_move(seen: Board, move: int, why: str) -> str:
    return f"Play {card_label(seen.fans[move][-1])}. {why}".strip()


# With every card face up


def _proved_hint(board: Board, advice: Advice, wrap: bool) -> Hint:
    move = advice.move
    line = advice.best_lines[move]

    if advice.can_be_won:
        aim = "keeps the game winnable"
        outlook = "Proved: this move keeps the game winnable."
    else:
        aim = "lets you play the most cards"
        lost = "this cannot be won, and " if wrap else ""  # without wrap, nobody expects to win
        outlook = f"Proved: {lost}the most that you can still play is {count_cards(len(line))}."

    look_ahead = Question(
        f"Look ahead: which card {aim}?",
        answers=list(advice.best_lines),
        follow_up=f"That one {aim}.",
    )
    questions = [*_questions_that_lead_to(move, board, wrap), look_ahead]

    tempting = advice.tempting_move()
    why = _say_move(board, move, advice.reason(move, tempting))
    if tempting is not None:
        why += f" {advice.verdict(tempting)}"
    return make_hint(
        first_sound_question(questions, mistakes=advice.worse_moves),
        move=move,
        reason=why,
        proved=True,
        outlook=outlook,
    )


# By the odds


def _hint_by_odds(seen: Board, odds: Odds, wrap: bool) -> Hint:
    """A hint of a move with the best chance of winning, which is above zero."""
    look_ahead = Question(
        "Look ahead: which card gives the best chance to win?",
        answers=odds.best_moves,
        follow_up="No card has a better chance.",
    )
    move = odds.best_moves[0]
    questions = [*_questions_that_lead_to(move, seen, wrap), look_ahead]
    hint = make_hint(
        first_sound_question(questions, mistakes=odds.worse_moves),
        move=move,
        reason=_say_move(seen, move, reason(seen, (move,), odds.worse_moves, wrap)),
        proved=True,
        outlook=f"Proved: no card has a better chance. {_compare_with_next_best(seen, odds, move)}",
    )
    hint["chance"] = odds.best
    return hint


def _compare_with_next_best(seen: Board, odds: Odds, move: int) -> str:
    """The odds of a best move, beside those of the best of the worse ones."""
    card = card_label(seen.fans[move][-1])
    alone = f"With best play, {card} wins {say_chance(odds.best)}."
    next_best = odds.next_best_move
    if next_best is None:
        return alone

    other_card = card_label(seen.fans[next_best][-1])
    if odds.is_nearly_best(next_best):
        return f"{alone} {other_card} wins a little less often."
    best, other = say_chances(odds.best, odds.chances[next_best])
    return f"With best play, {card} wins {best}, and {other_card} wins {other}."


# By an estimate


def estimated_move(game: Solitaire, board: Board) -> int:
    """The move of an agent that sees what the player does, and is kept from plain dead ends."""
    observation, mask = board.observe(game.hidden, game.wrap)
    mask[dead_ends(game.as_seen(board), game.wrap)] = 0
    with _estimator_lock:
        agent = _estimator(game)
        agent.reseed(0)  # its ties fall at random, and a position must always get the same hint
        return agent.act(observation, mask)


def _estimated_hint(game: Solitaire, board: Board, outlook: str) -> Hint:
    seen = game.as_seen(board)
    move = estimated_move(game, board)
    questions = _questions_that_lead_to(move, seen, game.wrap)
    worse_moves = dead_ends(seen, game.wrap)
    return make_hint(
        first_sound_question(questions, mistakes=worse_moves),
        move=move,
        reason=_say_move(seen, move, reason(seen, (move,), worse_moves, game.wrap)),
        proved=False,
        outlook=outlook,
    )


@cache
def _estimator(game: Solitaire) -> BaseAgent[Solitaire]:
    """The agent behind an estimate. No network is trained for the game without wrap."""
    agent = load_for(game, "net" if game.wrap else "heuristic")
    assert isinstance(agent, BaseAgent)
    return agent
