"""Several agents on the same games, with the results on disk."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, cast

from ..core.checks import InputError, flag
from ..core.files import PathLike
from ..core.progress import Progress, reporting, silent
from ..core.versions import library_versions
from ..core.workers import Workers
from ..entrants.entries import Entry, entries, unused_name
from ..envs.record import Record
from ..envs.registry import make_game
from ..envs.solitaire.board import Board
from .contest import Contest, Options
from .matches import play_matches
from .referee import Match, MatchGame, Referee
from .registry import make_referee
from .report.files import version_for, write_results
from .report.notebook import displayed
from .results import DecisiveMistake, Tournament, TournamentGame
from .solitaire.chances import chance_given_up

_MOST_AGENTS = 50
_MISTAKES_SHOWN = 2  # for each agent


def tournament(
    game: str,
    agents: Sequence[Any] | Mapping[str, Any],
    *,
    games: int | None = None,
    deals: str | range | None = None,
    redeal: int | None = None,
    seed: int = 0,
    opening: int | None = None,
    analysis: bool = True,
    positions: int | None = None,
    judge_from: int | None = None,
    reach: int | None = None,
    gauntlet: bool = False,
    anchor: str | None = None,
    move_time: float | None = None,
    own_folder: bool = False,
    keep_going: bool = False,
    network: Any = None,
    workers: int = 1,
    ray: str | None = None,
    out: PathLike | None = None,
    trust: str | Sequence[str] = (),
    progress: Progress | bool = silent,
    **rules: Any,
) -> Tournament:
    """Rank agents on the same games: a round robin of the pencil game, or the same deals for all.

    Args:
        game: "pencil" or "solitaire".
        agents: a list of anything that `load` takes, which "NAME=SPEC" labels, or a dict of them
            by name.
        games: for each pairing (200), or in the solitaire deals 1 to this (1,000).
        deals: in the solitaire, a range of deals in place of `games`.
        redeal, reach: in the hidden solitaire, as for `evaluate_solitaire`.
        seed: decides the openings and the agents' random choices.
        opening, positions, judge_from: in the pencil game, as for `evaluate_pencil`.
        analysis: whether the solver measures the distance from perfect play.
        gauntlet: whether only the first agent meets each of the others.
        anchor: the name of the agent whose rating is 0, in place of the mean.
        move_time: seconds for each move. An agent that takes longer forfeits that game.
        own_folder: whether an agent that is named by file works in that file's folder.
        keep_going: whether an agent that cannot be loaded forfeits its games, in place of stopping
            the job.
        network: for checkpoints of your own network, its class, or "file.py:Class".
        workers: how many processes share the work.
        ray: the address of a Ray cluster to put them on.
        out: a folder for the results and a report, from which the same call resumes.
        trust: the names of agents that cannot repeat their moves. Their games in `out` are reused
            without the usual check that they play a sample again.
        progress: True for a bar, or a function of the work done, the work in all, and a note.
        rules: the rule options, as for `make_game`.

    Returns:
        What `blackhole tournament --json` prints: the `standings`, the `cross_table` and some
        decisive `mistakes`, or in the hidden solitaire the costliest by the odds.
    """
    variant = make_game(game, **rules)
    entered = _entered(agents, network)
    if variant != variant.standard:
        raise InputError(
            "a tournament has no option cards or encoding: "
            "it plays whole deals, and any agent may enter"
        )
    referee = make_referee(
        variant,
        seed,
        analysis,
        games=games,
        deals=deals,
        redeal=redeal,
        reach=reach,
        opening=opening,
        positions=positions,
        judge_from=judge_from,
        anchor=anchor,
    )
    options = Options(Workers(workers, ray), move_time, keep_going, own_folder, trust)
    contest = Contest(variant, entered, seed, options)
    running = _RunningTournament(contest, referee, flag("gauntlet", gauntlet), anchor)

    result: Tournament
    with reporting(progress) as report, contest, contest.stored_in(out, running.job) as folder:
        played = running.play(report)
        summarise = partial(running.summary, report)
        if folder:
            result = write_results(folder, played, referee.columns, summarise, version_for(variant))
        else:
            for _ in played:
                pass  # only the totals are kept
            result = summarise()
    return displayed(result, result["standings"])


def _entered(agents: object, network: object) -> list[Entry]:
    """The agents, each with a name of its own."""
    if not isinstance(agents, list | tuple | Mapping) or not 2 <= len(agents) <= _MOST_AGENTS:
        raise InputError(f"a tournament needs a list of 2 to {_MOST_AGENTS} agents")
    entered = entries(agents, network)
    names = set[str]()
    for entry in entered:
        entry.name = unused_name(entry.name, names)
        names.add(entry.name)
    return entered


def _matches(agents: int, seats: int, gauntlet: bool) -> list[Match]:
    matches: list[Match] = list(itertools.combinations(range(agents), seats))
    if gauntlet and seats > 1:
        return [match for match in matches if 0 in match]
    return matches


class _RunningTournament:
    """A tournament's totals so far. Its games are handed on, since there may be millions."""

    def __init__(
        self, contest: Contest, referee: Referee, gauntlet: bool, anchor: str | None
    ) -> None:
        self._contest = contest
        self._referee = referee
        self._gauntlet = gauntlet
        self._anchor = anchor
        self._matches = _matches(len(contest.names), len(contest.game.seats), gauntlet)
        self._scoreboard = referee.scoreboard(contest, self._matches)
        self._mistakes: list[DecisiveMistake] = []
        self._mistakes_by_agent = Counter[str]()

    @property
    def job(self) -> dict[str, object]:
        """The settings that decide the games. The anchor only shifts the ratings."""
        return {
            "job": "tournament",
            **self._contest.game.describe(),
            "agents": self._contest.names,
            "seed": self._contest.seed,
            "analysis": self._referee.analysis,
            **self._referee.settings,
            "gauntlet": self._gauntlet or None,
            **self._contest.options.job_settings(),
        }

    def play(self, progress: Progress) -> Iterator[TournamentGame]:
        """Play and score the games, and yield each as a whole record, numbered from 1."""
        numbers = itertools.count(1)
        for games in play_matches(self._contest, self._referee, self._matches, progress):
            self._scoreboard.add(games)
            start = self._referee.saved_start(games[0].record)
            for game in games:
                record = self._whole_record(game, start, next(numbers))
                if "regret" in record:
                    self._note_costliest_mistake(record)
                else:
                    self._note_decisive_mistake(record)
                yield record

    def summary(self, progress: Progress) -> Tournament:
        """The result, once every game is played."""
        tables = self._scoreboard.tables(progress)
        cells = tables["cross_table"]
        if self._gauntlet:
            challenger = self._contest.names[0]
            cells = [cell for cell in cells if challenger in (cell["agent"], cell["opponent"])]

        settings = {**self.job, "anchor": self._anchor}
        return {
            **self._contest.game.describe(),
            "settings": {name: value for name, value in settings.items() if value is not None},
            "versions": library_versions(),
            "standings": tables["standings"],
            "cross_table": cells,
            "mistakes": self._mistakes,
        }

    def _whole_record(
        self, game: MatchGame, start: int | Board | None, number: int
    ) -> TournamentGame:
        played = game.record
        saved_game = Record(self._contest.game, tuple(played["moves"]), start)
        agents = [self._contest.names[agent] for agent in game.seating]
        fields = {**saved_game.to_json(), "agents": agents, **played, "number": number}
        return cast(TournamentGame, fields)

    def _note_decisive_mistake(self, game: TournamentGame) -> None:
        """Keep each agent's first few mistakes that lost a game for good."""
        if not game.get("mistakes"):
            return
        last = game["mistakes"][-1]
        if last["after"] != "loss":
            return
        seat = last["ply"] % len(game["agents"])
        agent = game["agents"][seat]
        self._mistakes_by_agent[agent] += 1
        if self._mistakes_by_agent[agent] <= _MISTAKES_SHOWN:
            self._mistakes.append({"agent": agent, **last, "game": game})

    def _note_costliest_mistake(self, game: TournamentGame) -> None:
        """Keep each agent's few mistakes that gave up the most chance, at most one from a game."""
        if not game["mistakes"]:
            return
        (agent,) = game["agents"]
        costliest = max(game["mistakes"], key=chance_given_up)
        self._mistakes.append({"agent": agent, **costliest, "game": game})
        self._mistakes.sort(key=chance_given_up, reverse=True)

        own = [mistake for mistake in self._mistakes if mistake["agent"] == agent]
        if len(own) > _MISTAKES_SHOWN:
            self._mistakes.remove(own[-1])
