"""The tables that solitaire games add up to. They keep counts, and not the games themselves."""

import itertools
from collections import Counter
from dataclasses import dataclass, field
from typing import cast

from ...core.intervals import mean_interval, mean_of, share, share_interval
from ...core.progress import Progress
from ..contest import Contest
from ..referee import Round
from ..results import Played, Tables
from ..stats.forfeits import count_forfeit, no_forfeits
from .results import HiddenStanding, Regret, SolitaireCell, SolitaireStanding, WinnableShare

_REGRET_DECIMALS = 4  # for the interval alone, so that there are few amounts to count


@dataclass
class _Differences:
    """By how much one agent did better than another, as a count of deals for each amount."""

    wins: Counter[float] = field(default_factory=Counter)
    cards: Counter[float] = field(default_factory=Counter)


@dataclass
class _Regrets:
    """One agent's games of the hidden solitaire, as the odds judged them."""

    games_by_regret: Counter[float] = field(default_factory=Counter)
    total_regret: float = 0.0
    total_chance: float = 0.0
    games_in_reach: int = 0
    mistakes: int = 0
    bad_luck: int = 0

    def add(self, played: Played) -> None:
        """Count any game. To leave out the won or the unwinnable ones would be to use hindsight."""
        self.games_by_regret[round(played["regret"], _REGRET_DECIMALS)] += 1
        self.total_regret += played["regret"]
        self.mistakes += len(played["mistakes"])
        if played["chance_in_reach"] is not None:
            self.games_in_reach += 1
            self.total_chance += played["chance_in_reach"]
        if "lost_at" in played and played["lost_at"]["verdict"] == "bad luck":
            self.bad_luck += 1

    def summary(self, reach: int) -> Regret:
        games = self.games_by_regret.total()
        mean = self.total_regret / games
        # No agent gives up more than 1 in the long run, but luck can hand one game's chance back.
        highest = max(1, mean)
        return {
            "reach": reach,
            "mean": mean,
            "interval": mean_interval(self.games_by_regret, 0, highest),
            "mean_chance": self.total_chance / games,
            "games_in_reach": self.games_in_reach,
            "mistakes": self.mistakes,
            "bad_luck": self.bad_luck,
        }


class SolitaireScoreboard:
    """Every agent plays the same deals, so they are compared deal by deal.

    Args:
        contest: the agents.
        analysis: whether the games were judged.
        reach: in the hidden game, from how many cards left that was by the odds.
        redealt: whether the deals had other face-down cards.
        cards: how many each start has, and so how many a win plays.
    """

    def __init__(
        self, contest: Contest, analysis: bool, reach: int, redealt: bool, cards: int
    ) -> None:
        self._cards = cards
        self._contest = contest
        self._analysis = analysis
        self._reach = reach
        self._redealt = redealt
        self._hidden = contest.game.rules["hidden"]
        agents = range(len(contest.names))
        self._deals_by_cards = [Counter[float]() for _ in agents]  # cards played
        self._forfeits = [no_forfeits() for _ in agents]
        self._regrets = [_Regrets() for _ in agents]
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
            if self._hidden and self._analysis:
                self._regrets[agent].add(played)

        for (agent, other), differences in self._differences.items():
            differences.wins[records[agent]["won"] - records[other]["won"]] += 1
            differences.cards[cards[agent] - cards[other]] += 1

    def standing(self, agent: int) -> SolitaireStanding:
        """One agent's totals."""
        deals_by_cards = self._deals_by_cards[agent]
        games = deals_by_cards.total()
        wins = deals_by_cards[self._cards]
        return {
            "agent": self._contest.names[agent],
            "games": games,
            "wins": wins,
            "win_rate": wins / games,
            "win_rate_interval": share_interval(wins, games),
            "mean_cards": mean_of(deals_by_cards),
            "mean_cards_interval": mean_interval(deals_by_cards, 0, self._cards),
            "ceiling": self._winnable_share(self._winnable_deals, games),
            "of_winnable": self._winnable_share(wins, self._winnable_deals),
            **self._forfeits[agent],
            "seconds_per_move": self._contest.usage[agent].seconds_per_move,
            **self._hidden_standing(agent),
        }

    def _hidden_standing(self, agent: int) -> HiddenStanding:
        if not self._hidden:
            return {}
        regret = self._regrets[agent].summary(self._reach) if self._analysis else None
        return {"redealt": self._redealt, "regret": regret}

    def _winnable_share(self, count: int, out_of: int) -> WinnableShare | None:
        if not self._analysis:
            return None
        measured = cast(WinnableShare, share(count, out_of))
        if self._hidden:
            measured["hindsight"] = True
        return measured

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
            "mean_cards_difference_interval": mean_interval(
                differences.cards, -self._cards, self._cards
            ),
        }
