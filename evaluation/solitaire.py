"""One solitaire agent, beside others on the same deals."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..agents.loading import BASELINES, load_for, name_of
from ..core.checks import whole_number
from ..core.progress import Progress, silent
from ..envs.solitaire.board import Board
from ..envs.variants import Solitaire, describe
from .arena import Player, play_solitaire
from .deals import deal_range, range_text
from .tallies import SolitaireTally

_CHUNK = 200


def evaluate_solitaire(
    agent: Any,
    deals: str | range = "1-1000",
    *,
    beside: Sequence[Any] = BASELINES,
    seed: int = 0,
    hidden: bool = False,
    wrap: bool = True,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Play each deal once. A deal with no first move counts as a loss."""
    variant, numbers, seed = Solitaire(hidden, wrap), deal_range(deals), whole_number("seed", seed, 0)
    others = [beside] if isinstance(beside, str) else beside
    specs = [agent, *(spec for spec in others if spec != agent)]
    players = [Player(load_for(variant, spec, seed)) for spec in specs]
    tallies = [SolitaireTally() for _ in specs]
    for start in range(0, len(numbers), _CHUNK):
        progress(start, len(numbers), "deals")
        chunk = numbers[start : start + _CHUNK]
        states = np.stack([Board.deal(number).state() for number in chunk])
        for player, tally in zip(players, tallies, strict=True):
            for number, game in zip(chunk, play_solitaire(variant, player, states), strict=True):
                tally.add(game | {"deal": number})
    rows = [{"agent": name_of(spec), **tally.summary()} for spec, tally in zip(specs, tallies, strict=True)]
    return {**describe(variant), "deals": range_text(numbers), "seed": seed, **rows[0], "beside": rows[1:]}
