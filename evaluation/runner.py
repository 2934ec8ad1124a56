"""Playing a batch of any game. An agent at fault forfeits that game, and the rest go on."""

from collections.abc import Callable, Sequence

import numpy as np

from ..core.arrays import Array
from ..entrants.entrant import Entrant
from ..envs.game import Game
from .results import Played


def play_games(
    game: Game,
    players: Sequence[Entrant],
    states: Array,
    records: Sequence[Played],
    on_end: Callable[[], None] = lambda: None,
) -> Array:
    """Play one game from each of `states`, with a player for each seat, and return the states where they stopped.

    Each game's moves, and any fault, are added to its record. The games go on together, unless a player is stateful.
    """
    ends, size = (
        states.copy(),
        1 if any(player.stateful for player in players) else max(len(states), 1),
    )
    for start in range(0, len(states), size):
        for player in players:
            player.start_game()
        _play_together(
            game, players, ends[start : start + size], records[start : start + size], on_end
        )
    return ends


def choose_moves(game: Game, player: Entrant, states: Array) -> Array:
    """The player's move in each of some unrelated positions, or -1 for a fault."""
    moves = []
    for batch in np.array_split(states, len(states) if player.stateful else 1):
        player.start_game()
        moves.append(player.choose(*game.view(batch))[0])
    return np.concatenate(moves)


def _play_together(
    game: Game,
    players: Sequence[Entrant],
    states: Array,
    records: Sequence[Played],
    on_end: Callable[[], None],
) -> None:
    going, plies = (
        np.ones(len(states), bool),
        np.array([len(record["moves"]) for record in records]),
    )
    while going.any():
        asked = np.flatnonzero(going & (plies == plies[going].min()))
        seat = int(game.player(states[asked[:1]])[0])
        actions, faults = players[seat].choose(*game.view(states[asked]))
        for index, fault in faults.items():
            records[asked[index]]["fault"] = (fault | {"seat": seat}) if len(players) > 1 else fault
        going[asked] = False
        moving = (actions >= 0) & ~game.done(
            states[asked]
        )  # a deal with no first move is offered only a pass
        batch, actions = asked[moving], actions[moving]
        states[batch], _, done = game.step(states[batch], actions)
        going[batch], plies[batch] = ~done, plies[batch] + 1
        for index, action in zip(batch.tolist(), actions.tolist(), strict=True):
            records[index]["moves"].append(action)
        for _ in range(len(asked) - going[asked].sum()):
            on_end()
