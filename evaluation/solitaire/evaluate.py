"""One solitaire agent, beside others on the same deals."""

from typing import Any

from ...core.jobs import Workers
from ...core.progress import Progress, reporting, silent
from ...entrants.entries import entries, one_entry
from ...envs.solitaire.game import Solitaire
from ...envs.solitaire.ranges import deal_range
from ..contest import Contest
from ..referee import Match
from ..report.notebook import displayed
from ..results import Played
from .referee import SolitaireReferee
from .results import LostDeal, SolitaireEvaluation


def evaluate_solitaire(
    agent: Any,
    deals: str | range = "1-1000",
    *,
    beside: Any = None,
    seed: int = 0,
    hidden: bool = False,
    wrap: bool = True,
    analysis: bool = True,
    move_time: float | None = None,
    keep_going: bool = False,
    network: Any = None,
    workers: int = 1,
    ray: str | None = None,
    progress: Progress | bool = silent,
) -> SolitaireEvaluation:
    """Play each of a range of numbered deals once. A deal with no first move counts as a loss.

    Args:
        agent: anything that `load` takes, which "NAME=SPEC" or {NAME: SPEC} labels.
        deals: such as "1-1000", with both ends included, or a `range`.
        beside: one agent, a list, or a dict by name, to play the same deals. The default is the baselines.
        seed: decides the agents' random choices.
        hidden, wrap: the rule options.
        analysis: whether the solver finds the ceiling, and the move that lost each deal that could have been won.
        move_time: seconds for each move. An agent that takes longer forfeits that game.
        keep_going: whether an agent that cannot be loaded forfeits its games, in place of stopping the job.
        network: for checkpoints of your own network, its class, or "file.py:Class".
        workers, ray: how many processes share the work, and the address of a Ray cluster to put them on.
        progress: True for a bar, or a function of the work done, the work in all, and a note.

    Returns:
        What `blackhole evaluate solitaire --json` prints: the agent's figures, the others' in `beside`, `lost_deals`.
    """
    game, first = Solitaire(hidden, wrap), one_entry(agent, network)
    entered = [first, *(entry for entry in entries(beside, network) if entry != first)]
    referee = SolitaireReferee(game, seed, deals=deal_range(deals))
    contest = Contest(game, entered, Workers(workers, ray), seed, analysis, move_time, keep_going)
    matches: list[Match] = [(each,) for each in range(len(entered))]
    scoreboard, lost = referee.scoreboard(contest, matches), []
    with reporting(progress) as report, contest:
        for games in contest.rounds(referee, matches, report):
            scoreboard.add(games)
            if (own := games[0][0]).get("winnable") and not own["won"]:
                lost.append(_lost_deal(own))
    rows = [scoreboard.standing(each) for each in range(len(entered))]
    result: SolitaireEvaluation = {
        **game.describe(),
        "deals": referee.settings["deals"],
        "seed": contest.seed,
        **rows[0],
        "beside": rows[1:],
        "lost_deals": lost if analysis else None,
    }
    return displayed(result, rows)


def _lost_deal(played: Played) -> LostDeal:
    if played["mistakes"]:
        return {"deal": played["deal"], **played["mistakes"][0]}
    return {"deal": played["deal"], "ply": len(played["moves"]), "move": None, "better": None}
