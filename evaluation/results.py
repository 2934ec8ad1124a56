"""A tournament's files. Games are written as they come, so memory does not grow with their number."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ..core.files import replacing, stamp
from .arena import Game

VERSION = 1


def write_results(folder: Path, games: Iterator[Game], summarise: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """`summarise` may be called only once `games` is used up."""
    with replacing(folder / "results.json") as scratch, scratch.open("w") as file:
        file.write(json.dumps(stamp("tournament", VERSION))[:-1] + ', "games": [')
        for game in games:
            file.write(("\n" if game["number"] == 1 else ",\n") + json.dumps(game))
        summary = summarise()
        file.write("\n],\n" + json.dumps(summary)[1:] + "\n")
    return summary | {"results": str(folder / "results.json")}
