"""The solitaire as a Gymnasium vector env, with all its games in one array."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from ...core.arrays import Actions, Booleans, Floats, Integers, Observations, States
from ...core.jit import kernel
from ..vector import BatchedEnv, Group, Info
from . import compact, observation, pool, rules, starts
from .board import Board
from .env import SolitaireOptions, Start
from .game import Solitaire


class SolitaireVectorEnv(SolitaireOptions, BatchedEnv):
    """A batch of solitaire games. It keeps no suits, so it renders ranks alone.

    Args:
        num_envs: how many games.
        hidden, wrap, reward, on_illegal, render_mode, cards, encoding, uniform, deals: as for
            `SolitaireEnv`.
        autoreset_mode: Gymnasium's "NextStep", "SameStep" or "Disabled".
    """

    _options_of_each = ("cards",)
    _fans: Integers  # in the compact encoding, the fan that each action plays, [envs, actions]

    def __init__(
        self,
        num_envs: int = 1,
        hidden: bool = False,
        wrap: bool = True,
        reward: str = "cards",
        on_illegal: str = "forfeit",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        cards: int | None = None,
        encoding: str = "default",
        uniform: bool = False,
        deals: pool.Deals | None = None,
    ) -> None:
        self._set_options(Solitaire(hidden, wrap, cards, encoding, uniform), reward, deals)
        super().__init__(
            num_envs=num_envs,
            observation_space=self._new_observation_space(),
            actions=self.game.actions,
            on_illegal=on_illegal,
            autoreset_mode=autoreset_mode,
            render_mode=render_mode,
        )
        self._states = np.zeros((self.num_envs, rules.SIZE), np.int8)
        self.cards = cards

    @property
    def cards(self) -> Any:
        """How many cards a new game starts with, or None for shuffles. A list sets each env's.

        Setting it leaves games in progress alone.
        """
        return self._ungrouped(self._cards)

    @cards.setter
    def cards(self, cards: Any) -> None:
        groups = self._grouped("cards", cards)
        games = [self._game_from(group.value) for group in groups]  # which checks them
        self._cards = [
            Group(game.cards, group.envs) for game, group in zip(games, groups, strict=True)
        ]
        self.game = games[0]

    def _restart(self, chosen: Booleans, start: Start | None = None) -> None:
        if isinstance(start, Board):
            self._states[chosen] = start.state()
        elif self._deal_pool is not None:
            pool.deal_batch(self._states, self._rngs, chosen, self._deal_pool.states)
        elif start is None or start is self.game:  # no reset option says otherwise
            for group in self._cards:
                self._deal(group.among(chosen), group.value)
        else:
            self._deal(chosen, start.cards)

    def _deal(self, chosen: Booleans, cards: int | None) -> None:
        starts.deal_batch(self._states, self._rngs, chosen, cards or starts.SHUFFLE, self._uniform)

    def _advance(self, actions: Actions, live: Booleans) -> tuple[Floats, Booleans, Booleans]:
        if self._compact:
            actions = compact.translate(self._fans, actions)
        return step_batch(self._states, actions, live, self.wrap, self._per_card, self._per_win)

    def _observe(self) -> tuple[Observations, Info]:
        states = self._states
        if self._compact:
            observations, self._masks, self._fans = compact.encode(states, self.hidden, self.wrap)
        else:
            observations = np.empty((self.num_envs, observation.SIZE), np.float32)
            observation.observe_batch(states, self.hidden, self.wrap, observations, self._masks)
        cards_played = rules.CARDS - states[:, rules.LEFT].astype(np.int64)
        return observations, {"cards_played": cards_played}

    def _results(self) -> Info:
        return {"is_success": self._states[:, rules.LEFT] == 0}

    def _draw(self, index: int) -> Any:
        return self.game.render(Board.from_state(self._states[index]), self.render_mode)


def step_batch(
    states: States,
    actions: Actions,
    live: Booleans,
    wrap: bool,
    per_card: float,
    per_win: float = 1.0,
) -> tuple[Floats, Booleans, Booleans]:
    """Step the live games of a batch, in place.

    Args:
        states: [games, state size].
        actions: [games], in the default encoding. Those of live games must lie in its space.
        live: [games]. The other games are left alone.
        wrap: whether ace and king are one rank apart.
        per_card: the reward for playing a card.
        per_win: the further reward for playing the last.

    Returns:
        The rewards, whether each game ended, and whether its move was illegal, each [games].
    """
    count = len(states)
    rewards = np.zeros(count, np.float32)
    ended = np.zeros(count, bool)
    illegal = np.zeros(count, bool)
    per_card = float(per_card)  # any other type would compile the kernel again
    _step_batch(states, actions, live, wrap, per_card, per_win, rewards, ended, illegal)
    return rewards, ended, illegal


@kernel
def _step_batch(
    states: States,
    actions: Actions,
    live: Booleans,
    wrap: bool,
    per_card: float,
    per_win: float,
    rewards: Floats,
    ended: Booleans,
    illegal: Booleans,
) -> None:
    for index in range(len(states)):
        if live[index]:
            state = states[index]
            action = actions[index]
            legal, over = rules.step(state, action, wrap)
            rewards[index] = rules.reward(state, action, legal, per_card, per_win)
            ended[index] = over
            illegal[index] = not legal
