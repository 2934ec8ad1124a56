"""UCT with random rollouts for the solitaire, rewarded by the share of the cards played.

Each simulation determinizes the face-down cards anew, as in Cowling, Powley and Whitehouse,
"Information set Monte Carlo tree search" (2012). But here a node is a sequence of fans, and
availability is not counted.
"""

import numpy as np

from ...core.arrays import Floats, Integers, Rngs, State, States
from ...core.checks import whole_number
from ...core.jit import kernel
from ...core.rng import pick_bit
from ...envs.solitaire import rules
from ...envs.solitaire.determinize import determinize
from ...envs.solitaire.game import Solitaire
from ..base import ScoringAgent
from ..search import uct

_EXPLORATION = 0.3  # UCT's constant, for results from 0 to 1


class MCTSAgent(ScoringAgent[Solitaire]):
    """Plays the move that UCT visits most, in so many `simulations` a move."""

    def __init__(self, game: Solitaire, simulations: int = 400) -> None:
        super().__init__(game)
        self.simulations = whole_number("simulations", simulations, 1, uct.MAX_SIMULATIONS)

    def scores(self, states: States) -> Floats:
        tree = uct.new_tree(self.simulations, rules.ACTIONS)
        state = np.empty(rules.SIZE, np.int8)
        unseen = np.empty(rules.SIZE, np.int8)
        hidden = self.game.hidden
        wrap = self.game.wrap

        scores = np.empty((len(states), rules.ACTIONS))
        for game, root in enumerate(states):
            _search(tree, root, hidden, wrap, self._kernel_rngs, state, unseen)
            scores[game] = uct.root_scores(tree)
        return scores


@kernel
def _search(
    tree: uct.Tree,
    root: State,
    hidden: bool,
    wrap: bool,
    rngs: Rngs,
    state: State,
    unseen: Integers,
) -> None:
    """Fill the tree with simulations from `root` [state size]. The last two are scratch space."""
    uct.clear(tree, uct.ROOT)
    for new_node in range(1, len(tree.visits)):
        # Determinize: guess the face-down cards.
        rules.copy(root, state)
        if hidden:
            determinize(state, rngs, 0, unseen)

        # Select and expand: go down the tree until a node is added, or the game ends.
        node = uct.ROOT
        depth = 0
        playable = rules.playable_fans(state, wrap)
        while node != new_node and playable:
            fan = uct.select(tree, node, playable, _EXPLORATION, rngs)
            rules.play(state, fan)
            playable = rules.playable_fans(state, wrap)
            node = uct.child_after(tree, node, fan, new_node)
            depth += 1
            tree.path[depth] = node

        # Roll out: finish the game at random.
        while playable:
            rules.play(state, pick_bit(rngs, 0, playable))
            playable = rules.playable_fans(state, wrap)

        # Back up the share of the root's cards that were played.
        result = 1 - state[rules.LEFT] / max(root[rules.LEFT], 1)
        uct.back_up(tree, depth, result, players_alternate=False)
