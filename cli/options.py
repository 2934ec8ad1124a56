"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

# What is played, and by whom.
GameName = Annotated[str, Argument(help="pencil or solitaire.")]
AgentSpec = Annotated[
    str,
    Argument(
        help="A name such as heuristic or mcts:simulations=400, a run folder, a checkpoint, "
        "or file.py:name, perhaps with :option=value. NAME=SPEC labels it."
    ),
]
Deals = Annotated[str, Option(help="PySolFC deals, such as 1-100, or the number of a single deal.")]

# The rules, for commands that are for one game.
Rows = Annotated[int, Option(help="Rows in the triangle: 2, 5, 6, 9 or 10.")]
Hidden = Annotated[bool, Option("--hidden", help="Only each fan's top card is visible.")]
Wrap = Annotated[bool, Option(help="Whether king and ace are adjacent.")]

# The rules, for commands that take either game. None means "not given".
MaybeRows = Annotated[
    int | None,
    Option(help="Pencil: rows in the triangle (2, 5, 6, 9 or 10; default 6)."),
]
MaybeHidden = Annotated[
    bool | None,
    Option("--hidden", help="Solitaire: only each fan's top card is visible."),
]
MaybeWrap = Annotated[
    bool | None,
    Option("--wrap/--no-wrap", help="Solitaire: whether king and ace are adjacent."),
]

# How agents are measured.
Analysis = Annotated[
    bool,
    Option(help="Whether the solver measures the distance from perfect play."),
]
Opening = Annotated[
    int | None,
    Option(help="Pencil: random moves before the agents take over. Default: 4."),
]
Positions = Annotated[
    int | None,
    Option(help="Pencil: how many of the suite's positions to ask. Default: all 3,200."),
]
JudgeFrom = Annotated[
    int | None,
    Option(
        help="Pencil: judge blunders from this many numbers placed, 0 for all. "
        "Default: 8 on 6 rows."
    ),
]
Reach = Annotated[
    int | None,
    Option(
        help="Hidden solitaire: solve the exact odds from this many cards left, up to 30. "
        "Default: 24. Every three more take about ten times as long."
    ),
]
Redeal = Annotated[
    int | None,
    Option(
        metavar="SEED",
        help="Hidden solitaire: deal other face-down cards under the same top cards, so that "
        "they cannot be known by heart. Choose a long, secret number.",
    ),
]

# How agents are loaded and timed.
MoveTime = Annotated[
    float | None,
    Option(help="Seconds for each move. An agent that takes longer forfeits that game."),
]
KeepGoing = Annotated[
    bool,
    Option("--keep-going", help="An agent that cannot be loaded forfeits its games."),
]
OwnFolder = Annotated[
    bool,
    Option("--own-folder", help="An agent named by file works in that file's folder."),
]
Trust = Annotated[
    list[str] | None,
    Option(
        help="The name of an agent that cannot repeat its moves. Its games in --out are reused "
        "without being checked. Repeat it for each such agent."
    ),
]
Network = Annotated[
    list[str] | None,
    Option(
        help="For checkpoints of your own network: its class, as file.py:Class. "
        "Repeat it for each class."
    ),
]

# How a job runs, and where its results go.
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
Workers = Annotated[int, Option(help="Processes to share the work.")]
Ray = Annotated[str | None, Option(help="The address of a Ray cluster to do the work on.")]
ResultsFolder = Annotated[
    Path | None,
    Option(help="The folder for results. Give it again to resume. Default: a new one under runs/."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]


def given(**options: object) -> dict[str, Any]:
    """The options that the user gave, which are those that are not None, to pass on as keywords."""
    return {name: value for name, value in options.items() if value is not None}
