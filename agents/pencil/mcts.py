"""UCT with random rollouts."""

import numpy as np

from ...core.arrays import Array
from ...core.checks import whole_number
from ...core.jit import kernel
from ...envs.pencil import rules
from ...envs.pencil.game import Pencil
from ..base import ScoringAgent
from ..search import uct

_EXPLORATION = 1.0


class MCTSAgent(ScoringAgent[Pencil]):
    def __init__(self, game: Pencil, simulations: int = 1000) -> None:
        super().__init__(game)
        self.simulations = whole_number("simulations", simulations, 1, uct.MAX_SIMULATIONS)

    def scores(self, states: Array) -> Array:
        tree = uct.new_tree(self.simulations, self.game.actions)
        scores = np.empty((len(states), self.game.actions))
        for index, root in enumerate(states):
            _search(tree, root, root.copy(), rules.neighbour_table(self.game.rows), self._rng_state)
            scores[index] = uct.root_scores(tree)
        return scores


@kernel
def _search(tree: uct.Tree, root: Array, state: Array, neighbours: Array, rng_state: Array) -> None:
    empty = state[rules.EMPTY * len(neighbours) : rules.PLY]
    uct.clear(tree, 0)
    for new_node in range(1, len(tree.visits)):
        for entry in range(len(root)):
            state[entry] = root[entry]
        node = depth = 0
        while node != new_node and not rules.is_over(state):
            circle = uct.select(tree, node, empty, _EXPLORATION, rng_state)
            rules.play(state, neighbours, circle)
            if tree.children[node, circle] == 0:
                uct.clear(tree, new_node)
                tree.children[node, circle] = new_node
            depth += 1
            node = tree.path[depth] = tree.children[node, circle]
        last_mover = 1 - rules.mover(state)
        while not rules.is_over(state):
            rules.play(state, neighbours, rules.random_move(state, rng_state, 0))
        uct.back_up(tree, depth, float(np.sign(rules.margin(state, last_mover, 0))), -1.0)
