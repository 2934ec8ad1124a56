"""The solitaire as a Gymnasium env."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from ...core.arrays import Booleans, Integers, Mask, Observation, State
from ...core.checks import InputError, brief, flag, one_of, whole_number
from ...core.jit import kernel
from ...core.rng import new_rngs
from ..common import (
    METADATA,
    IllegalMoveError,
    check_options,
    check_render_mode,
    raises_on_illegal,
    seed_from_np_random,
)
from . import compact, observation, pool, rules, starts
from .board import Board, shuffled_board
from .boardfile.reader import parse_board
from .game import Solitaire
from .rules import ACTIONS, CARDS, LEFT, NO_MOVE

Start = Board | Solitaire  # a board to start from, or the game whose options say how to deal


class _Reward(NamedTuple):
    per_card: float
    per_win: float  # on top of the last card's own reward


_REWARDS = {
    "cards": _Reward(per_card=1.0, per_win=0.0),
    "win": _Reward(per_card=0.0, per_win=1.0),
    "shaped": _Reward(per_card=1 / CARDS, per_win=1.0),
}


class SolitaireOptions:
    """What the single and the batched env share: the game's options, and the reset options."""

    def _set_options(self, game: Solitaire, reward: str, deals: pool.Deals | None) -> None:
        self._deal_pool = None
        if deals is not None:
            text = pool.pool_text(deals)
            game = replace(game, deals=text)
            self._deal_pool = pool.dealt_pool(text)

        self.game = game
        # Each step reads these, so they are kept where they are quickest to reach.
        self.hidden = game.hidden
        self.wrap = game.wrap
        self._compact = game.is_compact
        self._uniform = game.uniform  # which `game` forgets while `cards` is None
        self._per_card, self._per_win = _REWARDS[one_of("reward", reward, _REWARDS)]

    @property
    def cards(self) -> int | None:
        """How many cards a new game starts with, or None for shuffles.

        Setting it leaves games in progress alone.
        """
        return self.game.cards

    @cards.setter
    def cards(self, cards: int | None) -> None:
        self.game = self._game_from(cards)

    @property
    def uniform(self) -> bool:
        """Whether a short start's face-down cards are shuffled.

        It outlasts any change of `cards`. Setting it leaves games in progress alone.
        """
        return self._uniform

    @uniform.setter
    def uniform(self, uniform: bool) -> None:
        uniform = flag("uniform", uniform)
        if uniform:  # this raises if the rules allow no uniform starts
            replace(self.game, cards=self.game.cards or CARDS, deals=None, uniform=True)
        self._uniform = uniform
        self.game = self._game_from(self.game.cards)

    def _game_from(self, cards: int | None) -> Solitaire:
        """The env's game, with other `cards`. Whole deals need no second shuffle to be uniform."""
        return replace(self.game, cards=cards, uniform=self._uniform and cards is not None)

    def _new_observation_space(self) -> gymnasium.spaces.Box:
        return compact.space() if self._compact else observation.space()

    def _read_start(self, options: Mapping[str, Any]) -> Start:
        """The start that the reset options ask for."""
        given = [name for name in ("deal", "board", "cards") if name in options]
        if len(given) > 1:
            raise InputError(f"give {given[0]} or {given[1]}, not both")
        if "uniform" in options:
            raise InputError("uniform is no reset option: give it when you make the env")

        if "deal" in options:
            return Board.deal(options["deal"])
        if "board" in options:
            return _read_board_option(options["board"])
        if "cards" in options:
            return self._game_from(options["cards"])
        return self.game


def _read_board_option(board: object) -> Board:
    if isinstance(board, str):
        board = parse_board(board)
    if not isinstance(board, Board):
        raise InputError(f"board must be text or a Board, not {brief(board)}")
    if board.state()[LEFT] == 0:  # `state` also refuses face-down cards
        raise InputError("this board has no cards left to play")
    return board


