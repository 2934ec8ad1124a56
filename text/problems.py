"""A problem as a row of a data set, and the reward for an answer to it."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

import numpy as np

from ..core.arrays import Floats, Observation
from ..core.checks import InputError, brief
from ..envs.common import place_name
from ..solvers.solitaire.odds import TIE
from .answers import parse_move
from .prompts import PROMPT_VERSION, Messages, make_prompt


class Problem(TypedDict):
    """A position to ask a model about, with all that is needed to judge its answer."""

    prompt: Messages
    prompt_version: int
    legal_moves: list[str]
    move_values: list[float]  # of the legal moves
    best_moves: list[str]
    guessing_chance: float  # that a legal move, drawn at random, is a best one


def make_problem(observation: Observation, values: Floats) -> Problem:
    """The problem of an observation, given each action's exact value, with NaN if it is illegal."""
    legal = np.flatnonzero(~np.isnan(values)).tolist()
    best = np.flatnonzero(np.nanmax(values) - values <= TIE).tolist()
    return Problem(
        prompt=make_prompt(observation),
        prompt_version=PROMPT_VERSION,
        legal_moves=[place_name(move) for move in legal],
        move_values=values[legal].tolist(),
        best_moves=[place_name(move) for move in best],
        guessing_chance=len(best) / len(legal),
    )


def reward(
    completions: Sequence[Any], best_moves: Sequence[Sequence[str]], **columns: Any
) -> list[float]:
    """Score a model's answers to a data set's problems. It is a reward function for TRL.

    Args:
        completions: each is text, or a list of chat messages whose last is the model's.
        best_moves: for each completion, that column of its problem's row.
        columns: the other columns, and whatever else the trainer passes. They are not used.

    Returns:
        For each completion, 1 if `parse_move` reads a best move in it, and otherwise 0.
    """
    if isinstance(completions, str) or len(completions) != len(best_moves):
        raise InputError("completions and best_moves must be lists, with an entry for each answer")

    rewards = []
    for completion, best in zip(completions, best_moves, strict=True):
        if isinstance(best, str):
            raise InputError(f"best_moves must have a list for each completion, not {brief(best)}")
        move = parse_move(_text_of(completion))
        rewards.append(float(move in best))
    return rewards


def _text_of(completion: Any) -> str:
    """A completion's last message. Its content may be text, parts of text, or nothing at all."""
    if isinstance(completion, str):
        return completion
    is_a_chat = isinstance(completion, Sequence) and all(
        isinstance(message, Mapping) for message in completion
    )
    if not is_a_chat:
        raise InputError(f"a completion is text or a list of messages, not {brief(completion)}")
    if not completion:
        return ""

    content = completion[-1].get("content") or ""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part.get("type") == "text")
