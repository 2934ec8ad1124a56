"""The tables that solitaire games add up to. They keep counts, and not the games themselves."""

import itertools
from collections import Counter

from ...core.intervals import mean_interval, mean_of, share, share_interval
from ...core.progress import Progress
from ...envs.solitaire.rules import CARDS
from ..contest import Contest
from ..results import Round, Tables
from ..stats.forfeits import count_forfeit, no_forfeits
from .results import SolitaireCell, SolitaireStanding


class SolitaireScoreboard:
    """Every agent plays the same deals, so they are compared deal by deal."""

    def __init__(self, contest: Contest) -> None:
        self._contest, agents = contest, range(len(contest.names))
        self._cards, self._forfeits = (
            [Counter[float]() for _ in agents],
            [no_forfeits() for _ in agents],
        )
        self._winnable = 0
        self._differences = {
            pair: (Counter[float](), Counter[float]()) for pair in itertools.permutations(agents, 2)
        }

    def add(self, games: Round) -> None:
        each = [played for (played,) in games]
        self._winnable += each[0].get("winnable", 0)
        for played, cards, forfeits in zip(each, self._cards, self._forfeits, strict=True):
            cards[len(played["moves"])] += 1
            if "fault" in played:
                count_forfeit(forfeits, played)
        for (one, other), (wins, cards) in self._differences.items():
            wins[each[one]["won"] - each[other]["won"]] += 1
            cards[len(each[one]["moves"]) - len(each[other]["moves"])] += 1

    def standing(self, agent: int) -> SolitaireStanding:
        cards, analysis = self._cards[agent], self._contest.analysis
        games, wins = cards.total(), cards[CARDS]
        return {
            "agent": self._contest.names[agent],
            "games": games,
            "wins": wins,
            "win_rate": wins / games,
            "win_rate_interval": share_interval(wins, games),
            "mean_cards": mean_of(cards),
            "mean_cards_interval": mean_interval(cards, 0, CARDS),
            "ceiling": share(self._winnable, games) if analysis else None,
            "of_winnable": share(wins, self._winnable) if analysis else None,
            **self._forfeits[agent],
            "seconds_per_move": self._contest.seconds_per_move(agent),
        }

    def tables(self, progress: Progress) -> Tables:
        names = self._contest.names
        standings = sorted(
            map(self.standing, range(len(names))),
            key=lambda row: (-row["wins"], -row["mean_cards"]),
        )
        cells: list[SolitaireCell] = [
            {
                "agent": names[one],
                "opponent": names[other],
                "win_rate_difference": mean_of(wins),
                "win_rate_difference_interval": mean_interval(wins, -1, 1),
                "mean_cards_difference": mean_of(cards),
                "mean_cards_difference_interval": mean_interval(cards, -CARDS, CARDS),
            }
            for (one, other), (wins, cards) in self._differences.items()
        ]
        return {"standings": standings, "cross_table": cells}