class SolitaireEnv(SolitaireOptions, gymnasium.Env[Observation, Any]):
    """The solitaire. docs/solitaire.md gives the details.

    An observation is float32 [65]. An action is one of the 17 fans or "no move", and the mask of
    the legal ones is `info["action_mask"]`.

    Args:
        hidden: show only the top card of each fan.
        wrap: whether ace and king are one rank apart.
        reward: "cards" for 1 a card; "win" for 1 at a win; "shaped" for 1/51 a card and 1 more at
            a win.
        on_illegal: "forfeit" loses the game; "raise" raises `IllegalMoveError` and changes nothing.
        render_mode: None, "ansi", "human" (which prints) or "rgb_array".
        cards: start this many cards from the end, from 1 to 51, in a position that can be won.
            None shuffles.
        encoding: "default", or "compact" for 9 actions and an observation with the fans' order
            taken out.
        uniform: shuffle the face-down cards of a start with `cards`, so that every order of them
            is equally likely. The start may then be lost. It needs `hidden` and `cards`.
        deals: draw each game uniformly from this pool of PySolFC deals, such as "1-1000", a
            `range` or a list of numbers. None shuffles. It cannot be combined with `cards`.
    """

    metadata = METADATA
    _fans: Integers  # in the compact encoding, the fan that each action plays, [1, actions]

    def __init__(
        self,
        hidden: bool = False,
        wrap: bool = True,
        reward: str = "cards",
        on_illegal: str = "forfeit",
        render_mode: str | None = None,
        cards: int | None = None,
        encoding: str = "default",
        uniform: bool = False,
        deals: pool.Deals | None = None,
    ) -> None:
        self._set_options(Solitaire(hidden, wrap, cards, encoding, uniform), reward, deals)
        self.render_mode = check_render_mode(render_mode)
        self._raises = raises_on_illegal(on_illegal)
        self._actions = self.game.actions
        self.observation_space: gymnasium.Space[Any] = self._new_observation_space()
        self.action_space = gymnasium.spaces.Discrete(self._actions)

        self._rng_state = new_rngs(0)  # the first reset seeds it
        self._state: State = np.empty(rules.SIZE, np.int8)
        self._playing = False

        # A state has no suits, so `render` replays the moves from the first board. Making that
        # board is slow, so a reset may leave a function that makes it. None until the first reset.
        self._first_board: Board | Callable[[], Board] | None = None
        self._moves: list[int] = []

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start a game.

        Args:
            seed: for this shuffle and those that follow.
            options: at most one of `deal`, a PySolFC deal number; `board`, a `Board` or the text of
                a board file; and `cards`, for this game alone.

        Returns:
            The observation, and an info with the same keys as after a step, since recorders such
            as Minari stack them.
        """
        start = self.game if options is None else self._read_start(check_options(options))
        self._seed(seed)
        self._deal(start)
        self._moves = []
        self._playing = True

        if self._compact:
            seen, mask = self._observe_compactly()
        else:
            seen = np.empty(observation.SIZE, np.float32)
            mask = np.empty(ACTIONS, np.int8)
            observation.observe(self._state, self.hidden, self.wrap, seen, mask)
        if self.render_mode == "human":
            self.render()

        info = {
            "action_mask": mask,
            "cards_played": CARDS - self._state.item(LEFT),
            "illegal_move": False,
            "is_success": False,
        }
        return seen, info

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Take an action.

        Args:
            action: a whole number in the action space.

        Returns:
            The observation, the reward, whether the game is over, False since no game is truncated,
            and an info with `action_mask`, `cards_played`, `illegal_move` and `is_success`.

        Raises:
            IllegalMoveError: if the action is illegal, and `on_illegal` is "raise".
        """
        if not self._playing:
            raise ResetNeeded("no game is in progress: call reset()")
        # The full check is slow beside a step, so a plain int in range skips it.
        if type(action) is not int or not 0 <= action < self._actions:
            action = whole_number("the action", action, 0, self._actions - 1)
        if self._raises and not self.action_masks()[action]:
            legal_actions = np.flatnonzero(self.action_masks()).tolist()
            raise IllegalMoveError(f"illegal move {action}: the legal ones are {legal_actions}")
        if self._compact:
            action = int(self._fans[0, action])

        seen: Observation = np.empty(observation.SIZE, np.float32)
        mask: Mask = np.empty(ACTIONS, np.int8)
        reward, legal, over, cards_played = _step_and_observe(
            self._state, action, self.hidden, self.wrap, self._per_card, self._per_win, seen, mask
        )
        if legal and action != NO_MOVE:
            self._moves.append(action)
        self._playing = not over

        if self._compact:
            seen, mask = self._observe_compactly()
        if self.render_mode == "human":
            self.render()

        info = {
            "action_mask": mask,
            "cards_played": cards_played,
            "illegal_move": not legal,
            "is_success": cards_played == CARDS,
        }
        return seen, reward, over, False, info

    def action_masks(self) -> Booleans:
        """The legal actions, as booleans [actions]. sb3-contrib asks for them by this name."""
        if self._first_board is None:
            raise ResetNeeded("call reset() before action_masks()")
        if self._compact:
            return self.game.legal(self._state[None])[0]
        mask = np.empty(ACTIONS, np.int8)
        rules.legal_moves(self._state, self.wrap, mask)
        return mask.view(bool)

    def render(self) -> Any:
        """The board as the player sees it: text for "ansi", a picture for "rgb_array"."""
        first = self._first_board
        if first is None:
            raise ResetNeeded("call reset() before render()")
        if not isinstance(first, Board):
            first = first()
        board = self.game.positions(self._moves, first)[-1]
        return self.game.render(board, self.render_mode)

    def _seed(self, seed: int | None) -> None:
        """Seed the kernels' RNG. With no seed it runs on, or follows `np_random`."""
        if seed is not None:
            self._rng_state = new_rngs(seed)  # this checks the seed, so it comes first
            super().reset(seed=int(seed))
            return
        started = self._first_board is not None
        seed = seed_from_np_random(self, started)
        if seed is not None:
            self._rng_state = new_rngs(seed)

    def _deal(self, start: Start) -> None:
        if isinstance(start, Board):
            self._state = start.state()
            self._first_board = start
        elif self._deal_pool is not None:
            drawn = pool.deal(self._state, self._rng_state, 0, self._deal_pool.states)
            self._first_board = partial(Board.deal, self._deal_pool.numbers[drawn])
        elif start.cards is not None:
            starts.deal(self._state, self._rng_state, 0, start.cards, start.uniform)
            self._first_board = partial(_board_with_suits, self._state.copy())
        else:
            self._first_board = partial(shuffled_board, self._rng_state.copy())
            rules.deal(self._state, self._rng_state, 0)

    def _observe_compactly(self) -> tuple[Observation, Mask]:
        observations, masks, self._fans = compact.encode(self._state[None], self.hidden, self.wrap)
        return observations[0], masks[0]


def _board_with_suits(state: State) -> Board:
    return Board.from_state(state).with_suits()


@kernel
def _step_and_observe(
    state: State,
    action: int,
    hidden: bool,
    wrap: bool,
    per_card: float,
    per_win: float,
    seen: Observation,
    mask: Mask,
) -> tuple[float, bool, bool, int]:
    """Take a step, and fill in `seen` and `mask`.

    It is all one kernel, since calling a kernel from Python costs more than running this one.

    Returns:
        The reward, whether the action was legal, whether the game is over, and the cards played.
    """
    legal, over = rules.step(state, action, wrap)
    observation.observe(state, hidden, wrap, seen, mask)
    reward = rules.reward(state, action, legal, per_card, per_win)
    return reward, legal, over, CARDS - state[LEFT]
