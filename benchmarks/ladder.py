"""Play the published tournaments, and rewrite their tables in docs/results.md.

    python benchmarks/ladder.py --workers 2

The games are kept in runs/ladder, so it resumes. `--only pencil` plays one table.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from results_page import milliseconds, rewrite, table

from blackhole_rl.agents import load
from blackhole_rl.agents.loading import BASELINES
from blackhole_rl.cli.output import percent, share, working
from blackhole_rl.core.progress import Progress
from blackhole_rl.envs import Position
from blackhole_rl.evaluation import tournament
from blackhole_rl.evaluation.pencil.results import PencilCell, PencilStanding
from blackhole_rl.evaluation.solitaire.results import SolitaireCell, SolitaireStanding

PARTS = ("pencil", "lone-moves", "solitaire", "hidden")  # as the page marks them

PENCIL_BOTS = (
    "ppo",
    "net",
    "net:weights=zero",
    "search:weights=zero",
    "search:weights=selfplay",
    "search",
    "perfect",
)
PENCIL_GAMES = 100  # in a pairing
OPENING = 6  # random moves

CIRCLES = 21
MOVES_IN_A_GAME = 20
LONE_MOVES_AT_EACH_STAGE = 10

DEALS = "1-10000"
NO_LEARNING = Path(__file__).with_name("no_learning.py")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("runs/ladder"))
    parser.add_argument("--only", choices=PARTS)
    options = parser.parse_args()

    parts = [options.only] if options.only else PARTS
    for part in parts:
        with working(part) as progress:
            rewrite(part, measure(part, options, progress))


def measure(part: str, options: argparse.Namespace, progress: Progress) -> str:
    """Play the games for one part of the page, and give its new text."""
    if part == "lone-moves":
        return lone_moves(progress)

    out = options.out / part
    if part == "pencil":
        return pencil(out, options.workers, progress)
    return solitaire(out, options.workers, progress, hidden=part == "hidden")


# The pencil game.


def pencil(out: Path, workers: int, progress: Progress) -> str:
    """The standings and cross table of a round robin."""
    result = tournament(
        "pencil",
        [*BASELINES, *PENCIL_BOTS],
        games=PENCIL_GAMES,
        opening=OPENING,
        out=out,
        workers=workers,
        progress=progress,
    )
    standings = result["standings"]
    names = [standing["agent"] for standing in standings]
    return pencil_standings(standings) + "\n\n" + cross_table(names, result["cross_table"])


def pencil_standings(standings: list[PencilStanding]) -> str:
    headings = [
        "Agent",
        "Rating",
        "Accuracy",
        "Early / middle / late",
        "Won starts converted",
        "ms a move",
    ]
    rows = []
    for standing in standings:
        low, high = standing["rating_interval"]
        stages = standing["accuracy"]["stages"].values()
        row = [
            f"`{standing['agent']}`",
            f"{standing['rating']:.0f} ({low:.0f} to {high:.0f})",
            share(standing["accuracy"]),
            " / ".join(f"{stage['rate']:.1%}" for stage in stages),
            share(standing["conversion"], interval=False),
            milliseconds(standing["seconds_per_move"]),
        ]
        rows.append(row)
    return table(headings, rows)


def cross_table(names: list[str], cells: list[PencilCell]) -> str:
    """Each agent's score against each other. The columns are numbered by place, to be narrow."""
    scores = {}
    for cell in cells:
        scores[cell["agent"], cell["opponent"]] = f"{cell['score']:.0%}"

    headings = ["Score against"]
    rows = []
    for place, name in enumerate(names, start=1):
        headings.append(str(place))
        against_each = [scores.get((name, opponent), "") for opponent in names]
        rows.append([f"{place} `{name}`", *against_each])
    return table(headings, rows)


def lone_moves(progress: Progress) -> str:
    """Time `search` one move at a time. A tournament's times are for batches, which cost less."""
    agent = load("pencil", "search")
    agent.act(*Position().observe())  # loads the kernels

    rng = np.random.default_rng(0)
    stages = list(range(MOVES_IN_A_GAME)) * LONE_MOVES_AT_EACH_STAGE
    seconds = []
    for placed in stages:
        moves = rng.permutation(CIRCLES)[:placed]
        observation, mask = Position(moves).observe()
        started = time.perf_counter()
        agent.act(observation, mask)
        seconds.append(time.perf_counter() - started)
        progress(len(seconds), len(stages), "moves")

    return (
        f"Asked for one move at a time, in {len(seconds)} random positions of all stages, "
        f"`search` takes {np.mean(seconds):.2f} s on average, and at most {max(seconds):.2f} s."
    )


# The solitaire.


def solitaire(out: Path, workers: int, progress: Progress, *, hidden: bool) -> str:
    """The standings on the same deals, and what the search adds to the network."""
    result = tournament(
        "solitaire",
        solitaire_agents(hidden),
        deals=DEALS,
        hidden=hidden,
        out=out,
        workers=workers,
        progress=progress,
    )
    standings = solitaire_standings(result["standings"])
    return standings + "\n\n" + gain_from_search(result["cross_table"])


def solitaire_agents(hidden: bool) -> list[str]:
    """The baselines, the bundled bots, and those bots with their networks taken out."""
    if hidden:
        bots = ["net", "search"]
        unlearned = ["walk_count"]
    else:
        bots = ["net", "search", "ppo", "perfect"]
        unlearned = ["walk_count", "walk_count_beam", "constant", "constant_beam"]
    unlearned_specs = [f"{name}={NO_LEARNING}:{name}" for name in unlearned]
    return [*BASELINES, *bots, *unlearned_specs]


def solitaire_standings(standings: list[SolitaireStanding]) -> str:
    headings = ["Agent", "Win rate", "Of winnable deals", "Mean cards", "ms a move"]
    rows = []
    for standing in standings:
        row = [
            f"`{standing['agent']}`",
            percent(standing["win_rate"], standing["win_rate_interval"]),
            share(standing["of_winnable"], interval=False),
            f"{standing['mean_cards']:.1f}",
            milliseconds(standing["seconds_per_move"]),
        ]
        rows.append(row)
    return table(headings, rows)


def gain_from_search(cells: list[SolitaireCell]) -> str:
    by_pairing = {(cell["agent"], cell["opponent"]): cell for cell in cells}
    cell = by_pairing["search", "net"]
    gain = cell["win_rate_difference"]
    low, high = cell["win_rate_difference_interval"]
    return (
        f"Deal for deal, `search` wins {100 * gain:.1f} points more than `net` "
        f"({100 * low:.1f} to {100 * high:.1f})."
    )


if __name__ == "__main__":
    main()
