"""The tables that solitaire games add up to. They keep counts, and not the games themselves."""

import itertools
from collections import Counter
from dataclasses import dataclass, field

from ...core.intervals import mean_interval, mean_of, share, share_interval
from ...core.progress import Progress
from ...envs.solitaire.rules import CARDS
from ..contest import Contest
from ..referee import Round
from ..results import Tables
from ..stats.forfeits import count_forfeit, no_forfeits
from .results import SolitaireCell, SolitaireStanding


@dataclass
class _Differences:
    """By how much one agent did better than another, as a count of deals for each amount."""

    wins: Counter[float] = field(default_factory=Counter)
    cards: Counter[float] = field(default_factory=Counter)


class SolitaireScoreboard:
    """Every agent plays the same deals, so they are compared deal by deal."""

    def __init__(self, contest: Contest, analysis: bool) -> None:
        self._contest = contest
        self._analysis = analysis
        agents = range(len(contest.names))
        self._deals_by_cards = [Counter[float]() for _ in agents]  # cards played
        self._forfeits = [no_forfeits() for _ in agents]
        self._differences = {pair: _Differences() for pair in itertools.permutations(agents, 2)}
        self._winnable_deals = 0

    def add(self, games: Round) -> None:
        """Count one deal, which has a game for each agent."""
        records = [game.record for game in games]
        if records[0].get("winnable"):
            self._winnable_deals += 1

        cards = [len(played["moves"]) for played in records]
        for agent, played in enumerate(records):
            self._deals_by_cards[agent][cards[agent]] += 1
            if "fault" in played:
                count_forfeit(self._forfeits[agent], played)

        for (agent, other), differences in self._differences.items():
            differences.wins[records[agent]["won"] - records[other]["won"]] += 1
            differences.cards[cards[agent] - cards[other]] += 1

    def standing(self, agent: int) -> SolitaireStanding:
        """One agent's totals."""
        deals_by_cards = self._deals_by_cards[agent]
        games = deals_by_cards.total()
        wins = deals_by_cards[CARDS]
        return {
            "agent": self._contest.names[agent],
            "games": games,
            "wins": wins,
            "win_rate": wins / games,
            "win_rate_interval": share_interval(wins, games),
            "mean_cards": mean_of(deals_by_cards),
            "mean_cards_interval": mean_interval(deals_by_cards, 0, CARDS),
            "ceiling": share(self._winnable_deals, games) if self._analysis else None,
            "of_winnable": share(wins, self._winnable_deals) if self._analysis else None,
            **self._forfeits[agent],
            "seconds_per_move": self._contest.usage[agent].seconds_per_move,
        }

    def tables(self, progress: Progress) -> Tables:
        standings = [self.standing(agent) for agent in range(len(self._contest.names))]
        standings.sort(key=lambda row: (row["wins"], row["mean_cards"]), reverse=True)
        cells = [self._cell(agent, other) for agent, other in self._differences]
        return {"standings": standings, "cross_table": cells}

    def _cell(self, agent: int, other: int) -> SolitaireCell:
        differences = self._differences[agent, other]
        return {
            "agent": self._contest.names[agent],
            "opponent": self._contest.names[other],
            "win_rate_difference": mean_of(differences.wins),
            "win_rate_difference_interval": mean_interval(differences.wins, -1, 1),
            "mean_cards_difference": mean_of(differences.cards),
            "mean_cards_difference_interval": mean_interval(differences.cards, -CARDS, CARDS),
        }
