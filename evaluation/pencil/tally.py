"""Running totals of one match's games, which keep counts and not the games themselves."""

from collections import Counter
from dataclasses import dataclass, field

from ...core.arrays import State
from ...core.intervals import mean_interval
from ...envs.pencil import rules
from ...envs.pencil.game import Pencil
from ..results import Forfeits, Played
from ..stats.forfeits import count_forfeit, no_forfeits
from .results import Blunders, PairingSummary, Results, SeatSummary

FIRST_SEAT = 0


def first_players_margin(game: Pencil, played: Played, end: State) -> int:
    """What the first player won by. A forfeit loses by more than any real game."""
    if "fault" not in played:
        return rules.margin(end, FIRST_SEAT, 0)  # no illegal move is played, so no forfeit value
    forfeit = rules.forfeit_margin(game.rows)
    return -forfeit if played["fault"]["seat"] == FIRST_SEAT else forfeit


def margin_for(seat: int, first_players: int) -> int:
    """The first player's margin, as the player in `seat` sees it."""
    return first_players if seat == FIRST_SEAT else -first_players


@dataclass
class _Seat:
    """The agent's games from one seat."""

    games_by_margin: Counter[int] = field(default_factory=Counter)
    distinct_games: set[int] = field(default_factory=set)


@dataclass
class _Side:
    """What went wrong for the agent, or for its opponent."""

    games_by_result_thrown: Counter[str] = field(default_factory=Counter)
    forfeits: Forfeits = field(default_factory=no_forfeits)

    def add(self, played: Played, seat: int) -> None:
        if "fault" in played and played["fault"]["seat"] == seat:
            count_forfeit(self.forfeits, played)
        mistakes = played.get("mistakes", [])
        thrown = {mistake["before"] for mistake in mistakes if mistake["ply"] % 2 == seat}
        for result in thrown:
            self.games_by_result_thrown[result] += 1

    def blunders(self) -> Blunders:
        thrown = self.games_by_result_thrown
        return Blunders(wins=thrown["win"], draws=thrown["draw"])


class PencilTally:
    """One agent's games against one opponent.

    The two games from one opening are not independent, so the unit of evidence is the pair. A pair
    that repeats an earlier one, move for move or in a mirror, adds no evidence.
    """

    def __init__(self, game: Pencil, analysis: bool = True) -> None:
        self._analysis = analysis
        self._symmetries = rules.symmetries(game.rows)
        self._widest_margin = rules.forfeit_margin(game.rows)
        self._seats = (_Seat(), _Seat())
        self._agent = _Side()
        self._opponent = _Side()
        self._pairs_by_score = Counter[float]()
        self._pairs_by_win_rate = Counter[float]()
        self._pairs_by_margin = Counter[float]()
        self._distinct_pairs = set[int]()

    def add_pair(self, games: list[Played]) -> float:
        """Count the games from one opening, and return the agent's mean score in them.

        Args:
            games: the agent's game as first player, then its game as second, if that was played.
        """
        margins = []
        keys = []
        for seat, played in enumerate(games):
            margin = margin_for(seat, played["margin"])
            key = self._key(played)
            self._seats[seat].games_by_margin[margin] += 1
            self._seats[seat].distinct_games.add(key)
            self._agent.add(played, seat)
            self._opponent.add(played, 1 - seat)
            margins.append(margin)
            keys.append(key)

        wins = sum(margin > 0 for margin in margins)
        draws = margins.count(0)
        score = (wins + draws / 2) / len(games)
        self._pairs_by_score[score] += 1
        self._pairs_by_win_rate[wins / len(games)] += 1
        self._pairs_by_margin[sum(margins) / len(games)] += 1
        self._distinct_pairs.add(hash(tuple(keys)))
        return score

    def summary(self) -> PairingSummary:
        """The totals so far, with their intervals."""
        first, second = self._seats
        pairs = len(self._distinct_pairs)
        widest = self._widest_margin
        return {
            **_results(first.games_by_margin + second.games_by_margin),
            "win_rate_interval": mean_interval(self._pairs_by_win_rate, 0, 1, pairs),
            "score_interval": mean_interval(self._pairs_by_score, 0, 1, pairs),
            "mean_margin_interval": mean_interval(self._pairs_by_margin, -widest, widest, pairs),
            "distinct_games": len(first.distinct_games | second.distinct_games),
            "distinct_pairs": pairs,
            "seats": {"first": _seat_summary(first), "second": _seat_summary(second)},
            "thrown": self._agent.blunders() if self._analysis else None,
            "opponent_thrown": self._opponent.blunders() if self._analysis else None,
            **self._agent.forfeits,
            "opponent_faults": self._opponent.forfeits,
        }

    def _key(self, played: Played) -> int:
        """A hash that is the same for a game and for its images under the symmetries."""
        images = self._symmetries[:, played["moves"]].tolist()
        return min(hash(tuple(moves)) for moves in images)


def _seat_summary(seat: _Seat) -> SeatSummary:
    results = _results(seat.games_by_margin)
    distinct = len(seat.distinct_games)
    games_by_win = {1.0: results["wins"], 0.0: results["games"] - results["wins"]}
    games_by_score = {1.0: results["wins"], 0.5: results["draws"], 0.0: results["losses"]}
    return {
        **results,
        "win_rate_interval": mean_interval(games_by_win, 0, 1, distinct),
        "score_interval": mean_interval(games_by_score, 0, 1, distinct),
        "distinct_games": distinct,
    }


def _results(games_by_margin: Counter[int]) -> Results:
    games = games_by_margin.total()
    wins = sum(count for margin, count in games_by_margin.items() if margin > 0)
    draws = games_by_margin[0]
    total_margin = sum(margin * count for margin, count in games_by_margin.items())
    divisor = max(games, 1)  # a match of one game has none from the second seat
    return {
        "games": games,
        "wins": wins,
        "draws": draws,
        "losses": games - wins - draws,
        "win_rate": wins / divisor,
        "score": (wins + draws / 2) / divisor,
        "mean_margin": total_margin / divisor,
    }
