"""The numbered short starts that `evaluate` and `bench` play in place of deals."""

import logging

from ...core.arrays import States
from ...core.checks import InputError
from ...envs.solitaire.board import Board
from ...envs.solitaire.deals import redealt
from ...envs.solitaire.game import Solitaire
from .referee import SolitaireReferee

_FIRST_SEED = 2**63  # trainers draw their seeds from below this
_STARTS_A_LENGTH = 10**6

_log = logging.getLogger(__name__)


def numbered_starts(game: Solitaire, numbers: range) -> States:
    """The fixed starts of a game with `cards` that have these numbers, which run from 1."""
    assert game.cards is not None
    seed = _FIRST_SEED + game.cards * _STARTS_A_LENGTH + numbers.start - 1
    return game.initial(len(numbers), seed)


class ShortStartReferee(SolitaireReferee):
    """Every agent plays the same starts of a game with `cards`, which `deals` numbers.

    A record's `deal` is then its start's number, and no PySolFC deal.
    """

    unit = "starts"

    def __init__(
        self,
        game: Solitaire,
        analysis: bool,
        deals: str | range,
        redeal: int | None,
        reach: int | None,
    ) -> None:
        super().__init__(game.standard, 0, analysis, deals=deals, redeal=redeal, reach=reach)
        assert game.cards is not None
        self.cards = game.cards
        self._dealer = game
        if self.deals[-1] > _STARTS_A_LENGTH:
            raise InputError(
                f"with cards, deals numbers the short starts, which end at {_STARTS_A_LENGTH:,}"
            )
        if game.hidden and self.analysis and not game.uniform and self.redeal is None:
            _log.warning(
                "the odds take every order of the face-down cards to be as likely, and these "
                "starts hold only orders that can be won: add uniform for true regrets"
            )

    def first_states(self, numbers: range) -> States:
        states = numbered_starts(self._dealer, numbers)
        return states if self.redeal is None else redealt(states, numbers, self.redeal)

    def board(self, number: int) -> Board:
        """One start, with suits."""
        (state,) = self.first_states(range(number, number + 1))
        return Board.from_state(state).with_suits()
