"""Printing what the odds say of games of the hidden solitaire, and what is only hindsight."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .output import say, table

if TYPE_CHECKING:
    from ..evaluation.results import Origin
    from ..evaluation.solitaire.results import Regret, SolitaireEvaluation, SolitaireStanding

_MISTAKES_SHOWN = 3


def origin_text(origin: "Origin") -> str:
    """Such as "deal 7", or "start 7" for a short start."""
    return f"deal {origin['deal']}" if "deal" in origin else f"start {origin['start']}"


def show_regrets(standings: Sequence["SolitaireStanding"]) -> None:
    """Print a table of the chance that each agent gave up, if that was measured."""
    regrets = []
    for row in standings:
        if regret := row.get("regret"):
            regrets.append((row["agent"], regret))
    if not regrets:
        return

    _, first = regrets[0]
    say(
        f"By the exact odds, from {first['reach']} cards left, with chances as means over all games"
    )
    headings = ["agent", "games there", "chance it had", "gave up (regret)", "mistakes"]
    table(headings, [[agent, *_regret_cells(regret)] for agent, regret in regrets])


def _regret_cells(regret: "Regret") -> list[str]:
    low, high = regret["interval"]
    return [
        str(regret["games_in_reach"]),
        f"{regret['mean_chance']:.2%}",
        f"{regret['mean']:.2%} ({100 * low:.2f}-{100 * high:.2f})",
        str(regret["mistakes"]),
    ]


def show_hidden_findings(result: "SolitaireEvaluation") -> None:
    """Print the agent's costliest mistakes, and what became of the winnable deals that it lost."""
    if result["mistakes"]:
        _show_costliest_mistakes(result)
    if result["lost_deals"]:
        _show_lost_deals(result)


def _show_costliest_mistakes(result: "SolitaireEvaluation") -> None:
    from ..envs.registry import described_game
    from ..evaluation.report.scenes import verdict
    from ..evaluation.solitaire.chances import chance_given_up

    game = described_game(result)
    costliest = sorted(result["mistakes"] or [], key=chance_given_up, reverse=True)
    say(f"The costliest mistakes of {result['agent']} (--json lists them all):")
    for mistake in costliest[:_MISTAKES_SHOWN]:
        where = f"{origin_text(mistake)}, move {mistake['ply'] + 1}"
        say(f"  {where}, {game.describe_place(mistake['move'])}: {verdict(game, mistake)}")


def _show_lost_deals(result: "SolitaireEvaluation") -> None:
    explanations = {
        "hindsight": "before the odds are solved, so it is not known whether by a mistake",
        "mistake": "by a mistake: another card had better odds",
        "bad luck": "by bad luck: no card had better odds",
        "forfeit": "by a forfeit",
    }
    verdicts = [lost["verdict"] for lost in result["lost_deals"] or []]
    say(f"In hindsight, {result['agent']} lost {len(verdicts):,} winnable deals:")
    for verdict, explanation in explanations.items():
        count = sum(each == verdict for each in verdicts)
        if count:
            say(f"  {count:,} {explanation}")
