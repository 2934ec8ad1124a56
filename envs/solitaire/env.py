"""The solitaire as a Gymnasium env."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from ...core.arrays import Array
from ...core.checks import InputError, brief, one_of, whole_number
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
from . import compact, observation, rules, starts
from .board import Board, shuffled_board
from .boardfile.reader import parse_board
from .game import ENCODINGS, Solitaire
from .rules import ACTIONS, CARDS, LEFT, NO_MOVE

_REWARDS = {
    "cards": (1.0, 0.0),
    "win": (0.0, 1.0),
    "shaped": (1 / CARDS, 1.0),
}  # for a card, and more for a win


class SolitaireOptions:
    """What the single and the batched env share: the game's options, and the reset options."""

    def _set_options(self, game: Solitaire, reward: str) -> None:
        self.game, self.hidden, self.wrap = game, game.hidden, game.wrap
        self._compact = game.is_compact
        self._per_card, self._per_win = _REWARDS[one_of("reward", reward, _REWARDS)]

    @property
    def cards(self) -> int | None:
        """How many cards a new game starts with, or None for shuffles. Setting it leaves games in progress alone."""
        return self.game.cards

    @cards.setter
    def cards(self, cards: int | None) -> None:
        self.game = replace(self.game, cards=cards)

    def _read_start(self, options: Mapping[str, Any]) -> Board | Solitaire:
        """The board that the reset options ask for, or the game to deal from."""
        if len(given := [name for name in ("deal", "board", "cards") if name in options]) > 1:
            raise InputError(f"give {given[0]} or {given[1]}, not both")
        if "deal" in options:
            return Board.deal(options["deal"])
        if "board" not in options:
            return replace(self.game, cards=options["cards"]) if given else self.game
        board = options["board"]
        if not isinstance(board, str | Board):
            raise InputError(f"board must be text or a Board, not {brief(board)}")
        board = parse_board(board) if isinstance(board, str) else board
        if not board.state()[LEFT]:
            raise InputError("this board has no cards left to play")
        return board


class SolitaireEnv(SolitaireOptions, gymnasium.Env[Array, Any]):
    """The solitaire. docs/solitaire.md gives the details.

    An observation is float32 [65]. An action is one of the 17 fans or "no move", and the mask is `info["action_mask"]`.
    `reset` shuffles, unless its options hold a `deal` number, a `board` or a number of `cards`.

    Args:
        hidden: show only the top card of each fan.
        wrap: whether ace and king are one rank apart.
        reward: "cards" for 1 a card; "win" for 1 at a win; "shaped" for 1/51 a card and 1 more at a win.
        on_illegal: "forfeit" loses the game; "raise" raises `IllegalMoveError` and changes nothing.
        render_mode: None, "ansi", "human" (which prints) or "rgb_array".
        cards: start this many cards from the end, from 1 to 51, in a position that can be won. None shuffles.
        encoding: "default", or "compact" for 9 actions and an observation with the fans' order taken out.
    """

    metadata = METADATA
    _fans: Array  # in the compact encoding, the fan that each action plays

    def __init__(
        self,
        hidden: bool = False,
        wrap: bool = True,
        reward: str = "cards",
        on_illegal: str = "forfeit",
        render_mode: str | None = None,
        cards: int | None = None,
        encoding: str = "default",
    ) -> None:
        self._set_options(Solitaire(hidden, wrap, cards, encoding), reward)
        self.render_mode = check_render_mode(render_mode)
        self._actions = self.game.actions
        self.observation_space = ENCODINGS[encoding].space()
        self.action_space = gymnasium.spaces.Discrete(self._actions)
        self._raises = raises_on_illegal(on_illegal)
        self._rng_state = new_rngs(0)  # the first reset seeds it
        self._state = np.empty(rules.SIZE, np.int8)
        self._start: Callable[[], Board] | Board | None = (
            None  # suits matter only when drawing, so they can wait
        )
        self._moves: list[int] = []
        self._playing = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        start = self.game if options is None else self._read_start(check_options(options))
        if seed is not None:
            self._rng_state = new_rngs(seed)
            super().reset(seed=int(seed))
        elif (seed := seed_from_np_random(self, self._start is not None)) is not None:
            self._rng_state = new_rngs(seed)
        if isinstance(start, Board):
            self._start, self._state = start, start.state()
        elif start.cards:
            starts.deal(self._state, self._rng_state, 0, start.cards)
            self._start = partial(_suited_board, self._state.copy())
        else:
            self._start = partial(shuffled_board, self._rng_state.copy())
            rules.deal(self._state, self._rng_state, 0)
        self._moves, self._playing = [], True
        seen, mask = np.empty(observation.SIZE, np.float32), np.empty(ACTIONS, np.int8)
        observation.observe(self._state, self.hidden, self.wrap, seen, mask)
        if self._compact:
            seen, mask = self._observe_compactly()
        if self.render_mode == "human":
            self.render()
        played = CARDS - self._state.item(LEFT)
        # The same keys as after a step, since recorders such as Minari stack them.
        return seen, {
            "action_mask": mask,
            "cards_played": played,
            "illegal_move": False,
            "is_success": False,
        }

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if not self._playing:
            raise ResetNeeded("no game is in progress: call reset()")
        if type(action) is not int or not 0 <= action < self._actions:
            action = whole_number("the action", action, 0, self._actions - 1)
        if self._raises and not self.action_masks()[action]:
            raise IllegalMoveError(
                f"illegal move {action}: the legal ones are {self.action_masks().nonzero()[0].tolist()}"
            )
        if self._compact:
            action = int(self._fans[0, action])
        seen, mask = np.empty(observation.SIZE, np.float32), np.empty(ACTIONS, np.int8)
        reward, legal, over, played = _step(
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
            "cards_played": played,
            "illegal_move": not legal,
            "is_success": played == CARDS,
        }
        return seen, reward, over, False, info

    def action_masks(self) -> Array:
        """The legal actions, as booleans [actions]. sb3-contrib asks for them by this name."""
        if self._start is None:
            raise ResetNeeded("call reset() before action_masks()")
        if self._compact:
            return self.game.legal(self._state[None])[0]
        mask = np.empty(ACTIONS, np.int8)
        rules.legal_moves(self._state, self.wrap, mask)
        return mask.view(bool)

    def render(self) -> Any:
        if self._start is None:
            raise ResetNeeded("call reset() before render()")
        start = self._start if isinstance(self._start, Board) else self._start()
        return self.game.render(self.game.positions(self._moves, start)[-1], self.render_mode)

    def _observe_compactly(self) -> tuple[Array, Array]:
        observations, masks, self._fans = compact.encode(self._state[None], self.hidden, self.wrap)
        return observations[0], masks[0]


def _suited_board(state: Array) -> Board:
    return Board.from_state(state).with_suits()


@kernel
def _step(
    state: Array,
    action: int,
    hidden: bool,
    wrap: bool,
    per_card: float,
    per_win: float,
    seen: Array,
    mask: Array,
) -> tuple[float, bool, bool, int]:
    """A whole step in one call, since calling a kernel costs more than running it."""
    legal, over = rules.step(state, action, wrap)
    observation.observe(state, hidden, wrap, seen, mask)
    return rules.reward(state, action, legal, per_card, per_win), legal, over, CARDS - state[LEFT]
