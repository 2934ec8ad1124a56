"""How solitaire games are started and judged."""

from ...core.arrays import State, States
from ...core.checks import InputError, flag, whole_number
from ...core.chunks import Chunks
from ...envs.solitaire import rules
from ...envs.solitaire.board import Board
from ...envs.solitaire.deals import check_redeal, deal_states, redealt, redealt_board
from ...envs.solitaire.game import Solitaire
from ...envs.solitaire.ranges import deal_range, range_text
from ...solvers.solitaire.solver import Solver
from ..contest import Contest
from ..referee import MOST_GAMES, Match, Referee, Round, Starts
from ..results import Played
from ..task import WinTask
from .chances import HiddenJudge, check_reach, reach_setting
from .mistakes import losing_move
from .scoreboard import SolitaireScoreboard

_DEFAULT_GAMES = 1000
_DEALS_A_CHUNK = 250


class SolitaireReferee(Referee):
    """Every agent plays the same numbered deals: `deals`, or else deals 1 to `games`.

    It takes a seed as every referee does, but numbered deals have no use for one. `redeal` is a
    seed of its own, which no agent is given. It puts other face-down cards under each deal's tops.
    `reach` is the number of cards left from which the hidden game's moves are judged.
    """

    unit = "deals"
    cards = rules.CARDS  # in each start

    def __init__(
        self,
        game: Solitaire,
        seed: int,
        analysis: bool,
        games: int | None = None,
        deals: str | range | None = None,
        redeal: int | None = None,
        reach: int | None = None,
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
        self.reach = check_reach(reach, game.hidden)
        self.settings = {
            "deals": range_text(self.deals),
            "redeal": self.redeal,  # a job that was stored without it matches a None
            "reach": reach_setting(self.reach),
        }
        self.chunks = Chunks(self.deals, _DEALS_A_CHUNK)

    def first_states(self, numbers: range) -> States:
        """The starts that have these numbers."""
        states = deal_states(numbers)
        return states if self.redeal is None else redealt(states, numbers, self.redeal)

    def starts(self, chunk: range, rotation: int) -> Starts:
        records = [Played(moves=[], deal=deal) for deal in chunk]
        if self.redeal is not None:
            for record in records:
                record["redealt"] = True
        return Starts(self.first_states(chunk), records)

    def conclude(self, played: Played, end: State) -> None:
        played["won"] = bool(end[rules.LEFT] == 0)

    def judge(self, chunk: range, rounds: list[Round]) -> None:
        task = WinTask(self.game, self.starts(chunk, rotation=0).states)
        solver = Solver(self.game.wrap)
        hidden_judge = HiddenJudge(self.game.wrap, self.reach)
        for games, start, winnable in zip(rounds, task.starts, task.winnable, strict=True):
            for game in games:
                played = game.record
                mistake = None
                if winnable and not played["won"]:
                    mistake = losing_move(solver, start, played["moves"])
                played["winnable"] = bool(winnable)
                if self.game.hidden:
                    hidden_judge.judge(start, played, mistake)
                else:
                    played["mistakes"] = [mistake] if mistake else []

    def is_out_of_date(self, played: Played) -> bool:
        # Releases up to 0.2.0 found the hidden game's mistakes by hindsight, and had no regret.
        return self.game.hidden and "regret" not in played

    def saved_start(self, played: Played) -> int | Board:
        if self.redeal is None:
            return played["deal"]
        return redealt_board(played["deal"], self.redeal)

    def scoreboard(self, contest: Contest, matches: list[Match]) -> SolitaireScoreboard:
        is_redealt = self.redeal is not None
        return SolitaireScoreboard(contest, self.analysis, self.reach, is_redealt, self.cards)

    @staticmethod
    def measure(game: Solitaire) -> str:
        return "win_rate" if game.wrap else "mean_cards"  # without wrap no deal can be won

    @staticmethod
    def columns(played: Played, agents: list[str]) -> dict[str, object]:
        columns: dict[str, object] = {
            "agent": agents[0],
            "deal": played["deal"],
            "won": played["won"],
            "cards": len(played["moves"]),
            "winnable": played.get("winnable"),
        }
        if "redealt" in played:
            columns["redealt"] = played["redealt"]
        if "regret" in played:
            columns["regret"] = played["regret"]
        return columns
