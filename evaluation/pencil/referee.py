"""How pencil games are started and judged."""

from ...core.arrays import State
from ...core.checks import flag, whole_number
from ...core.chunks import Chunks
from ...envs.pencil.game import Pencil
from ...solvers.pencil.solver import Solver
from ..contest import Contest
from ..referee import MOST_GAMES, Match, Referee, Round, Starts
from ..results import Played
from . import suite
from .mistakes import JUDGED_FROM, pencil_mistakes
from .openings import opening_length, opening_starts, varied_openings
from .scoreboard import PencilScoreboard
from .tally import first_players_margin

_GAMES_AN_OPENING = 2  # one from each side
_OPENINGS_A_CHUNK = 50
_MOST_OPENINGS = 100_000  # after which they repeat

# The solver's table. A small one is quicker to make, and is enough for the default depth.
_SMALL_TABLE_MB = 8
_LARGE_TABLE_MB = 128


class PencilReferee(Referee):
    """Every match plays the same random openings, each from both sides.

    Its options are those of `tournament`.
    """

    unit = "games"

    def __init__(
        self,
        game: Pencil,
        seed: int,
        analysis: bool,
        games: int = 200,
        opening: int | None = None,
        positions: int | None = None,
        judge_from: int | None = None,
        anchor: str | None = None,
    ) -> None:
        self.game = game
        self.analysis = flag("analysis", analysis)
        self.games = whole_number("games", games, 1, MOST_GAMES)
        self.opening = opening_length(game, opening)
        self.first_judged = max(self.opening, _first_judged(game, judge_from))
        self._anchor = anchor
        self._positions = suite.SIZE
        if positions is not None:
            self._positions = whole_number("positions", positions, 1, suite.SIZE)
        self.settings = {
            "games": self.games,
            "opening": self.opening,
            "positions": self._positions,
            "judge_from": None if judge_from is None else int(judge_from),
        }

        openings = (self.games + 1) // _GAMES_AN_OPENING
        self.chunks = Chunks(range(openings), _OPENINGS_A_CHUNK)
        distinct = min(openings, _MOST_OPENINGS)
        seed = whole_number("seed", seed, 0)
        self._openings = varied_openings(game, distinct, self.opening, seed)

    def starts(self, chunk: range, rotation: int) -> Starts:
        openings = []
        for number in chunk:
            # With an odd number of games, the last opening is played from one side only.
            if _GAMES_AN_OPENING * number + rotation < self.games:
                openings.append(self._openings[number % len(self._openings)].tolist())
        return opening_starts(self.game, openings)

    def conclude(self, played: Played, end: State) -> None:
        played["margin"] = first_players_margin(self.game, played, end)

    def judge(self, chunk: range, rounds: list[Round]) -> None:
        most_empty = self.game.actions - self.first_judged
        table_mb = _SMALL_TABLE_MB if most_empty <= JUDGED_FROM else _LARGE_TABLE_MB
        solver = Solver(self.game.rows, memory_mb=table_mb)
        for games in rounds:
            for game in games:
                played = game.record
                played["mistakes"] = pencil_mistakes(solver, played["moves"], self.first_judged)

    def scoreboard(self, contest: Contest, matches: list[Match]) -> PencilScoreboard:
        return PencilScoreboard(
            self.game,
            contest,
            matches,
            analysis=self.analysis,
            positions=self._positions,
            anchor=self._anchor,
        )

    @staticmethod
    def measure(game: Pencil) -> str:
        return "rating"

    @staticmethod
    def columns(played: Played, agents: list[str]) -> dict[str, object]:
        return {
            "first": agents[0],
            "second": agents[1],
            "result": _winner(played["margin"]),
            "margin": played["margin"],
            "opening": played["opening"],
        }


def _first_judged(game: Pencil, asked: int | None) -> int:
    """The ply from which moves are judged."""
    if asked is None:
        return max(game.actions - JUDGED_FROM, 0)
    # The solver reaches the whole of the usual board, and as many empty circles of a larger one.
    earliest = max(game.actions - Pencil().actions, 0)
    return whole_number("judge_from", asked, earliest, game.actions - 1)


def _winner(margin: int) -> str:
    if margin > 0:
        return "first"
    if margin < 0:
        return "second"
    return "draw"
