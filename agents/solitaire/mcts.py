"""UCT with random rollouts, rewarded by the share of the cards played.

Each simulation determinizes the face-down cards anew, as in Cowling, Powley and Whitehouse, "Information set Monte
Carlo tree search" (2012), but a node is a sequence of fans, and availability is not counted.
"""

import numpy as np

from ...core.arrays import Array
from ...core.checks import whole_number
from ...core.jit import kernel
from ...core.rng import pick
from ...envs.solitaire import rules
from ...envs.solitaire.determinize import determinize
from ...envs.solitaire.game import Solitaire
from ..base import ScoringAgent
from ..search import uct

_EXPLORATION = 0.3


class MCTSAgent(ScoringAgent[Solitaire]):
    def __init__(self, game: Solitaire, simulations: int = 400) -> None:
        super().__init__(game)
        self.simulations = whole_number("simulations", simulations, 1, uct.MAX_SIMULATIONS)

    def scores(self, states: Array) -> Array:
        tree = uct.new_tree(self.simulations, rules.ACTIONS)
        scores = np.empty((len(states), rules.ACTIONS))
        scratch = np.empty((3, rules.SIZE), np.int8)
        for index, root in enumerate(states):
            _search(tree, root, scratch, self.game.hidden, self.game.wrap, self._rng_state)
            scores[index] = uct.root_scores(tree)
        return scores


@kernel
def _search(
    tree: uct.Tree, root: Array, scratch: Array, hidden: bool, wrap: bool, rng_state: Array
) -> None:
    state, unseen, mask = scratch[0], scratch[1], scratch[2, : rules.ACTIONS]
    uct.clear(tree, 0)
    for new_node in range(1, len(tree.visits)):
        rules.copy(root, state)
        if hidden:
            determinize(state, rng_state, 0, unseen)
        node = depth = 0
        while node != new_node and rules.legal_moves(state, wrap, mask):
            fan = uct.select(tree, node, mask, _EXPLORATION, rng_state)
            rules.play(state, fan)
            if tree.children[node, fan] == 0:
                uct.clear(tree, new_node)
                tree.children[node, fan] = new_node
            depth += 1
            node = tree.path[depth] = tree.children[node, fan]
        while rules.legal_moves(state, wrap, mask):
            rules.play(state, pick(rng_state, 0, mask))
        uct.back_up(tree, depth, 1 - state[rules.LEFT] / max(root[rules.LEFT], 1), 1.0)
