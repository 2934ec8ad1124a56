"""UCT with random rollouts, for the pencil game."""

import numpy as np

from ...core.arrays import Floats, Integers, Rngs, State, States
from ...core.bits import lowest_bit
from ...core.checks import whole_number
from ...core.jit import inline, kernel
from ...core.rng import pick_bit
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
        filled_at = np.empty(self.game.actions, np.int64)
        scores = np.empty((len(states), self.game.actions))
        for game, root in enumerate(states):
            _search(tree, root, neighbours, self._kernel_rngs, filled_at)
            scores[game] = uct.root_scores(tree)
        return scores


@kernel
def _search(
    tree: uct.Tree, root: State, neighbours: Integers, rngs: Rngs, filled_at: Integers
) -> None:
    """Fill the tree with simulations from `root` [state size].

    Only the hole's sums are ever wanted. So a simulation keeps no state, but just the set of empty
    circles, and in the scratch array `filled_at` the ply at which it filled each of the others.
    """
    empty_at_root = rules.empty_bits(root)
    last_ply = len(neighbours) - 1
    uct.clear(tree, uct.ROOT)
    for new_node in range(1, len(tree.visits)):
        empty = empty_at_root
        ply = root[rules.PLY]

        # Select and expand: go down the tree until a node is added, or the game ends.
        node = uct.ROOT
        depth = 0
        while node != new_node and ply < last_ply:
            circle = uct.select(tree, node, empty, _EXPLORATION, rngs)
            empty ^= 1 << circle
            filled_at[circle] = ply
            ply += 1
            node = uct.child_after(tree, node, circle, new_node)
            depth += 1
            tree.path[depth] = node
        last_mover = (ply - 1) & 1

        # Roll out: finish the game at random.
        while ply < last_ply:
            circle = pick_bit(rngs, 0, empty)
            empty ^= 1 << circle
            filled_at[circle] = ply
            ply += 1

        # Back up the win, draw or loss.
        margin = _margin(root, neighbours, filled_at, lowest_bit(empty), last_mover)
        uct.back_up(tree, depth, float(np.sign(margin)), players_alternate=True)


@inline
def _margin(root: State, neighbours: Integers, filled_at: Integers, hole: int, seat: int) -> int:
    """What `seat` wins a simulation by: its lead at the root, and the numbers written since."""
    margin = rules.lead(root, seat, hole)
    for neighbour in neighbours[hole]:
        if neighbour >= 0 and rules.is_empty(root, neighbour):
            ply = filled_at[neighbour]
            number = ply // 2 + 1
            margin += -number if ply % 2 == seat else number
    return margin
