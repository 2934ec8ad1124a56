"""UCT with random rollouts, for the pencil game."""

import numpy as np

from ...core.arrays import Floats, Integers, Rngs, State, States
from ...core.checks import whole_number
from ...core.jit import kernel
from ...envs.pencil import rules
from ...envs.pencil.game import Pencil
from ..base import ScoringAgent
from ..search import uct

_EXPLORATION = 1.0  # UCT's constant, for results from -1 to 1


class MCTSAgent(ScoringAgent[Pencil]):
    """Plays the move that UCT visits most, in so many `simulations` a move."""

    def __init__(self, game: Pencil, simulations: int = 1000) -> None:
        super().__init__(game)
        self.simulations = whole_number("simulations", simulations, 1, uct.MAX_SIMULATIONS)

    def scores(self, states: States) -> Floats:
        tree = uct.new_tree(self.simulations, self.game.actions)
        neighbours = rules.neighbour_table(self.game.rows)
        scores = np.empty((len(states), self.game.actions))
        for game, root in enumerate(states):
            _search(tree, root, np.empty_like(root), neighbours, self._kernel_rngs)
            scores[game] = uct.root_scores(tree)
        return scores


@kernel
def _search(tree: uct.Tree, root: State, state: State, neighbours: Integers, rngs: Rngs) -> None:
    """Fill the tree with simulations from `root` [state size]. `state` is scratch space."""
    mask = state[rules.EMPTY * len(neighbours) : rules.PLY]  # a view, which follows the moves
    uct.clear(tree, uct.ROOT)
    for new_node in range(1, len(tree.visits)):
        for entry in range(len(root)):
            state[entry] = root[entry]

        # Select and expand: go down the tree until a node is added, or the game ends.
        node = uct.ROOT
        depth = 0
        while node != new_node and not rules.is_over(state):
            circle = uct.select(tree, node, mask, _EXPLORATION, rngs)
            rules.play(state, neighbours, circle)
            node = uct.child_after(tree, node, circle, new_node)
            depth += 1
            tree.path[depth] = node
        last_mover = 1 - rules.mover(state)

        # Roll out: finish the game at random.
        while not rules.is_over(state):
            rules.play(state, neighbours, rules.random_move(state, rngs, 0))

        # Back up the win, draw or loss.
        result = float(np.sign(rules.margin(state, last_mover, 0)))
        uct.back_up(tree, depth, result, players_alternate=True)
