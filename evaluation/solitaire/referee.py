"""How solitaire games are started and judged."""

from ...core.arrays import State
from ...core.checks import InputError, flag, whole_number
from ...core.chunks import Chunks
from ...envs.solitaire import rules
from ...envs.solitaire.deals import check_redeal, deal_states, redealt
from ...envs.solitaire.game import Solitaire
from ...envs.solitaire.ranges import deal_range, range_text
from ...solvers.solitaire.solver import Solver
from ..contest import Contest
from ..referee import MOST_GAMES, Match, Referee, Round, Starts
from ..results import Played
from ..task import WinTask
from .mistakes import losing_move
from .scoreboard import SolitaireScoreboard

_DEFAULT_GAMES = 1000
_DEALS_A_CHUNK = 250


class SolitaireReferee(Referee):
    """Every agent plays the same numbered deals: `deals`, or else deals 1 to `games`.

    It takes a seed as every referee does, but numbered deals have no use for one. `redeal` is a
    seed of its own, which no agent is given. It puts other face-down cards under each deal's tops.
    """

    unit = "deals"

    def __init__(
        self,
        game: Solitaire,
        seed: int,
        analysis: bool,
        games: int | None = None,
        deals: str | range | None = None,
        redeal: int | None = None,
    ) -> None:
        if games is not None and deals is not None:
            raise InputError("give games or deals, not both")
        if deals is None:
            count = whole_number("games", _DEFAULT_GAMES if games is None else games, 1, MOST_GAMES)
            deals = range(1, count + 1)

        self.game = game
        self.analysis = flag("analysis", analysis)
        self.deals = deal_range(deals)
        self.games = len(self.deals)
        self.redeal = check_redeal(redeal, game.hidden)
        # A job that was stored without `redeal` matches a None.
        self.settings = {"deals": range_text(self.deals), "redeal": self.redeal}
        self.chunks = Chunks(self.deals, _DEALS_A_CHUNK)

    def starts(self, chunk: range, rotation: int) -> Starts:
        records = [Played(moves=[], deal=deal) for deal in chunk]
        states = deal_states(chunk)
        if self.redeal is not None:
            states = redealt(states, chunk, self.redeal)
        return Starts(states, records)

    def conclude(self, played: Played, end: State) -> None:
        played["won"] = bool(end[rules.LEFT] == 0)

    def judge(self, chunk: range, rounds: list[Round]) -> None:
        task = WinTask(self.game, self.starts(chunk, rotation=0).states)
        solver = Solver(self.game.wrap)
        for games, start, winnable in zip(rounds, task.starts, task.winnable, strict=True):
            for game in games:
                played = game.record
                mistake = None
                if winnable and not played["won"]:
                    mistake = losing_move(solver, start, played["moves"])
                played["winnable"] = bool(winnable)
                played["mistakes"] = [mistake] if mistake else []

    def scoreboard(self, contest: Contest, matches: list[Match]) -> SolitaireScoreboard:
        return SolitaireScoreboard(contest, self.analysis)

    @staticmethod
    def measure(game: Solitaire) -> str:
        return "win_rate" if game.wrap else "mean_cards"  # without wrap no deal can be won

    @staticmethod
    def columns(played: Played, agents: list[str]) -> dict[str, object]:
        return {
            "agent": agents[0],
            "deal": played["deal"],
            "won": played["won"],
            "cards": len(played["moves"]),
            "winnable": played.get("winnable"),
        }
