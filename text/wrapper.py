"""Whole games in text, as a Gymnasium wrapper."""

import string
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from ..agents.adapters import Unreadable
from ..core.arrays import Mask, Observation
from ..core.checks import InputError, brief, one_of
from ..envs.decoding import decode_state
from ..envs.pencil.env import PencilEnv
from ..envs.pencil.game import Pencil
from ..envs.pencil.position import Position
from ..envs.solitaire.env import SolitaireEnv
from ..envs.solitaire.rules import LEFT
from ..solvers.move_values import MOST_EMPTY, visible_values
from ..solvers.pencil.solver import LOSS, WIN
from ..solvers.solitaire.expectimax import MOST_CARDS
from ..solvers.solitaire.odds import gives_up_chance
from .agent import action_of_reply, must_pass
from .prompts import make_prompt

GAME_OVER = "The game is over."

_LONGEST_PROMPT = 10_000  # characters, with room to spare on the largest board
_LONGEST_SAMPLE = 10_000  # of the action space. A reply may be longer, and in any alphabet

Info = dict[str, Any]


class TextWrapper(
    gymnasium.Wrapper[str, str, Observation, Any], gymnasium.utils.RecordConstructorArgs
):
    """Either game's Gymnasium env, with prompts for observations and replies for actions.

    An observation is the text of `make_prompt`, which needs no earlier one. A reply is read by
    `parse_move`, and one that names no legal move counts as the env's illegal move.

    Info:
        Besides the env's own, `fault` is "unreadable" or "illegal" after such a reply, and
        otherwise "". If regret is the reward, `game_reward` is the env's.

    Args:
        env: from `gymnasium.make`.
        reward: "game" for the env's own; or "regret" for the move's exact value less the best
            move's, which is 0 for a best move and otherwise negative.
    """

    env: gymnasium.Env[Any, Any]

    def __init__(self, env: gymnasium.Env[Any, Any], reward: str = "game") -> None:
        base = getattr(env, "unwrapped", None)
        if not isinstance(base, PencilEnv | SolitaireEnv):
            raise InputError(f"env must be one game's env, from gymnasium.make, not {brief(env)}")
        if env.observation_space != base.observation_space:
            raise InputError("TextWrapper needs the env's own observations, and not a wrapper's")
        if isinstance(base, SolitaireEnv) and base.game.is_compact:
            raise InputError("TextWrapper needs the default encoding, whose fans keep their names")
        gymnasium.utils.RecordConstructorArgs.__init__(self, reward=reward)
        super().__init__(env)

        characters = string.printable
        self.observation_space = gymnasium.spaces.Text(_LONGEST_PROMPT, charset=characters)
        self.action_space = gymnasium.spaces.Text(_LONGEST_SAMPLE, min_length=0, charset=characters)
        self._base = base
        self._wrap = getattr(base, "wrap", True)
        self._by_regret = one_of("reward", reward, ("game", "regret")) == "regret"
        self._turn: tuple[Observation, Mask] | None = None  # None with no game in progress

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, Info]:
        """Start a game, with the env's own seed and options.

        Raises:
            ValueError: if regret is the reward, and the start is out of the solver's reach.
        """
        self._turn = None
        observation, info = self.env.reset(seed=seed, options=options)
        if self._by_regret:
            self._check_in_reach(observation)
        self._turn = (observation, info["action_mask"].copy())
        return self._text(), self._info(info, fault="", game_reward=0.0)

    def step(self, action: str) -> tuple[str, SupportsFloat, bool, bool, Info]:
        """Make the move that a reply names.

        Args:
            action: the model's whole reply. In a deal with no first move, any text ends the game.

        Returns:
            The next prompt, the reward, whether the game is over, whether it was truncated, and
            the info.
        """
        if self._turn is None:
            raise ResetNeeded("no game is in progress: call reset()")
        observation, mask = self._turn
        move, fault = self._read(action, observation, mask)
        if fault and isinstance(self._base, PencilEnv) and mask.all():
            self._base.forfeit()  # the empty board has no illegal move to make

        next_observation, game_reward, terminated, truncated, info = self.env.step(move)
        self._turn = (next_observation, info["action_mask"].copy())
        if terminated or truncated:
            self._turn = None

        reward = float(game_reward)
        if self._by_regret:
            reward = self._regret_reward(observation, move, forfeits=bool(fault))
        info = self._info(info, fault, float(game_reward))
        return self._text(), reward, terminated, truncated, info

    def _read(self, reply: str, observation: Observation, mask: Mask) -> tuple[int, str]:
        """The action to take, and any fault. After a fault it is some illegal action."""
        if must_pass(observation, mask):
            return int(mask.argmax()), ""
        move = action_of_reply(reply, observation, self._wrap)
        if isinstance(move, Unreadable):
            return int(mask.argmin()), "unreadable"
        if move >= len(mask) or not mask[move]:
            return int(mask.argmin()), "illegal"
        return move, ""

    def _text(self) -> str:
        if self._turn is None or must_pass(*self._turn):
            return GAME_OVER
        observation, _ = self._turn
        (message,) = make_prompt(observation, wrap=self._wrap)
        return message["content"]

    def _info(self, info: Info, fault: str, game_reward: float) -> Info:
        info = {**info, "fault": fault, "illegal_move": bool(fault)}
        if self._by_regret:
            info["game_reward"] = game_reward
        return info

    # Regret.

    def _check_in_reach(self, observation: Observation) -> None:
        _, state = decode_state(observation)
        if isinstance(self._base, PencilEnv):
            empty = len(Position.from_state(state).empty)
            if empty > MOST_EMPTY:
                raise InputError(
                    f"regret needs a start with at most {MOST_EMPTY} empty circles, not {empty}: "
                    "give moves in the reset options"
                )
        elif not self._wrap:
            raise InputError("regret needs wrap: without it no deal can be won, so no move has any")
        elif self._base.hidden:
            is_shuffled = self._base.cards is None or self._base.uniform
            if state[LEFT] > MOST_CARDS or not is_shuffled:
                raise InputError(
                    f"regret in the hidden solitaire needs at most {MOST_CARDS} cards left, and "
                    "shuffled face-down cards: make the env with cards=24, uniform=True"
                )

    def _regret_reward(self, observation: Observation, move: int, forfeits: bool) -> float:
        game, state = decode_state(observation)
        if isinstance(self._base, SolitaireEnv):
            game = self._base.game

        if forfeits and isinstance(game, Pencil):
            # An opponent's mistakes give a player more to lose. So that giving up never pays, it
            # costs as much as all the moves that were left could have.
            moves_left = len(Position.from_state(state).empty) // 2
            return float((LOSS - WIN) * moves_left)

        (values,) = visible_values(game, state[None])
        lowest = 0 if game.rules.get("hidden") else LOSS
        chosen = lowest if forfeits else float(values[move])
        best = float(np.nanmax(values))
        return chosen - best if gives_up_chance(chosen, best) else 0.0
