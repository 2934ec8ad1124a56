"""Running totals of one pairing's games, which keep counts and not the games themselves."""

from collections import Counter

import numpy as np

from ...core.arrays import Array
from ...core.intervals import mean_interval
from ...envs.pencil import rules as pencil_rules
from ...envs.pencil.game import Pencil
from ..results import Played
from ..stats.forfeits import count_forfeit, no_forfeits
from .results import Blunders, PairingSummary, Results, SeatSummary

SEATS = ("first", "second")


def margin(game: Pencil, played: Played, end: Array) -> int:
    """What the first player won by. A forfeit loses by more than any real game."""
    if "fault" in played:
        return pencil_rules.forfeit_margin(game.rows) * (1 if played["fault"]["seat"] else -1)
    return pencil_rules.margin(end, 0, 0)


class PencilTally:
    """One agent's games against one opponent. The unit of evidence is an opening played from both sides."""

    def __init__(self, game: Pencil, analysis: bool = True) -> None:
        self._analysis = analysis
        self._symmetries = pencil_rules.symmetries(game.rows)
        self._widest = pencil_rules.forfeit_margin(game.rows)
        self._margins: tuple[Counter[float], ...] = Counter(), Counter()
        self._pair_scores: Counter[float] = Counter()
        self._pair_wins: Counter[float] = Counter()
        self._pair_margins: Counter[float] = Counter()
        self._distinct: tuple[set[int], ...] = set(), set()
        self._distinct_pairs: set[int] = set()
        self._blunders: tuple[Counter[str], ...] = Counter(), Counter()
        self._faults = no_forfeits(), no_forfeits()

    def add_pair(self, games: list[Played]) -> float:
        """Take the agent's game as first player, then its game as second if that was played, and return its score."""
        margins = [-game["margin"] if seat else game["margin"] for seat, game in enumerate(games)]
        keys = [
            min(map(hash, map(tuple, self._symmetries[:, game["moves"]].tolist())))
            for game in games
        ]
        for seat, game in enumerate(games):
            self._margins[seat][margins[seat]] += 1
            self._distinct[seat].add(keys[seat])
            if "fault" in game:
                count_forfeit(self._faults[game["fault"]["seat"] != seat], game)
            for side, blunders in enumerate(self._blunders):
                blunders.update(
                    {
                        each["before"]
                        for each in game.get("mistakes", ())
                        if each["ply"] % 2 == seat ^ side
                    }
                )
        score = sum((lead > 0) + (lead == 0) / 2 for lead in margins) / len(games)
        self._pair_scores[score] += 1
        self._pair_wins[sum(lead > 0 for lead in margins) / len(games)] += 1
        self._pair_margins[sum(margins) / len(games)] += 1
        self._distinct_pairs.add(hash(tuple(keys)))
        return score

    def summary(self) -> PairingSummary:
        pairs = len(self._distinct_pairs)
        seats: dict[str, SeatSummary] = {}
        for name, margins, distinct in zip(SEATS, self._margins, self._distinct, strict=True):
            counts = _count_results(margins)
            wins = {1.0: counts["wins"], 0.0: counts["games"] - counts["wins"]}
            scores = {1.0: counts["wins"], 0.5: counts["draws"], 0.0: counts["losses"]}
            seats[name] = {
                **counts,
                "win_rate_interval": mean_interval(wins, 0, 1, len(distinct)),
                "score_interval": mean_interval(scores, 0, 1, len(distinct)),
                "distinct_games": len(distinct),
            }
        own, opponents = (
            Blunders(wins=each["win"], draws=each["draw"]) if self._analysis else None
            for each in self._blunders
        )
        return {
            **_count_results(self._margins[0] + self._margins[1]),
            "win_rate_interval": mean_interval(self._pair_wins, 0, 1, pairs),
            "score_interval": mean_interval(self._pair_scores, 0, 1, pairs),
            "mean_margin_interval": mean_interval(
                self._pair_margins, -self._widest, self._widest, pairs
            ),
            "distinct_games": len(self._distinct[0] | self._distinct[1]),
            "distinct_pairs": pairs,
            "seats": seats,
            "thrown": own,
            "opponent_thrown": opponents,
            **self._faults[0],
            "opponent_faults": self._faults[1],
        }


def _count_results(margins: Counter[float]) -> Results:
    values, counts = np.array(list(margins)), np.array(list(margins.values()), int)
    wins, draws, losses = (int(counts[np.sign(values) == sign].sum()) for sign in (1, 0, -1))
    games = max(margins.total(), 1)
    return {
        "games": margins.total(),
        "wins": wins,
        "draws": draws,
        "losses": losses,
        "win_rate": wins / games,
        "score": (wins + draws / 2) / games,
        "mean_margin": float(values @ counts) / games,
    }
