"""One solitaire agent, beside others on the same deals."""

from typing import Any, cast

from ...core.progress import Progress, reporting, silent
from ...core.workers import Workers
from ...entrants.entries import entries, one_entry
from ...envs.solitaire.boardfile.reader import format_board
from ...envs.solitaire.game import Solitaire
from ...envs.solitaire.ranges import deal_range, range_text
from ..contest import Contest, Options
from ..matches import play_matches
from ..referee import Match
from ..report.notebook import displayed
from ..results import Loss, Mistake, Played
from .referee import SolitaireReferee
from .results import DealMistake, HiddenEvaluation, LostDeal, SolitaireEvaluation
from .short_starts import ShortStartReferee


def evaluate_solitaire(
    agent: Any,
    deals: str | range = "1-1000",
    *,
    beside: Any = None,
    seed: int = 0,
    hidden: bool = False,
    wrap: bool = True,
    cards: int | None = None,
    uniform: bool = False,
    redeal: int | None = None,
    analysis: bool = True,
    reach: int | None = None,
    move_time: float | None = None,
    own_folder: bool = False,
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
        beside: one agent, a list, or a dict by name, to play the same deals. The default is the
            baselines.
        seed: decides the agents' random choices.
        hidden, wrap: the rule options.
        cards: play fixed starts this many cards from the end, which `deals` then numbers. They
            are the benchmark's, and neither training nor validation draws them.
        uniform: with `hidden` and `cards`, shuffle each start's face-down cards.
        redeal: in the hidden game, a seed that puts other face-down cards under each deal's top
            cards, so that they cannot be known by heart. No agent is given it.
        analysis: whether the solver finds the ceiling, and the move that lost each deal that
            could have been won. In the hidden game those are hindsight, and it also judges moves
            by their exact odds.
        reach: in the hidden game, the cards left from which it does so: 24, or up to 30.
        move_time: seconds for each move. An agent that takes longer forfeits that game.
        own_folder: whether an agent that is named by file works in that file's folder.
        keep_going: whether an agent that cannot be loaded forfeits its games, in place of stopping
            the job.
        network: for checkpoints of your own network, its class, or "file.py:Class".
        workers: how many processes share the work.
        ray: the address of a Ray cluster to put them on.
        progress: True for a bar, or a function of the work done, the work in all, and a note.

    Returns:
        What `blackhole evaluate solitaire --json` prints: the agent's figures, the others' in
        `beside`, and the `lost_deals`. The hidden game adds its `regret` and its `mistakes`. With
        `cards`, a game is named by its `start`, `board` and `moves`, and not by a `deal`.
    """
    game = Solitaire(hidden, wrap, cards, uniform=uniform)
    subject = one_entry(agent, network)
    others = [entry for entry in entries(beside, network) if entry != subject]
    numbers = deal_range(deals)
    if game.cards is None:
        referee = SolitaireReferee(game, seed, analysis, deals=numbers, redeal=redeal, reach=reach)
    else:
        referee = ShortStartReferee(game, analysis, numbers, redeal, reach)
    options = Options(Workers(workers, ray), move_time, keep_going, own_folder)
    contest = Contest(game.standard, [subject, *others], seed, options)

    agents = range(len(contest.names))
    matches: list[Match] = [(each,) for each in agents]
    scoreboard = referee.scoreboard(contest, matches)
    lost_deals = []
    mistakes: list[DealMistake] = []
    with reporting(progress) as report, contest:
        for games in play_matches(contest, referee, matches, report):
            scoreboard.add(games)
            subjects_game = games[0].record
            if subjects_game.get("winnable") and not subjects_game["won"]:
                lost = {**_naming(referee, subjects_game), **_loss(subjects_game)}
                lost_deals.append(cast(LostDeal, lost))
            if game.hidden:
                for mistake in subjects_game.get("mistakes", []):
                    named = {**_naming(referee, subjects_game), **mistake}
                    mistakes.append(cast(DealMistake, named))

    hidden_fields: HiddenEvaluation = {}
    if game.hidden:
        hidden_fields["redeal"] = referee.redeal
        hidden_fields["mistakes"] = mistakes if referee.analysis else None

    standings = [scoreboard.standing(each) for each in agents]
    for standing in standings:
        fault = standing["first_fault"]
        if fault is not None and isinstance(referee, ShortStartReferee):
            number = fault.pop("deal")
            fault["start"] = number
            fault["board"] = format_board(referee.board(number))

    result: SolitaireEvaluation = {
        **game.describe(),
        "deals": range_text(referee.deals),
        "seed": contest.seed,
        **standings[0],
        "beside": standings[1:],
        "lost_deals": lost_deals if referee.analysis else None,
        **hidden_fields,
    }
    return displayed(result, standings)


def _naming(referee: SolitaireReferee, played: Played) -> dict[str, object]:
    """The fields by which a result names a game, so that it can be played again."""
    number = played["deal"]
    if isinstance(referee, ShortStartReferee):
        board = format_board(referee.board(number))
        return {"start": number, "board": board, "moves": played["moves"]}
    return {"deal": number}


def _loss(played: Played) -> Loss | Mistake:
    """Where a winnable deal was lost: at a move, or else at a forfeit."""
    if "lost_at" in played:  # in the hidden game, where that move need not be a mistake
        return played["lost_at"]
    if played["mistakes"]:
        return played["mistakes"][0]
    return Loss(ply=len(played["moves"]), move=None, better=None)
