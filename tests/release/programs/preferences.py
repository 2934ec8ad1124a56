"""A module that strategies.py imports from its own folder."""

import numpy as np


def middle_action(mask):
    legal = np.flatnonzero(mask)
    return int(legal[len(legal) // 2])
