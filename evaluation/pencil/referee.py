"""How pencil games are started and judged."""

from typing import Any

from ...core.arrays import Array
from ...core.checks import whole_number
from ...core.chunks import Chunks
from ...envs.pencil.game import Pencil
from ...solvers.pencil.solver import Solver
from ..contest import Contest
from ..referee import MOST_GAMES, Match, Referee
from ..results import Played, Round
from .accuracy import suite_size
from .mistakes import JUDGED_FROM, pencil_mistakes
from .openings import opening_length, opening_starts, varied_openings
from .scoreboard import PencilScoreboard
from .tally import margin

_OPENINGS_A_CHUNK = 50
_MOST_OPENINGS = 100_000  # after which they repeat


class PencilReferee(Referee):
    """Every pairing plays the same random openings, each from both sides."""

    unit = "games"

    def __init__(
        self,
        game: Pencil,
        seed: int,
        games: int = 200,
        opening: int | None = None,
        positions: int | None = None,
        judge_from: int | None = None,
        anchor: str | None = None,
    ) -> None:
        self.game, self.games = game, whole_number("games", games, 1, MOST_GAMES)
        self.opening, self.positions = opening_length(game, opening), suite_size(positions)
        self.settings = {"games": self.games, "opening": self.opening, "positions": self.positions}
        self.first_judged = max(self.opening, _first_judged(game, judge_from))
        self.settings["judge_from"] = None if judge_from is None else int(judge_from)
        self._anchor = anchor
        count = (self.games + 1) // 2
        self.chunks = Chunks(range(count), _OPENINGS_A_CHUNK)
        self._openings = varied_openings(
            game, min(count, _MOST_OPENINGS), self.opening, whole_number("seed", seed, 0)
        )

    def starts(self, chunk: range, rotation: int) -> tuple[Array, list[Played]]:
        numbers = [
            number for number in chunk if 2 * number + rotation < self.games
        ]  # an odd game has no return
        return opening_starts(
            self.game, [self._openings[number % len(self._openings)].tolist() for number in numbers]
        )

    def conclude(self, played: Played, end: Array) -> None:
        played["margin"] = margin(self.game, played, end)

    def judge(self, chunk: range, rounds: list[Round]) -> None:
        solver = Solver(
            self.game.rows,
            memory_mb=8 if self.game.actions - self.first_judged <= JUDGED_FROM else 128,
        )
        for played in (played for games in rounds for pair in games for played in pair):
            played["mistakes"] = list(pencil_mistakes(solver, played["moves"], self.first_judged))[
                ::-1
            ]

    def scoreboard(self, contest: Contest, matches: list[Match]) -> PencilScoreboard:
        return PencilScoreboard(self.game, contest, matches, self.positions, self._anchor)

    @staticmethod
    def measure(game: Pencil) -> str:
        return "rating"

    @staticmethod
    def columns(played: Played, agents: list[str]) -> dict[str, Any]:
        lead = played["margin"]
        result = "first" if lead > 0 else "second" if lead < 0 else "draw"
        return {
            "first": agents[0],
            "second": agents[1],
            "result": result,
            "margin": lead,
            "opening": played["opening"],
        }


def _first_judged(game: Pencil, asked: int | None) -> int:
    """The solver reaches the whole of the usual board, and as many empty circles of a larger one."""
    if asked is None:
        return max(game.actions - JUDGED_FROM, 0)
    return whole_number(
        "judge_from", asked, max(game.actions - Pencil().actions, 0), game.actions - 1
    )
