"""An agent of each kind, for either game. They need only NumPy, so their processes start fast."""

import os
import random
import string

import numpy as np
from preferences import middle_action


def middle(observation, mask):
    return middle_action(mask)


def by_letter(observation, mask):
    return string.ascii_lowercase[middle_action(mask)]


def by_global_chance(observation, mask):
    legal = np.flatnonzero(mask)
    return int(legal[int(random.random() * len(legal))])


class Seeded:
    """Plays at random, in batches, from a generator of its own."""

    def __init__(self, seed):
        self.reseed(seed)

    def reseed(self, seed):
        self.rng = np.random.default_rng(seed)

    def act(self, observation, mask):
        return int(self.act_batch(observation[None], mask[None])[0])

    def act_batch(self, observations, masks):
        return (masks + self.rng.random(masks.shape)).argmax(axis=1)


class Counting:
    """Remembers how many moves it has made in this game."""

    def start_game(self):
        self.moves = 0

    def act(self, observation, mask):
        self.moves += 1
        legal = np.flatnonzero(mask)
        return int(legal[self.moves % len(legal)])


def careless(observation, mask):
    """Makes an illegal move in some games."""
    if mask[1] and not mask[0]:
        return 0
    return middle_action(mask)


def raising(observation, mask):
    """Raises an error in some games."""
    if mask[2] and not mask[3]:
        raise RuntimeError("a slip")
    return middle_action(mask)


def crashing(observation, mask):
    os._exit(3)
