"""The tables that pencil games add up to."""

from typing import cast

import numpy as np

from ...core.checks import one_of
from ...core.progress import Progress
from ...envs.pencil.game import Pencil
from ..contest import Contest
from ..referee import Match
from ..results import Round, Tables
from ..stats.ratings import RoundScores, ratings
from . import accuracy
from .results import Blunders, PairingSummary, PencilCell, PencilStanding, Totals
from .tally import PencilTally


class PencilScoreboard:
    def __init__(
        self,
        game: Pencil,
        contest: Contest,
        pairings: list[Match],
        positions: int,
        anchor: str | None,
    ) -> None:
        self._contest, self._pairings, self._positions = contest, pairings, positions
        self._anchor = (
            None if anchor is None else contest.names.index(one_of("anchor", anchor, contest.names))
        )
        self.tallies = [PencilTally(game, contest.analysis) for _ in pairings]
        self._scores = RoundScores(len(pairings))

    def add(self, games: Round) -> None:
        self._scores.add(
            [tally.add_pair(pair) for tally, pair in zip(self.tallies, games, strict=True)]
        )

    def tables(self, progress: Progress) -> Tables:
        summaries = [tally.summary() for tally in self.tallies]
        cells, distinct = (
            self.cells(summaries),
            np.array([summary["distinct_pairs"] for summary in summaries]),
        )
        rated = ratings(
            len(self._contest.names), self._pairings, self._scores, distinct, self._anchor
        )
        standings = [
            PencilStanding(
                **self.totals(agent, cells, progress), rating=rating, rating_interval=interval
            )
            for agent, (rating, interval) in enumerate(rated)
        ]
        order = "agent", "rating", "rating_interval"  # the first columns of standings.csv
        rows = [
            dict.fromkeys(order) | row for row in sorted(standings, key=lambda row: -row["rating"])
        ]
        return {"standings": rows, "cross_table": [cell for _, cell in cells]}

    def cells(self, summaries: list[PairingSummary]) -> list[tuple[int, PencilCell]]:
        """Each pairing from both sides, with the agent whose side it is."""
        names = self._contest.names
        return [
            (agent, _cell(names[agent], names[opponent], side))
            for (one, other), summary in zip(self._pairings, summaries, strict=True)
            for agent, opponent, side in ((one, other, summary), (other, one, _mirrored(summary)))
        ]

    def totals(self, agent: int, cells: list[tuple[int, PencilCell]], progress: Progress) -> Totals:
        """An agent's games against all its opponents, and its scores on the suite."""
        own = [cell for side, cell in cells if side == agent]
        wins, draws, losses = np.sum(
            [(cell["wins"], cell["draws"], cell["losses"]) for cell in own], 0
        ).tolist()
        blunders = [cell["thrown"] for cell in own if cell["thrown"]]
        thrown = Blunders(
            wins=sum(each["wins"] for each in blunders),
            draws=sum(each["draws"] for each in blunders),
        )
        return {
            "agent": self._contest.names[agent],
            "games": wins + draws + losses,
            "wins": wins,
            "draws": draws,
            "losses": losses,
            "illegal_moves": sum(cell["illegal_moves"] for cell in own),
            "errors": sum(cell["errors"] for cell in own),
            "score": (wins + draws / 2) / (wins + draws + losses),
            "thrown": thrown if blunders else None,
            "first_fault": next((cell["first_fault"] for cell in own if cell["first_fault"]), None),
            "seconds_per_move": self._contest.seconds_per_move(agent),
            "unproved_moves": self._contest.usage[agent]["unproved_moves"],
            **accuracy.measure(self._contest, agent, self._positions, progress),
        }


def _cell(agent: str, opponent: str, summary: PairingSummary) -> PencilCell:
    fields = {**summary, "agent": agent, "opponent": opponent}
    return cast(PencilCell, {key: fields[key] for key in PencilCell.__annotations__})


def _mirrored(summary: PairingSummary) -> PairingSummary:
    """The same games from the opponent's side."""
    return {
        **summary,
        **summary["opponent_faults"],
        "wins": summary["losses"],
        "losses": summary["wins"],
        "score": 1 - summary["score"],
        "score_interval": [1 - bound for bound in reversed(summary["score_interval"])],
        "mean_margin": -summary["mean_margin"],
        "thrown": summary["opponent_thrown"],
    }
