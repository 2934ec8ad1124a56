"""A language model as an agent."""

from collections.abc import Callable, Mapping
from copy import copy
from typing import Any

import numpy as np

from ..agents.adapters import FunctionAgent, NeedsRules, Unreadable
from ..agents.base import Agent
from ..agents.encoded import action_of_letter
from ..core.arrays import Actions, Mask, Masks, Observation, Observations
from ..core.checks import InputError, brief, whole_number
from ..envs.common import PLACE_NAMES
from ..envs.decoding import decode_state
from ..envs.solitaire.game import Solitaire
from .answers import parse_move
from .prompts import Messages, make_prompt


class TextAgent(NeedsRules):
    """An agent for either game, which asks a function of chat messages for each move.

    Each position is a new chat, from `make_prompt`, and `parse_move` reads the reply. If that
    finds no move, the action is -1, and an evaluation counts a forfeit by an unreadable answer.

    `load` and the evaluations tell it the rules. Until then, it takes the solitaire to have wrap.

    Args:
        complete: takes a list of messages, each a dict with "role" and "content", and returns the
            model's reply as text.
        batch_size: if this is given, `complete` takes a list of at most so many chats instead, and
            returns a list with the reply to each.
    """

    def __init__(self, complete: Callable[[Any], Any], *, batch_size: int | None = None) -> None:
        if not callable(complete):
            raise InputError(f"complete must be a function of chat messages, not {brief(complete)}")
        self.complete = complete
        self.batch_size = None if batch_size is None else whole_number("batch_size", batch_size, 1)
        self._wrap = True

    def for_rules(self, rules: Mapping[str, Any]) -> Agent:
        """A copy whose prompts state these rules."""
        agent = copy(self)
        agent._wrap = rules.get("wrap", True)
        if self.batch_size is None:
            # Then a call that fails costs one move, and the others are not asked for again.
            return FunctionAgent(agent.act)
        return agent

    def act(self, observation: Observation, action_mask: Mask) -> int:
        """As `Agent.act`."""
        (action,) = self._actions([observation], [action_mask])
        return action

    def act_batch(self, observations: Observations, action_masks: Masks) -> Actions:
        """As `Agent.act_batch`. If a reply cannot be read, the array's dtype is `object`."""
        actions = self._actions(list(observations), list(action_masks))
        any_unreadable = any(isinstance(action, Unreadable) for action in actions)
        return np.array(actions, object if any_unreadable else np.int64)

    def _actions(self, observations: list[Observation], masks: list[Mask]) -> list[int]:
        passes = [must_pass(seen, mask) for seen, mask in zip(observations, masks, strict=True)]
        asked = [seen for seen, is_pass in zip(observations, passes, strict=True) if not is_pass]
        replies = iter(self._replies([make_prompt(seen, wrap=self._wrap) for seen in asked]))

        actions = []
        for observation, mask, is_pass in zip(observations, masks, passes, strict=True):
            if is_pass:
                actions.append(int(np.argmax(mask)))
            else:
                actions.append(action_of_reply(next(replies), observation, self._wrap))
        return actions

    def _replies(self, chats: list[Messages]) -> list[str]:
        if self.batch_size is None:
            return [self.complete(chat) for chat in chats]

        replies: list[str] = []
        for first in range(0, len(chats), self.batch_size):
            batch = chats[first : first + self.batch_size]
            answered = self.complete(batch)
            if not isinstance(answered, list | tuple) or len(answered) != len(batch):
                raise InputError(
                    f"with batch_size, complete must return a list of {len(batch)} replies, "
                    f"one for each chat, not {brief(answered)}"
                )
            replies += answered
        return replies


def must_pass(observation: Observation, mask: Mask) -> bool:
    """Whether this is a solitaire in which no card fits, so that its last action is legal."""
    game, _ = decode_state(observation)
    return isinstance(game, Solitaire) and bool(mask[-1])


def action_of_reply(reply: str | None, observation: Observation, wrap: bool) -> int:
    """The action that a reply to this observation's prompt names, legal or not, or `Unreadable`."""
    if reply is None:  # as chat APIs give when a model refuses, or thinks until its limit
        reply = ""
    letter = parse_move(reply)
    if letter is None:
        return Unreadable(reply)

    game, _ = decode_state(observation)
    if isinstance(game, Solitaire):
        game = Solitaire(wrap=wrap, encoding=game.encoding)
    try:
        return action_of_letter(game, letter, observation)
    except InputError:  # the board has no such place
        return PLACE_NAMES.index(letter)
