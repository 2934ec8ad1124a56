"""The pencil game for two, as a PettingZoo AEC env."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from pettingzoo import AECEnv

from ...core.arrays import Array, Observation, State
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

FIRST = "player_0"
SECOND = "player_1"
PLAYERS = (FIRST, SECOND)


# PettingZoo ships no types.
class PencilAECEnv(AECEnv[str, dict[str, Array], Any]):  # type: ignore[misc]
    """The pencil game for `player_0`, who moves first, and `player_1`.

    This is what `pettingzoo.make("aec", "BlackHole/Pencil-v0")` makes. The players take turns to
    write in the empty circles of a triangle: each a 1, then each a 2, and so on. The one circle
    left over is the black hole, and the player whose numbers round it have the lower sum wins.

    Observation:
        A dict. Its `observation` is float32 [5 * circles + 2], laid out as `PencilEnv`'s is. Its
        `action_mask` is int8 [circles], and all zero for a player who is not to move.

    Action:
        The circle to write in, counted row by row from the top. A filled circle is illegal.

    Reward:
        Zero until the game ends, with one circle left or at an illegal move, and then zero-sum.

    Info:
        Empty until the end. Then it has `margin`, the other player's score less one's own, and
        `illegal_move`, which is true for a player who forfeited.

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

        self._state: State | None = None
        self._moves_left = 0  # kept in Python, where it is quicker to read than the state
        self.possible_agents = list(PLAYERS)
        self.agents: list[str] = []
        self.agent_selection = FIRST  # so that an early last() reaches the check in observe()

        self.state_space = observation.space(self.rows)
        self.action_spaces: dict[str, gymnasium.Space[Any]] = {}
        self.observation_spaces: dict[str, gymnasium.Space[Any]] = {}
        for player in PLAYERS:
            self.action_spaces[player] = gymnasium.spaces.Discrete(self._circles)
            self.observation_spaces[player] = gymnasium.spaces.Dict(
                observation=observation.space(self.rows),
                action_mask=gymnasium.spaces.Box(0, 1, (self._circles,), np.int8),
            )

    def observation_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a game.

        Args:
            seed: changes nothing, since nothing here is random.
            options: `moves` starts the game after those moves, given as for `Position`.
        """
        if seed is not None:
            whole_number("seed", seed, 0)
        given = check_options(options)
        if given:
            self._state = read_start(given, self.rows)
        else:
            self._state = rules.new_states(self.rows, 1)[0]

        ply = int(self._state[rules.PLY])
        self._moves_left = self._circles - 1 - ply
        self.agents = list(PLAYERS)
        self.agent_selection = PLAYERS[ply % 2]
        self.rewards = dict.fromkeys(PLAYERS, 0.0)
        self._cumulative_rewards = dict.fromkeys(PLAYERS, 0.0)
        self.terminations = dict.fromkeys(PLAYERS, False)
        self.truncations = dict.fromkeys(PLAYERS, False)
        self.infos: dict[str, dict[str, int | bool]] = {player: {} for player in PLAYERS}

        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Array]:
        """Show the game to a player, whether or not it is their turn.

        Args:
            agent: "player_0" or "player_1".

        Returns:
            A dict of new arrays: `observation` and `action_mask`.
        """
        state = self._state
        if state is None:
            raise ResetNeeded("call reset() before observe()")
        if agent not in PLAYERS:
            one_of("agent", agent, PLAYERS)  # raises, with the choices

        seen = np.empty(len(state), np.float32)
        mask = np.empty(self._circles, np.int8)
        observation.observe(state, PLAYERS.index(agent), seen, mask)
        if agent != self.agent_selection or self._moves_left == 0:
            mask[:] = 0
        return {"observation": seen, "action_mask": mask}

    def state(self) -> Observation:
        """The whole game, for a centralized critic.

        Nothing is hidden, so this is the first player's observation.
        """
        return self.observe(FIRST)["observation"]

    def step(self, action: Any) -> None:
        """Write the next number of the player in `agent_selection`.

        Args:
            action: the circle to write in. Once the game is over, each player steps with None.

        Raises:
            ResetNeeded: if no game is in progress.
            IllegalMoveError: if the circle is filled and `on_illegal` is "raise".
            ValueError: if the action is not a circle, or is not None once the game is over.
        """
        state = self._state
        if state is None or not self.agents:
            raise ResetNeeded("no game is in progress: call reset()")
        if self._moves_left == 0:
            if action is not None:
                raise InputError("the game is over: step each player with None, or call reset()")
            self._was_dead_step(action)
            return

        # A plain int in range skips the full check, which would be a large share of a step.
        if type(action) is not int or not 0 <= action < self._circles:
            action = whole_number("the action", action, 0, self._circles - 1)
        if self._raises and not state[rules.EMPTY * self._circles + action]:
            raise IllegalMoveError(
                f"illegal move: circle {place_name(action)} ({action}) is already filled"
            )

        legal = rules.play(state, self._neighbours, action)
        self._moves_left = self._moves_left - 1 if legal else 0
        if self._moves_left == 0:
            self._finish(state, forfeiter=None if legal else self.agent_selection)
        self.agent_selection = SECOND if self.agent_selection == FIRST else FIRST

        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        """Draw the game: text for "ansi", a picture for "rgb_array", and otherwise None."""
        if self._state is None:
            raise ResetNeeded("call reset() before render()")
        return draw("pencil", Position.from_state(self._state), self.render_mode)

    def close(self) -> None:
        """Do nothing. PettingZoo's tests want an env that renders to have this method."""

    def _finish(self, state: State, forfeiter: str | None) -> None:
        """Give both players their results."""
        first_margin = rules.margin(state, 0, rules.forfeit_margin(self.rows))
        margins = {FIRST: first_margin, SECOND: -first_margin}
        for player, margin in margins.items():
            reward = float(margin if self._by_margin else _sign(margin))
            self.rewards[player] = reward
            self._cumulative_rewards[player] = reward
            self.terminations[player] = True
            self.infos[player] = {"margin": margin, "illegal_move": player == forfeiter}


def _sign(margin: int) -> int:
    """1, 0 or -1. NumPy's `sign` is slow on a plain int."""
    if margin == 0:
        return 0
    return 1 if margin > 0 else -1
