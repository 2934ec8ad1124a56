"""Beam search for the open solitaire, on many deals at once, under a budget of network evaluations."""

import numpy as np

from ...core.arrays import Array
from ...envs.solitaire.rules import LEFT, SIZE
from ..search.evaluator import ValueEvaluator, finite
from .values import candidates, settled_values

_PASS_SHARES = (0.04, 0.2, 1.0)  # of the budget left: most deals fall to a narrow beam
_EASY_LAST_CARDS = 12  # few lines get this far, so little is saved for them
_HASH = np.random.default_rng(0).integers(2**62, size=SIZE + 1)


def plan(network: ValueEvaluator, starts: Array, evaluations: int) -> list[list[int]]:
    """For each of `starts` [games, state size], a winning line of fans, or the longest found within `evaluations`."""
    budgets = np.full(len(starts), evaluations)
    lines: list[list[int]] = [[] for _ in starts]
    for share in _PASS_SHARES:
        allowed = (budgets * share).astype(int)
        unsolved = np.array([len(line) for line in lines]) < starts[:, LEFT]
        deals = np.flatnonzero(unsolved & (allowed >= starts[:, LEFT]))
        found, unspent = _beam(network, starts[deals], allowed[deals])
        budgets[deals] -= allowed[deals] - unspent
        for deal, line in zip(deals, found, strict=True):
            lines[deal] = max(lines[deal], line, key=len)
    return lines


def _beam(network: ValueEvaluator, starts: Array, budgets: Array) -> tuple[list[list[int]], Array]:
    """The beam stays sorted by deal, then by value. Each level evaluates the children of its best, as budget allows."""
    states, deals, budgets = starts, np.arange(len(starts)), budgets.copy()
    levels: list[tuple[Array, Array]] = []
    tips = np.zeros((len(starts), 2), int)  # each deal's deepest level, and its best entry there
    while len(states):
        after = candidates(states, network.game.wrap)
        values, owners = settled_values(after.states, network.game.wrap), deals[after.parents]
        _, firsts = np.unique(after.states @ _HASH[1:] + owners * _HASH[0], return_index=True)
        kept = np.sort(firsts[values[firsts] != 0])

        cards_left = starts[:, LEFT].astype(int) - len(levels)
        allowance = np.minimum(
            budgets // np.maximum(cards_left - _EASY_LAST_CARDS, 4), budgets - cards_left + 1
        )
        places = np.arange(len(kept)) - np.searchsorted(owners[kept], owners[kept])
        kept = kept[places < np.maximum(allowance, 1)[owners[kept]]]
        asked = kept[np.isnan(values[kept])]
        values[asked] = finite(network.predict(after.states[asked]))
        budgets -= np.bincount(owners[asked], minlength=len(starts))

        kept = kept[values[kept] > 0]
        kept = kept[np.lexsort((-values[kept], owners[kept]))]
        states, deals = after.states[kept], owners[kept]
        levels.append((after.parents[kept], after.fans[kept]))
        alive, best = np.unique(deals, return_index=True)
        tips[alive, 0], tips[alive, 1] = len(levels), best
    return [_trace(levels[:depth], entry) for depth, entry in tips], budgets


def _trace(levels: list[tuple[Array, Array]], entry: int) -> list[int]:
    line = []
    for parents, fans in reversed(levels):
        line.append(int(fans[entry]))
        entry = parents[entry]
    return line[::-1]
