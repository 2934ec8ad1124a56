"""The pencil game for two, as a PettingZoo AEC env."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from pettingzoo import AECEnv

from ...core.arrays import Array
from ...core.checks import InputError, one_of, whole_number
from ..common import (
    METADATA,
    IllegalMoveError,
    check_options,
    check_render_mode,
    draw,
    place_name,
    raises_on_illegal,
)
from . import observation, rules
from .position import Position, read_start

PLAYERS = ("player_0", "player_1")


class PencilAECEnv(AECEnv[str, dict[str, Array], Any]):  # type: ignore[misc]  # PettingZoo ships no types
    """The pencil game for `player_0`, who moves first, and `player_1`. docs/pencil.md gives the details.

    An observation is a dict of `observation`, float32 [5 * circles + 2], and `action_mask`, int8 [circles]. An action
    is a circle. Rewards come at the end, and are zero-sum.

    Args:
        rows: the size of the triangle: 2, 5, 6, 9 or 10.
        reward: "outcome" for 1, 0 or -1; "margin" for the other player's score less one's own.
        on_illegal: "forfeit" loses the game; "raise" raises `IllegalMoveError` and changes nothing.
        render_mode: None, "ansi", "human" (which prints) or "rgb_array".
    """

    metadata = {**METADATA, "name": "BlackHole/Pencil-v0", "is_parallelizable": False}

    def __init__(
        self,
        rows: int = 6,
        reward: str = "outcome",
        on_illegal: str = "forfeit",
        render_mode: str | None = None,
    ) -> None:
        super().__init__()
        self.rows = one_of("rows", rows, rules.ROWS)
        self.render_mode = check_render_mode(render_mode)
        self._by_margin = one_of("reward", reward, ("outcome", "margin")) == "margin"
        self._raises = raises_on_illegal(on_illegal)
        self._circles = rules.circle_count(self.rows)
        self._neighbours = rules.neighbour_table(self.rows)
        self._state: Array | None = None
        self._moves_left = 0
        self.possible_agents = list(PLAYERS)
        self.agents: list[str] = []
        self.agent_selection = PLAYERS[0]  # so that an early last() reaches the check in observe()
        self.action_spaces = {
            player: gymnasium.spaces.Discrete(self._circles) for player in PLAYERS
        }
        self.state_space = observation.space(self.rows)
        self.observation_spaces = {
            player: gymnasium.spaces.Dict(
                observation=observation.space(self.rows),
                action_mask=gymnasium.spaces.Box(0, 1, (self._circles,), np.int8),
            )
            for player in PLAYERS
        }

    def observation_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a game, after `options["moves"]` if given. Nothing is random, so the seed changes nothing."""
        if seed is not None:
            whole_number("seed", seed, 0)
        given = check_options(options)
        self._state = read_start(given, self.rows) if given else rules.new_states(self.rows, 1)[0]
        ply = int(self._state[rules.PLY])
        self._moves_left = self._circles - 1 - ply
        self.agents = list(PLAYERS)
        self.agent_selection = PLAYERS[ply % 2]
        self.rewards = dict.fromkeys(PLAYERS, 0.0)
        self._cumulative_rewards = dict.fromkeys(PLAYERS, 0.0)
        self.terminations = dict.fromkeys(PLAYERS, False)
        self.truncations = dict.fromkeys(PLAYERS, False)
        self.infos: dict[str, dict[str, Any]] = {player: {} for player in PLAYERS}
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Array]:
        state = self._state
        if state is None:
            raise ResetNeeded("call reset() before observe()")
        if agent not in PLAYERS:
            one_of("agent", agent, PLAYERS)
        seen, mask = np.empty(len(state), np.float32), np.empty(self._circles, np.int8)
        observation.observe(state, PLAYERS.index(agent), seen, mask)
        if agent != self.agent_selection or not self._moves_left:
            mask[:] = 0
        return {"observation": seen, "action_mask": mask}

    def state(self) -> Array:
        """The whole game, for a centralized critic: the first player's observation, since nothing is hidden."""
        return self.observe(PLAYERS[0])["observation"]

    def step(self, action: Any) -> None:
        state = self._state
        if state is None or not self.agents:
            raise ResetNeeded("no game is in progress: call reset()")
        if not self._moves_left:
            if action is not None:
                raise InputError("the game is over: step each player with None, or call reset()")
            self._was_dead_step(action)
            return
        if type(action) is not int or not 0 <= action < self._circles:
            action = whole_number("the action", action, 0, self._circles - 1)
        if self._raises and not state[rules.EMPTY * self._circles + action]:
            raise IllegalMoveError(
                f"illegal move: circle {place_name(action)} ({action}) is already filled"
            )
        legal = rules.play(state, self._neighbours, action)
        self._moves_left = self._moves_left - 1 if legal else 0
        if not self._moves_left:
            self._finish(state, legal)
        self.agent_selection = PLAYERS[self.agent_selection == PLAYERS[0]]
        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        if self._state is None:
            raise ResetNeeded("call reset() before render()")
        return draw("pencil", Position.from_state(self._state), self.render_mode)

    def close(self) -> None:
        """There is nothing to release; PettingZoo's tests want an env that renders to say so."""

    def _finish(self, state: Array, legal: bool) -> None:
        first_margin = rules.margin(state, 0, rules.forfeit_margin(self.rows))
        for player, margin in zip(PLAYERS, (first_margin, -first_margin), strict=True):
            reward = margin if self._by_margin else (margin > 0) - (margin < 0)
            self.rewards[player] = self._cumulative_rewards[player] = float(reward)
            self.terminations[player] = True
            self.infos[player] = {
                "margin": margin,
                "illegal_move": not legal and player == self.agent_selection,
            }
