"""Beam search for the open solitaire, on many deals at once, under a budget of evaluations.

The beams of all the deals are kept in one array, sorted by deal and then from best to worst.
"""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Integers, States
from ...envs.solitaire.rules import LEFT, SIZE
from ..search.evaluator import ValueEvaluator, finite
from .values import candidates, settled_values

Line = list[int]  # the fans to play from, in order

# Each pass's share of the budget that is left. Most deals fall to a narrow beam.
_PASS_SHARES = (0.04, 0.2, 1.0)
# Few lines get as far as the last cards, so the budget is shared among the levels before those,
# but never among fewer than so many.
_EASY_LAST_CARDS = 12
_FEWEST_LEVELS_TO_SHARE = 4

# Random multipliers that hash a deal's index and a state's entries.
_MULTIPLIERS = np.random.default_rng(0).integers(2**62, size=1 + SIZE)
_DEAL_MULTIPLIER = _MULTIPLIERS[0]
_STATE_MULTIPLIERS = _MULTIPLIERS[1:]


class _Level(NamedTuple):
    """How each entry of the beam was reached, after one more card."""

    parents: Integers  # [entries], an entry of the level before
    fans: Integers  # [entries], the move from there


def plan(network: ValueEvaluator, starts: States, evaluations: int) -> list[Line]:
    """Search each deal with wider and wider beams, until one wins or the budget is spent.

    Args:
        network: ranks the positions in a beam.
        starts: [games, state size].
        evaluations: the budget of each game.

    Returns:
        For each game a winning line, or else the longest that was found.
    """
    cards = starts[:, LEFT]
    budgets = np.full(len(starts), evaluations)
    lines: list[Line] = [[] for _ in starts]

    for share in _PASS_SHARES:
        # Take the deals that are not yet won, if this pass can afford one evaluation a card.
        allowed = (budgets * share).astype(int)
        is_unsolved = np.array([len(line) for line in lines]) < cards
        deals = np.flatnonzero(is_unsolved & (allowed >= cards))

        found, unspent = _beam_search(network, starts[deals], allowed[deals])
        budgets[deals] -= allowed[deals] - unspent

        for deal, line in zip(deals, found, strict=True):
            if len(line) > len(lines[deal]):
                lines[deal] = line
    return lines


def _beam_search(
    network: ValueEvaluator, starts: States, budgets: Integers
) -> tuple[list[Line], Integers]:
    """One pass, a level for each card, with each beam as wide as its budget allows.

    Args:
        network: ranks the positions in a beam.
        starts: [deals, state size].
        budgets: [deals], in evaluations.

    Returns:
        Each deal's longest line, and what is left of the budgets [deals].
    """
    wrap = network.game.wrap
    budgets = budgets.copy()
    beam = starts
    beam_deals = np.arange(len(starts))
    levels: list[_Level] = []
    deepest_levels = np.zeros(len(starts), int)
    best_entries = np.zeros(len(starts), int)  # in each deal's deepest level

    while len(beam):
        # Expand: make every undominated move, and drop repeats and known losses.
        after = candidates(beam, wrap)
        deals = beam_deals[after.parents]
        values = settled_values(after.states, wrap)
        kept = _distinct_and_not_lost(after.states, deals, values)

        # Cut: keep as many as each deal can afford. The children of its best entries come first.
        cards_left = starts[:, LEFT].astype(int) - len(levels)
        widths = _affordable_widths(budgets, cards_left)
        first_of_deal = np.searchsorted(deals[kept], deals[kept])
        place_in_deal = np.arange(len(kept)) - first_of_deal
        kept = kept[place_in_deal < widths[deals[kept]]]

        # Evaluate those whose values are not settled.
        asked = kept[np.isnan(values[kept])]
        values[asked] = finite(network.predict(after.states[asked]))
        budgets -= np.bincount(deals[asked], minlength=len(starts))

        # Sort the ones with any hope into the next beam.
        kept = kept[values[kept] > 0]
        kept = kept[np.lexsort((-values[kept], deals[kept]))]
        beam = after.states[kept]
        beam_deals = deals[kept]

        # Record how they were reached, and which is the best of each deal that has any.
        levels.append(_Level(parents=after.parents[kept], fans=after.fans[kept]))
        deals_alive, first_entries = np.unique(beam_deals, return_index=True)
        deepest_levels[deals_alive] = len(levels)
        best_entries[deals_alive] = first_entries

    lines = []
    for depth, entry in zip(deepest_levels, best_entries, strict=True):
        lines.append(_line_to(levels[:depth], entry))
    return lines, budgets


def _distinct_and_not_lost(states: States, deals: Integers, values: Floats) -> Integers:
    """The indices, in rising order, of each deal's first copy of each state that is not lost."""
    keys = states @ _STATE_MULTIPLIERS + deals * _DEAL_MULTIPLIER
    _, first_copies = np.unique(keys, return_index=True)
    is_lost = values[first_copies] == 0
    return np.sort(first_copies[~is_lost])


def _affordable_widths(budgets: Integers, cards_left: Integers) -> Integers:
    """How many positions each deal may keep at this level, [deals]."""
    levels_to_share = np.maximum(cards_left - _EASY_LAST_CARDS, _FEWEST_LEVELS_TO_SHARE)
    equal_share = budgets // levels_to_share
    leaving_one_for_each_later_card = budgets - (cards_left - 1)
    widths = np.minimum(equal_share, leaving_one_for_each_later_card)
    return np.maximum(widths, 1)


def _line_to(levels: list[_Level], entry: int) -> Line:
    """The moves that lead to an entry of the last of these levels."""
    line = []
    for level in reversed(levels):
        line.append(int(level.fans[entry]))
        entry = level.parents[entry]
    line.reverse()
    return line
