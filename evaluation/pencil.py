"""One pencil agent against others."""

from typing import Any

from ..agents.loading import BASELINES, load_for, name_of
from ..core.checks import whole_number
from ..core.progress import Progress, silent
from ..envs.variants import Pencil, describe
from .arena import Player, play_pencil
from .openings import opening_length, varied_openings
from .tallies import PencilTally

MOST_GAMES = 10_000_000
_CHUNK = 100


def evaluate_pencil(
    agent: Any,
    against: Any = None,
    *,
    games: int = 1000,
    seed: int = 0,
    rows: int = 6,
    opening: int | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Play `games` against one opponent, or each of a list, or each baseline."""
    variant = Pencil(rows)
    games, seed = whole_number("games", games, 1, MOST_GAMES), whole_number("seed", seed, 0)
    specs = list(BASELINES) if against is None else against if isinstance(against, list | tuple) else [against]
    if not specs:
        raise ValueError("against must name at least one opponent")
    player = Player(load_for(variant, agent, seed))
    opponents = [Player(load_for(variant, spec, seed + 1)) for spec in specs]
    pairs = (games + 1) // 2
    openings = varied_openings(variant, pairs, opening_length(variant, opening), seed)
    results: list[dict[str, Any]] = []
    for spec, opponent in zip(specs, opponents, strict=True):
        tally = PencilTally(variant)
        player.reseed(seed)  # so that a row is the same whichever opponents come before it
        opponent.reseed(seed + 1)
        for start in range(0, pairs, _CHUNK):
            progress(len(results) * games + 2 * start, len(specs) * games, f"against {name_of(spec)}")
            chunk = [openings[pair % len(openings)] for pair in range(start, min(start + _CHUNK, pairs))]
            as_first = play_pencil(variant, (player, opponent), chunk)
            as_second = play_pencil(variant, (opponent, player), chunk[: games // 2 - start])
            for index, game in enumerate(as_first):
                tally.add_pair([game, *as_second[index : index + 1]])
        results.append({"opponent": name_of(spec), **tally.summary()})
    totals = {key: sum(row[key] for row in results) for key in ("games", "wins", "draws", "losses", "illegal_moves")}
    totals["unproved_moves"] = sum(getattr(each.agent, "unproved_moves", 0) for each in (player, *opponents))
    return {**describe(variant), "agent": name_of(agent), "seed": seed, **totals, "opponents": results}
