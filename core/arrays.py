"""Names for the arrays that pass between modules. A plural has a row for each game."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# By what they hold, where no name below fits.
Booleans = NDArray[np.bool]
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Array = NDArray[Any]  # for code that takes any dtype

State = Integers  # [state size], laid out as the game's rules.py says
States = Integers  # [games, state size]
Observation = NDArray[np.float32]  # [observation size]
Observations = NDArray[np.float32]  # [games, observation size]
Mask = NDArray[np.bool | np.int8]  # [actions], true where the action is legal
Masks = NDArray[np.bool | np.int8]  # [games, actions]
Actions = Integers  # [games]
Rngs = NDArray[np.uint64]  # [games], each the state of one of core/rng.py's generators
Picture = NDArray[np.uint8]  # [height, width, 3]
