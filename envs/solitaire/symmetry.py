"""The changes that leave a solitaire the same game.

The fans may come in any order, and the ranks may run either way. With wrap the ranks form a cycle,
which may also be turned.
"""

import numpy as np

from ...core.arrays import Integers, States
from . import compact
from .rules import ACTIONS, CARDS, COUNTS, DEPTH, FACE_DOWN, FANS, HOLE, KING, NO_CARD, RANKS

_ILLEGAL = ACTIONS  # sorts after every fan, and after "no move"


def random_images(states: States, wrap: bool, rng: np.random.Generator) -> tuple[States, Integers]:
    """Give each state a symmetry, drawn uniformly.

    Returns:
        The images, and the action that each action of the default encoding became, [games, 18].
    """
    count = len(states)
    games = np.arange(count)[:, None]

    new_ranks = np.tile(np.arange(RANKS), (count, 1))
    is_mirrored = rng.integers(2, size=count) == 1
    new_ranks[is_mirrored] = KING - new_ranks[is_mirrored]
    if wrap:
        turns = rng.integers(RANKS, size=(count, 1))
        new_ranks = (new_ranks + turns) % RANKS

    actions = np.tile(np.arange(ACTIONS), (count, 1))
    actions[:, :FANS] = rng.permuted(actions[:, :FANS], axis=1)
    new_places = np.hstack([depth * FANS + actions[:, :FANS] for depth in range(DEPTH)])

    # FACE_DOWN and NO_CARD are negative, so as indices they find themselves at a row's end.
    new_cards = np.hstack([new_ranks, np.tile([FACE_DOWN, NO_CARD], (count, 1))])

    images = states.copy()
    images[games, new_places] = new_cards[games, states[:, :CARDS]]
    images[games, COUNTS + new_ranks] = states[:, COUNTS:HOLE]
    images[:, [HOLE]] = new_ranks[games, states[:, [HOLE]]]
    return images, actions


def compact_actions(
    states: States, images: States, actions: Integers, hidden: bool, wrap: bool
) -> Integers:
    """Translate what `random_images` did to the actions into the compact encoding, [games, 9].

    A legal action becomes the one that plays the same fan. The illegal ones pair off in order.
    """
    _, masks, fans = compact.encode(states, hidden, wrap)
    _, image_masks, image_fans = compact.encode(images, hidden, wrap)
    moved_fans = np.take_along_axis(actions, fans, axis=1)

    # Both sorts meet the same fans in the same order.
    order = np.where(masks, moved_fans, _ILLEGAL).argsort(axis=1, kind="stable")
    image_order = np.where(image_masks, image_fans, _ILLEGAL).argsort(axis=1, kind="stable")
    translated = np.empty_like(order)
    np.put_along_axis(translated, order, image_order, axis=1)
    return translated
