"""Play the published tournaments, and rewrite their tables in docs/results.md.

    python benchmarks/ladder.py --workers 2

The games are kept in runs/ladder, so it resumes. `--only pencil` plays one table. With
`--guest FILE.py:CALLABLE`, an outside pencil bot plays too.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from results_page import milliseconds, rewrite, table

from blackhole_rl.agents import load
from blackhole_rl.agents.loading import BASELINES
from blackhole_rl.cli.output import percent, share, working
from blackhole_rl.envs import Position
from blackhole_rl.evaluation import evaluate_pencil, tournament


def pencil(folder, **run):
    agents = [*BASELINES, "ppo", "net", "search:weights=selfplay", "search", "perfect"]
    result = tournament("pencil", agents, games=100, opening=6, out=folder / "pencil", **run)
    names = [row["agent"] for row in result["standings"]]
    scores = {
        (cell["agent"], cell["opponent"]): f"{cell['score']:.0%}" for cell in result["cross_table"]
    }
    standings = [
        (
            f"`{row['agent']}`",
            "{:.0f} ({:.0f} to {:.0f})".format(row["rating"], *row["rating_interval"]),
            share(row["accuracy"]),
            " / ".join(f"{stage['rate']:.1%}" for stage in row["accuracy"]["stages"].values()),
            share(row["conversion"], interval=False),
            milliseconds(row),
        )
        for row in result["standings"]
    ]
    cross = [
        (f"{place} `{name}`", *(scores.get((name, other), "") for other in names))
        for place, name in enumerate(names, 1)
    ]
    headings = (
        "Agent",
        "Rating",
        "Accuracy",
        "Early / middle / late",
        "Won starts converted",
        "ms a move",
    )
    return (
        table(headings, standings)
        + "\n\n"
        + table(["Score against", *range(1, len(names) + 1)], cross)
    )


def lone_moves(progress, **_):
    """The tournament's times are for batches, which cost less a move."""
    agent, rng, seconds = load("pencil", "search"), np.random.default_rng(0), []
    agent.act(*Position().observe())  # loads the kernels
    for placed in (stages := [*range(20)] * 10):
        seen, started = Position(rng.permutation(21)[:placed]).observe(), time.perf_counter()
        agent.act(*seen)
        seconds.append(time.perf_counter() - started)
        progress(len(seconds), len(stages), "moves")
    return (
        f"Asked for one move at a time, in {len(seconds)} random positions of all stages, `search` takes "
        f"{np.mean(seconds):.2f} s on average, and at most {max(seconds):.2f} s."
    )


def solitaire(folder, hidden=False, **run):
    unlearned = (
        ["walk_count"] if hidden else ["walk_count", "walk_count_beam", "constant", "constant_beam"]
    )
    agents = [*BASELINES, "net", "search", *(() if hidden else ("ppo", "perfect"))]
    agents += [f"{name}={Path(__file__).with_name('no_learning.py')}:{name}" for name in unlearned]
    out = folder / ("hidden" if hidden else "solitaire")
    result = tournament("solitaire", agents, deals="1-10000", hidden=hidden, out=out, **run)
    rows = [
        (
            f"`{row['agent']}`",
            percent(row["win_rate"], row["win_rate_interval"]),
            share(row["of_winnable"], interval=False),
            f"{row['mean_cards']:.1f}",
            milliseconds(row),
        )
        for row in result["standings"]
    ]
    (gain,) = [
        cell
        for cell in result["cross_table"]
        if (cell["agent"], cell["opponent"]) == ("search", "net")
    ]
    points = (
        100 * value
        for value in (gain["win_rate_difference"], *gain["win_rate_difference_interval"])
    )
    note = "Deal for deal, `search` wins {:.1f} points more than `net` ({:.1f} to {:.1f}).".format(
        *points
    )
    return (
        table(("Agent", "Win rate", "Of winnable deals", "Mean cards", "ms a move"), rows)
        + "\n\n"
        + note
    )


def guest(spec, **run):
    result = evaluate_pencil(
        spec, ["heuristic", "net", "search", "perfect"], games=60, opening=6, positions=400, **run
    )
    rows = [
        (
            f"`{row['opponent']}`",
            "{wins}-{draws}-{losses}".format(**row),
            percent(row["score"], row["score_interval"]),
        )
        for row in result["opponents"]
    ]
    note = f"Its accuracy on 400 suite positions is {share(result['accuracy'])}, at {milliseconds(result)} ms a move."
    return table(("Against", "Its wins, draws and losses", "Its score"), rows) + "\n\n" + note


def main():
    parts = {
        "pencil": lambda **run: pencil(options.out, **run),
        "lone-moves": lone_moves,
        "solitaire": lambda **run: solitaire(options.out, **run),
        "hidden": lambda **run: solitaire(options.out, hidden=True, **run),
        "guest": lambda **run: guest(options.guest, **run),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("runs/ladder"))
    parser.add_argument("--guest")
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    for name, make in parts.items():
        if options.only in (None, name) and (name != "guest" or options.guest):
            with working(name) as progress:
                rewrite(name, make(workers=options.workers, progress=progress))


if __name__ == "__main__":
    main()
