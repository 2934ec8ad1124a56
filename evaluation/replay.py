"""Knowing an agent by what it does: before its stored games are reused, it must play some again.

No hash can show that an agent is unchanged, since it may read any closure, file or variable. So
the agent is led through its stored games, and must make the stored moves. There are two steps.

1. It replays a sample of the games, drawn from all over the job. That settles it for an agent whose
   moves depend on the game alone.
2. An agent that uses chance fails the first step, since its draws depend on the batch that it is
   asked in. So it replays the whole chunk in which it differed, seeded and batched as it was then.
"""

import itertools
import math
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import State, States
from ..entrants.entrant import Entrant
from ..envs.game import Game
from .lineup import Lineup

_MOST_CHUNKS = 32  # from which the sample is drawn
_SHARE_OF_STARTS = 1 / 12
_FEWEST_MOVES = 100  # for each agent, or else a small job's sample would show little
_SHARE_ASKED_FIRST = 1 / 8  # of the sample, so that an agent that uses chance wastes little


class StoredGame(NamedTuple):
    """A game, or a single move, as a chunk's result records it."""

    match: tuple[int, ...]  # the agents that were seeded together to play it
    seating: tuple[int, ...]  # the agent in each seat
    start: State
    moves: list[int]  # from the start on. A forfeit is a last move of NO_ACTION
    # Where a result says only whether a single move was right: all the moves that fit it.
    alike: frozenset[int] = frozenset()


class _Start(NamedTuple):
    """The stored games from one start."""

    chunk: int  # its index
    games: list[StoredGame]


class _GameInChunk(NamedTuple):
    chunk: int
    game: StoredGame


class _Turn(NamedTuple):
    """The positions that an agent was shown in one call."""

    ply: int  # counted from the games' starts
    seat: int
    games: list[_GameInChunk]
    states: States


_BySeating = dict[tuple[int, ...], list[_GameInChunk]]


def changed_agent(
    lineup: Lineup,
    agents: Collection[int],
    stored_chunks: dict[int, range],
    read_games: Callable[[int], list[list[StoredGame]]],
) -> int | None:
    """The first of `agents` that is found not to make its stored moves, if any is.

    Args:
        lineup: all the contest's agents.
        agents: the ones to check.
        stored_chunks: the starts' numbers in each stored chunk, by its index.
        read_games: from a chunk's index, the games from each of its starts.
    """
    starts = []
    for index in _spread(list(stored_chunks)):
        starts += [_Start(index, games) for games in read_games(index)]
    doubts = _replay_sample(lineup, set(agents), _sample(starts))

    for index in sorted(set(doubts.values())):
        whole_chunk = [start for start in starts if start.chunk == index]
        first_start = stored_chunks[index].start
        doubted = {agent for agent in doubts if doubts[agent] == index}
        differing = _Replay(lineup, doubted, first_start).differences(whole_chunk)
        if differing and doubted != set(agents):
            # Agents in one process share the global generators, so the others' draws may matter.
            differing = _Replay(lineup, set(agents), first_start).differences(whole_chunk)
        if differing:
            return next(iter(differing))  # whose draws may be why any later one differs
    return None


def _spread(indices: list[int]) -> list[int]:
    """At most `_MOST_CHUNKS` of these, evenly spaced."""
    step = math.ceil(len(indices) / _MOST_CHUNKS)
    return indices[::step]


def _sample(starts: list[_Start]) -> list[_Start]:
    """Some of the starts, in a random order that is the same each time."""
    games = [game for start in starts for game in start.games]
    agents = {agent for game in games for agent in game.match}
    moves_an_agent = sum(len(game.moves) for game in games) / len(agents)
    share = max(_SHARE_OF_STARTS, _FEWEST_MOVES / max(moves_an_agent, 1))

    count = math.ceil(share * len(starts))
    order = np.random.default_rng(0).permutation(len(starts))
    return [starts[index] for index in order[:count]]


def _replay_sample(lineup: Lineup, agents: set[int], sample: list[_Start]) -> dict[int, int]:
    """For each agent that differs in the sample, the index of a chunk in which it does."""
    split = math.ceil(_SHARE_ASKED_FIRST * len(sample))
    replay = _Replay(lineup, agents, first_start=0)
    replay.differences(sample[:split])
    return replay.differences(sample[split:])


class _Replay:
    """Leads agents through stored games, with the same calls, in the same order, as `runner` makes.

    The positions come from the stored moves, so an agent is replayed without its opponents. Once
    it has differed, it is asked no more.

    Args:
        lineup: all the contest's agents.
        agents: the ones to ask.
        first_start: that of the chunk whose seeds they are given.
    """

    def __init__(self, lineup: Lineup, agents: set[int], first_start: int) -> None:
        self._lineup = lineup
        self._asked = set(agents)
        self._first_start = first_start
        self._entrants: dict[int, Entrant] = {}
        self._differing: dict[int, int] = {}

    def differences(self, starts: Sequence[_Start]) -> dict[int, int]:
        """Replay these starts. Returns each agent that has differed so far, and in which chunk."""
        for match, by_seating in _grouped(starts).items():
            if self._asked.isdisjoint(match):
                continue
            entrants = [self._entrant(agent) for agent in match]
            one_at_a_time = any(entrant.stateful for entrant in entrants)
            with self._lineup.seeded(entrants, self._first_start):
                for games in by_seating.values():
                    batches = [[game] for game in games] if one_at_a_time else [games]
                    for batch in batches:
                        self._replay_together(batch)
        return self._differing

    def _entrant(self, agent: int) -> Entrant:
        if agent not in self._entrants:
            self._entrants[agent] = self._lineup.entrant(agent, self._first_start)
        return self._entrants[agent]

    def _replay_together(self, batch: list[_GameInChunk]) -> None:
        """Replay games that have one seating."""
        rules = self._lineup.game
        seating = batch[0].game.seating
        for agent in dict.fromkeys(seating):
            if agent in self._asked:
                self._entrants[agent].start_game()

        for turn in _turns(rules, batch):
            if self._asked.isdisjoint(seating):
                return
            agent = seating[turn.seat]
            if agent not in self._asked:
                continue
            observations, masks = rules.view(turn.states)
            actions = self._entrants[agent].choose(observations, masks).actions
            for action, (chunk, game) in zip(actions.tolist(), turn.games, strict=True):
                if action != game.moves[turn.ply] and action not in game.alike:
                    self._differing[agent] = chunk
                    self._asked.remove(agent)
                    break


def _grouped(starts: Sequence[_Start]) -> dict[tuple[int, ...], _BySeating]:
    """The games by match and then by seating, which is the order in which they were played."""
    by_match: dict[tuple[int, ...], _BySeating] = {}
    for start in starts:
        for game in start.games:
            by_seating = by_match.setdefault(game.match, {})
            by_seating.setdefault(game.seating, []).append(_GameInChunk(start.chunk, game))
    return by_match


def _turns(rules: Game, games: list[_GameInChunk]) -> Iterator[_Turn]:
    """Step the games through their stored moves together."""
    states = np.stack([each.game.start for each in games])
    ply = 0
    while True:
        seat = int(rules.player(states[:1])[0])
        yield _Turn(ply, seat, games, states)

        goes_on = np.array([len(each.game.moves) > ply + 1 for each in games])
        if not goes_on.any():
            return
        games = list(itertools.compress(games, goes_on))
        moves = np.array([each.game.moves[ply] for each in games])
        states, _, _ = rules.step(states[goes_on], moves)
        ply += 1
