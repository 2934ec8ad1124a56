"""How solitaire games are started and judged."""

import bisect
from typing import Any

from ...core.arrays import Array
from ...core.checks import InputError, whole_number
from ...core.chunks import Chunks
from ...envs.solitaire import rules
from ...envs.solitaire.deals import deal_states
from ...envs.solitaire.game import Solitaire
from ...envs.solitaire.ranges import deal_range, range_text
from ...solvers.solitaire.solver import Solver
from ..contest import Contest
from ..referee import MOST_GAMES, Match, Referee
from ..results import Mistake, Played, Round
from .scoreboard import SolitaireScoreboard

_DEALS_A_CHUNK = 250


class SolitaireReferee(Referee):
    """Every agent plays the same numbered deals: `deals`, or else deals 1 to `games`."""

    unit = "deals"

    def __init__(
        self, game: Solitaire, seed: int, games: int | None = None, deals: str | range | None = None
    ) -> None:
        if games is not None and deals is not None:
            raise InputError("give games or deals, not both")
        count = whole_number("games", 1000 if games is None else games, 1, MOST_GAMES)
        numbers = deal_range(range(1, count + 1) if deals is None else deals)
        self.game, self.games, self.settings = game, len(numbers), {"deals": range_text(numbers)}
        self.chunks = Chunks(numbers, _DEALS_A_CHUNK)

    def starts(self, chunk: range, rotation: int) -> tuple[Array, list[Played]]:
        return deal_states(chunk), [{"moves": [], "deal": deal} for deal in chunk]

    def conclude(self, played: Played, end: Array) -> None:
        played["won"] = bool(end[rules.LEFT] == 0)

    def judge(self, chunk: range, rounds: list[Round]) -> None:
        solver = Solver(self.game.wrap)
        for games, start in zip(rounds, deal_states(chunk), strict=True):
            winnable = solver.solve(start).verdict == "winnable"
            for (played,) in games:
                mistake = (
                    losing_move(solver, start, played["moves"])
                    if winnable and not played["won"]
                    else None
                )
                played.update({"winnable": winnable, "mistakes": [mistake] if mistake else []})

    def scoreboard(self, contest: Contest, matches: list[Match]) -> SolitaireScoreboard:
        return SolitaireScoreboard(contest)

    @staticmethod
    def measure(game: Solitaire) -> str:
        return "win_rate" if game.wrap else "mean_cards"  # without wrap no deal can be won

    @staticmethod
    def columns(played: Played, agents: list[str]) -> dict[str, Any]:
        result = {
            "won": played["won"],
            "cards": len(played["moves"]),
            "winnable": played.get("winnable"),
        }
        return {"agent": agents[0], "deal": played["deal"], **result}


def losing_move(solver: Solver, start: Array, moves: list[int]) -> Mistake | None:
    """The move that lost a winnable start, if any did. A lost position stays lost, so bisection finds it."""
    states = [start]
    for fan in moves:
        states.append(states[-1].copy())
        rules.step(states[-1], fan, solver.wrap)
    ply = (
        bisect.bisect(
            states, False, lo=1, key=lambda state: solver.solve(state).verdict != "winnable"
        )
        - 1
    )
    if ply == len(moves):
        return None
    return Mistake(
        ply=ply,
        move=moves[ply],
        better=solver.solve(states[ply]).moves[0],
        before="win",
        after="loss",
    )
