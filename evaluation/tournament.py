"""Several agents on the same games, with the results on disk."""

import itertools
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

from ..core.checks import InputError, flag
from ..core.files import PathLike
from ..core.jobs import Workers, job_folder
from ..core.progress import Progress, reporting, silent
from ..core.versions import library_versions
from ..entrants.entries import Entry, entries, identities, unused_name
from ..envs.record import Record
from ..envs.registry import make_game
from .contest import Contest
from .referee import Match, Scoreboard
from .registry import make_referee
from .report.files import write_results
from .report.notebook import displayed
from .results import DecisiveMistake, Round, Tournament, TournamentGame

_MOST_AGENTS = 50
_MISTAKES_SHOWN = 2  # for each agent


def tournament(
    game: str,
    agents: Sequence[Any] | Mapping[str, Any],
    *,
    games: int | None = None,
    deals: str | range | None = None,
    seed: int = 0,
    opening: int | None = None,
    analysis: bool = True,
    positions: int | None = None,
    judge_from: int | None = None,
    gauntlet: bool = False,
    anchor: str | None = None,
    move_time: float | None = None,
    keep_going: bool = False,
    network: Any = None,
    workers: int = 1,
    ray: str | None = None,
    out: PathLike | None = None,
    progress: Progress | bool = silent,
    **rules: Any,
) -> Tournament:
    """Rank agents on the same games: a round robin of the pencil game, or the same deals for all.

    Args:
        game: "pencil" or "solitaire".
        agents: a list of anything that `load` takes, which "NAME=SPEC" labels, or a dict of them by name.
        games: for each pairing (200), or in the solitaire deals 1 to this (1,000).
        deals: in the solitaire, a range of deals in place of `games`.
        seed: decides the openings and the agents' random choices.
        opening, positions, judge_from: in the pencil game, as for `evaluate_pencil`.
        analysis: whether the solver measures the distance from perfect play.
        gauntlet: whether only the first agent meets each of the others.
        anchor: the name of the agent whose rating is 0, in place of the mean.
        move_time: seconds for each move. An agent that takes longer forfeits that game.
        keep_going: whether an agent that cannot be loaded forfeits its games, in place of stopping the job.
        network: for checkpoints of your own network, its class, or "file.py:Class".
        workers, ray: how many processes share the work, and the address of a Ray cluster to put them on.
        out: a folder for the results and a report, from which the same call resumes.
        progress: True for a bar, or a function of the work done, the work in all, and a note.
        rules: the rule options, as for `make_game`.

    Returns:
        What `blackhole tournament --json` prints: the `standings`, the `cross_table` and some decisive `mistakes`.
    """
    played_game, entered = make_game(game, **rules), _entered(agents, network)
    if played_game != played_game.standard:
        raise InputError(
            "a tournament has no option cards or encoding: it plays whole deals, and any agent may enter"
        )
    options = {
        "games": games,
        "deals": deals,
        "opening": opening,
        "positions": positions,
        "judge_from": judge_from,
    }
    referee = make_referee(played_game, seed, **options, anchor=anchor)
    contest = Contest(
        played_game, entered, Workers(workers, ray), seed, analysis, move_time, keep_going
    )
    everyone, seats = range(len(entered)), len(played_game.seats)
    gauntlet = flag("gauntlet", gauntlet)
    matches = [
        match
        for match in itertools.combinations(everyone, seats)
        if 0 in match or seats == 1 or not gauntlet
    ]
    scoreboard, mistakes = referee.scoreboard(contest, matches), list[DecisiveMistake]()
    description = played_game.describe()
    job = {"job": "tournament", **description, "agents": contest.names, "seed": contest.seed}
    job |= {
        "analysis": contest.analysis,
        **referee.settings,
        "gauntlet": gauntlet or None,
        "move_time": contest.move_time,
    }
    with (
        reporting(progress) as report,
        contest,
        job_folder(out, job | identities(entered), newer=["imported_files"]) as contest.folder,
    ):
        rounds = contest.rounds(referee, matches, report)
        played = _noting_mistakes(_scored_games(contest, matches, rounds, scoreboard), mistakes)

        def summary() -> Tournament:
            tables, first = scoreboard.tables(report), contest.names[0]
            cells = [
                cell
                for cell in tables["cross_table"]
                if first in (cell["agent"], cell["opponent"]) or not gauntlet
            ]
            return {
                **description,
                "settings": {
                    name: value
                    for name, value in (job | {"anchor": anchor}).items()
                    if value is not None
                },
                "versions": library_versions(),
                "standings": tables["standings"],
                "cross_table": cells,
                "mistakes": mistakes,
            }

        if contest.folder is None:
            deque(played, maxlen=0)
        result = (
            summary()
            if contest.folder is None
            else write_results(contest.folder, played, referee.columns, summary)
        )
    return displayed(result, result["standings"])


def _entered(agents: Any, network: Any) -> list[Entry]:
    """The agents, each with a name of its own."""
    if not isinstance(agents, list | tuple | Mapping) or not 2 <= len(agents) <= _MOST_AGENTS:
        raise InputError(f"a tournament needs a list of 2 to {_MOST_AGENTS} agents")
    entered = entries(agents, network)
    for place, entry in enumerate(entered):
        entry.name = unused_name(entry.name, [earlier.name for earlier in entered[:place]])
    return entered


def _scored_games(
    contest: Contest, matches: list[Match], rounds: Iterator[Round], scoreboard: Scoreboard
) -> Iterator[TournamentGame]:
    """Add each round to the scoreboard, and give its games as whole records, numbered from 1."""
    numbers = itertools.count(1)
    for games in rounds:
        scoreboard.add(games)
        for match, rotations in zip(matches, games, strict=True):
            for rotation, played in enumerate(rotations):
                record = Record(contest.game, tuple(played["moves"]), played.get("deal")).to_json()
                agents = [contest.names[agent] for agent in match[rotation:] + match[:rotation]]
                yield cast(
                    TournamentGame, {**record, "agents": agents, **played, "number": next(numbers)}
                )


def _noting_mistakes(
    games: Iterator[TournamentGame], noted: list[DecisiveMistake]
) -> Iterator[TournamentGame]:
    """Note each agent's first few mistakes that lost a game for good."""
    counts: Counter[str] = Counter()
    for game in games:
        if game.get("mistakes") and (last := game["mistakes"][-1])["after"] == "loss":
            agent = game["agents"][last["ply"] % len(game["agents"])]
            counts[agent] += 1
            if counts[agent] <= _MISTAKES_SHOWN:
                noted.append({"agent": agent, **last, "game": game})
        yield game
