"""The tables that pencil games add up to."""

from typing import NamedTuple, cast

import numpy as np

from ...core.checks import one_of
from ...core.intervals import Interval
from ...core.progress import Progress
from ...envs.pencil.game import Pencil
from ..contest import Contest
from ..referee import Match, Round
from ..results import Played, Tables
from ..stats.ratings import RoundScores, ratings
from . import suite
from .accuracy import suite_scores
from .results import Blunders, PairingSummary, PencilCell, PencilStanding, SuiteScores, Totals
from .tally import PencilTally


class AgentCell(NamedTuple):
    """A cell of the cross table, and the agent whose side it shows, since names may repeat."""

    agent: int
    cell: PencilCell


class PencilScoreboard:
    """A tally for each match, and the ratings that follow from them all.

    Args:
        game: the board.
        contest: the agents.
        matches: who meets whom.
        analysis: whether the games are judged, and the agents scored on the suite.
        positions: how many of the suite's positions each agent is asked.
        anchor: the name of the agent whose rating is 0, or None for the mean.
    """

    def __init__(
        self,
        game: Pencil,
        contest: Contest,
        matches: list[Match],
        *,
        analysis: bool,
        positions: int,
        anchor: str | None,
    ) -> None:
        self._contest = contest
        self._matches = matches
        self._asks_suite = analysis and game == suite.VARIANT
        self._positions = positions
        self._anchor = None
        if anchor is not None:
            self._anchor = contest.names.index(one_of("anchor", anchor, contest.names))
        self._tallies = [PencilTally(game, analysis) for _ in matches]
        self._scores = RoundScores(len(matches))

    def add(self, games: Round) -> None:
        """Count the games from one opening."""
        pairs: list[list[Played]] = [[] for _ in self._matches]
        for game in games:
            pairs[game.match].append(game.record)
        scores = [tally.add_pair(pair) for tally, pair in zip(self._tallies, pairs, strict=True)]
        self._scores.add(scores)

    def summaries(self) -> list[PairingSummary]:
        """Each match, from the side of its first agent."""
        return [tally.summary() for tally in self._tallies]

    def tables(self, progress: Progress) -> Tables:
        summaries = self.summaries()
        cells = self.cells(summaries)
        distinct_pairs = np.array([summary["distinct_pairs"] for summary in summaries])
        agents = len(self._contest.names)
        rated = ratings(agents, self._matches, self._scores, distinct_pairs, self._anchor)

        standings = []
        for agent, (rating, interval) in enumerate(rated):
            totals = self.totals(agent, cells, progress)
            standings.append(_standing(totals, rating, interval))
        standings.sort(key=lambda standing: standing["rating"], reverse=True)
        return {"standings": standings, "cross_table": [each.cell for each in cells]}

    def cells(self, summaries: list[PairingSummary]) -> list[AgentCell]:
        """Each match from both sides."""
        names = self._contest.names
        cells = []
        for (one, other), summary in zip(self._matches, summaries, strict=True):
            cells.append(AgentCell(one, _cell(names[one], names[other], summary)))
            cells.append(AgentCell(other, _cell(names[other], names[one], _mirrored(summary))))
        return cells

    def totals(self, agent: int, cells: list[AgentCell], progress: Progress) -> Totals:
        """Add up an agent's games against all its opponents, and score it on the suite."""
        own = [each.cell for each in cells if each.agent == agent]
        wins = sum(cell["wins"] for cell in own)
        draws = sum(cell["draws"] for cell in own)
        losses = sum(cell["losses"] for cell in own)
        games = wins + draws + losses
        first_faults = [cell["first_fault"] for cell in own if cell["first_fault"]]
        usage = self._contest.usage[agent]

        scores = SuiteScores(accuracy=None, conversion=None)
        if self._asks_suite:
            scores = suite_scores(self._contest, agent, self._positions, progress)
        return {
            "agent": self._contest.names[agent],
            "games": games,
            "wins": wins,
            "draws": draws,
            "losses": losses,
            "illegal_moves": sum(cell["illegal_moves"] for cell in own),
            "unreadable_answers": sum(cell["unreadable_answers"] for cell in own),
            "errors": sum(cell["errors"] for cell in own),
            "score": (wins + draws / 2) / games,
            "thrown": _all_blunders(own),
            "first_fault": first_faults[0] if first_faults else None,
            "seconds_per_move": usage.seconds_per_move,
            "unproved_moves": usage.unproved_moves,
            **scores,
        }


def _standing(totals: Totals, rating: float, interval: Interval) -> PencilStanding:
    # These keys come first, since their order is that of the columns in standings.csv.
    leading = {"agent": totals["agent"], "rating": rating, "rating_interval": interval}
    return cast(PencilStanding, {**leading, **totals})


def _all_blunders(cells: list[PencilCell]) -> Blunders | None:
    """The sum of the cells' blunders, or None if their games were not judged."""
    judged = [cell["thrown"] for cell in cells if cell["thrown"] is not None]
    if not judged:
        return None
    return Blunders(
        wins=sum(blunders["wins"] for blunders in judged),
        draws=sum(blunders["draws"] for blunders in judged),
    )


def _cell(agent: str, opponent: str, summary: PairingSummary) -> PencilCell:
    return {
        "games": summary["games"],
        "wins": summary["wins"],
        "draws": summary["draws"],
        "losses": summary["losses"],
        "illegal_moves": summary["illegal_moves"],
        "unreadable_answers": summary["unreadable_answers"],
        "errors": summary["errors"],
        "first_fault": summary["first_fault"],
        "agent": agent,
        "opponent": opponent,
        "score": summary["score"],
        "score_interval": summary["score_interval"],
        "mean_margin": summary["mean_margin"],
        "distinct_games": summary["distinct_games"],
        "thrown": summary["thrown"],
    }


def _mirrored(summary: PairingSummary) -> PairingSummary:
    """The same games from the opponent's side, in the fields that a cell shows."""
    low, high = summary["score_interval"]
    return {
        **summary,
        **summary["opponent_faults"],
        "wins": summary["losses"],
        "losses": summary["wins"],
        "score": 1 - summary["score"],
        "score_interval": [1 - high, 1 - low],
        "mean_margin": -summary["mean_margin"],
        "thrown": summary["opponent_thrown"],
    }
