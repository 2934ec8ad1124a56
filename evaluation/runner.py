"""Playing a batch of any game. An agent at fault forfeits that game, and the rest go on."""

from collections.abc import Callable, Sequence

import numpy as np

from ..core.arrays import States
from ..entrants.entrant import NO_ACTION, Choices, Entrant
from ..envs.game import Game
from .results import Played


def play_games(
    game: Game,
    entrants: Sequence[Entrant],
    starts: States,
    records: Sequence[Played],
    on_game_end: Callable[[], None] = lambda: None,
) -> States:
    """Play one game from each start. They go on together, unless an agent is stateful.

    Args:
        game: the rules.
        entrants: one for each seat.
        starts: [games, state size].
        records: one for each game, to which its moves and any fault are added.
        on_game_end: called as each game ends.

    Returns:
        The states at which the games stopped, [games, state size].
    """
    states = starts.copy()
    one_at_a_time = any(entrant.stateful for entrant in entrants)
    for batch in _batches(len(states), one_at_a_time):
        for entrant in entrants:
            entrant.start_game()
        _play_together(game, entrants, states[batch], records[batch], on_game_end)
    return states


def choose_moves(game: Game, entrant: Entrant, states: States) -> Choices:
    """The agent's move in each of some unrelated positions, or else its fault."""
    moves = []
    faults = {}
    for batch in _batches(len(states), one_at_a_time=entrant.stateful):
        entrant.start_game()
        observations, masks = game.view(states[batch])
        choices = entrant.choose(observations, masks)
        moves.append(choices.actions)
        for index, fault in choices.faults.items():
            faults[batch.start + index] = fault
    return Choices(np.concatenate(moves), faults)


def _batches(games: int, one_at_a_time: bool) -> list[slice]:
    size = 1 if one_at_a_time else max(games, 1)
    return [slice(first, first + size) for first in range(0, games, size)]


def _play_together(
    game: Game,
    entrants: Sequence[Entrant],
    states: States,
    records: Sequence[Played],
    on_game_end: Callable[[], None],
) -> None:
    """Play the games to their ends, changing `states` and `records` in place."""
    going = np.ones(len(states), bool)
    plies = np.array([len(record["moves"]) for record in records])

    while going.any():
        # The games that are furthest behind move next, so the same seat is to move in them all.
        asked = np.flatnonzero(going & (plies == plies[going].min()))
        seat = int(game.player(states[asked[:1]])[0])
        observations, masks = game.view(states[asked])
        actions, faults = entrants[seat].choose(observations, masks)

        for index, fault in faults.items():
            fault_record = fault.to_record()
            if len(entrants) > 1:
                fault_record["seat"] = seat
            records[asked[index]]["fault"] = fault_record

        # A deal with no first move is over already. It is offered a pass, which is not recorded.
        has_move = (actions != NO_ACTION) & ~game.done(states[asked])
        moving = asked[has_move]
        moves = actions[has_move]
        after, _, done = game.step(states[moving], moves)
        states[moving] = after
        plies[moving] += 1
        for index, move in zip(moving.tolist(), moves.tolist(), strict=True):
            records[index]["moves"].append(move)

        # A game that was asked goes on only if it moved, and is not over.
        going[asked] = False
        going[moving] = ~done
        for _ in range(np.count_nonzero(~going[asked])):
            on_game_end()
