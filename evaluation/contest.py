"""Agents playing games in chunks, of which `evaluate`, `tournament` and `bench` are views."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from ..agents.adapters import portable
from ..core.checks import InputError, flag, printable, whole_number
from ..core.jobs import Fits, Workers, run_chunks
from ..core.progress import Progress
from ..entrants.entrant import Entrant, check_move_time
from ..entrants.entries import Entry
from ..envs.game import Game
from .lineup import Lineup
from .referee import Match, Referee
from .results import Played, Round
from .runner import play_games

Work = Callable[
    [Lineup, Any], dict[str, Any]
]  # gives a chunk's result, with any `usage`, and those `retired`


class Contest:
    """Who plays, and how. Entering it loads the agents, and leaving it ends every process that they ran in."""

    folder: Path | None = None

    def __init__(
        self,
        game: Game,
        entries: list[Entry],
        workers: Workers,
        seed: int = 0,
        analysis: bool = True,
        move_time: float | None = None,
        keep_going: bool = False,
    ) -> None:
        self.game, self.entries, self.names = game, entries, [entry.name for entry in entries]
        self.seed, self.analysis = whole_number("seed", seed, 0), flag("analysis", analysis)
        self.usage = [Counter[str]() for _ in entries]
        self._workers, self._keep_going = workers, flag("keep_going", keep_going)
        self.move_time = check_move_time(move_time)
        self.lineup = Lineup(game, entries, self.seed, self.move_time)

    def __enter__(self) -> Self:
        try:
            for agent, entry in enumerate(self.entries):
                if fault := self.lineup.entrant(agent, 0).retired:
                    if not self._keep_going:
                        raise InputError(_loading_error(entry, fault["message"]))
                    self._retire(
                        agent, fault | {"message": f"could not be loaded: {fault['message']}"}
                    )
                if not self._workers.are_this_process:
                    self.lineup.close()
        except BaseException:
            self.lineup.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.lineup.close()
        if any(entry.code for entry in self.entries):
            self._workers.stop()

    def rounds(self, referee: Referee, matches: list[Match], progress: Progress) -> Iterator[Round]:
        """Play every match from each of the referee's starts."""
        played = ticked = 0

        def tick(ended: int) -> None:
            nonlocal ticked
            ticked = max(ticked, played + ended // len(matches))
            progress(ticked, referee.games, referee.unit)

        work = partial(
            _play_chunk,
            referee,
            matches,
            self.analysis,
            tick if self._workers.are_this_process else None,
        )
        for chunk in self.run(work, referee.chunks, "games", partial(_fits, referee, len(matches))):
            for games in map(_unpacked, chunk["rounds"]):
                yield games
                for _ in games[0]:
                    if (played := played + 1) > ticked:
                        tick(0)

    def seconds_per_move(self, agent: int) -> float:
        return self.usage[agent]["seconds"] / max(self.usage[agent]["moves"], 1)

    def run(
        self, work: Work, chunks: Sequence[Any], name: str, fits: Fits = lambda *_: False
    ) -> Iterator[Any]:
        """Each chunk's result, in order.

        When a chunk retires an agent, the later ones are begun again without it, and stored under another name. So the
        result does not depend on how far ahead other workers had got.
        """
        done, retired = 0, self.lineup.retired
        while done < len(chunks):
            entries = [replace(entry, spec=portable(entry.spec)) for entry in self.entries]
            lineup = replace(self.lineup, entries=entries, retired=dict(retired))
            series = f"{name}-without-{sum(1 << agent for agent in retired):x}" if retired else name
            results = run_chunks(
                partial(work, lineup), chunks, self._workers, self.folder, series, fits, done
            )
            with closing(results):
                for result in results:
                    done += 1
                    for totals, usage in zip(self.usage, result.get("usage", ()), strict=False):
                        totals.update(usage)
                    for agent, fault in result.get("retired", ()):
                        self._retire(agent, fault)
                    yield result
                    if retired != lineup.retired:
                        break

    def _retire(self, agent: int, fault: Any) -> None:
        if agent not in self.lineup.retired:
            self.lineup.retired[agent] = fault
            text = f"{self.names[agent]} forfeits all its games from here on: {fault['message']}"
            logging.getLogger("blackhole_rl").warning("%s", printable(text))


def retirements(players: dict[int, Entrant]) -> dict[str, Any]:
    return {
        "retired": [(agent, player.retired) for agent, player in players.items() if player.retired]
    }


def _loading_error(entry: Entry, cause: str) -> str:
    """A class's files often have one name, so say whose it was."""
    return (
        cause
        if not entry.code or entry.code[0] in cause
        else f"{entry.name} could not be loaded: {cause}"
    )


def _play_chunk(
    referee: Referee,
    matches: list[Match],
    analysis: bool,
    tick: Callable[[int], None] | None,
    lineup: Lineup,
    chunk: range,
) -> dict[str, Any]:
    players = [lineup.entrant(agent, chunk.start) for agent in range(len(lineup.entries))]
    starts = [referee.starts(chunk, rotation) for rotation in range(len(lineup.game.seats))]
    rounds: list[Round] = [[[] for _ in matches] for _ in chunk]
    ended = 0

    def on_end() -> None:
        nonlocal ended
        ended += 1
        if tick and any(
            player.stateful or player.seconds > 1 for player in seated
        ):  # or the chunk is soon over
            tick(ended)

    for number, match in enumerate(matches):
        seated = [players[agent] for agent in match]
        with lineup.seeded(seated, chunk.start):
            for rotation, (states, blanks) in enumerate(starts):
                records = [blank | {"moves": list(blank["moves"])} for blank in blanks]
                ends = play_games(
                    lineup.game, seated[rotation:] + seated[:rotation], states, records, on_end
                )
                for games, played, end in zip(rounds, records, ends, strict=False):
                    referee.conclude(played, end)
                    games[number].append(played)
    if analysis:
        referee.judge(chunk, rounds)
    stored = rounds if len(starts) > 1 else [[played for (played,) in games] for games in rounds]
    usage = [player.take_usage() for player in players]
    return {"rounds": stored, "usage": usage, **retirements(dict(enumerate(players)))}


def _unpacked(stored: list[Any]) -> Round:
    """A match's only game is stored bare."""
    return [each if isinstance(each, list) else [each] for each in stored]


def _fits(referee: Referee, matches: int, chunk: range, result: Any) -> bool:
    """Whether a stored result holds games from this chunk's starts."""
    return isinstance(result["usage"], list) and all(
        len(games) == matches and _begins_with(played, blank)
        for games, blank in zip(
            map(_unpacked, result["rounds"]), referee.starts(chunk, 0)[1], strict=True
        )
        for rotations in games
        for played in rotations
    )


def _begins_with(played: Played, blank: Played) -> bool:
    return (
        played.get("deal") == blank.get("deal")
        and played["moves"][: len(blank["moves"])] == blank["moves"]
    )
