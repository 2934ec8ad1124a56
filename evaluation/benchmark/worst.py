"""The worst moves of a benchmark's methods, in words and pictures."""

from dataclasses import dataclass

from ...envs.pencil.position import Position
from ...envs.solitaire.board import Board
from ...envs.solitaire.game import Solitaire
from ...solvers.pencil.solver import VALUE_NAMES
from ..report.scenes import MOST_PICTURES, mistake_picture, verdict
from ..results import Mistake
from ..task import Task
from .results import Bench, WorstMove
from .tables import ranked


@dataclass(frozen=True)
class WorstScene:
    method: str
    seed: int | None  # from 1, if the method has several
    start: int  # its number, from 1, as `evaluate` counts deals and short starts
    played: str  # the move, in words
    verdict: str
    picture: str  # the address of a picture of the board before the move


def worst_scenes(result: Bench, task: Task) -> list[WorstScene]:
    """A few moves: one of each method before a second of any, the strongest methods first."""
    worst_of = {analysis["method"]: analysis["worst"] for analysis in result.get("analysis", [])}
    in_turns = []
    for turn in range(MOST_PICTURES):
        for method in ranked(result):
            own = worst_of.get(method["name"], [])
            if turn < len(own):
                in_turns.append((method, own[turn]))

    scenes = []
    for method, worst in in_turns[:MOST_PICTURES]:
        position = _position(task, worst)
        scene = WorstScene(
            method=method["name"],
            seed=worst["seed"] + 1 if method["seeds"] > 1 else None,
            start=worst["start"] + 1,
            played=task.game.describe_move(position, worst["move"]),
            verdict=verdict(task.game, _as_mistake(task, worst)),
            picture=mistake_picture(task.game, position, worst["move"], worst["best_moves"]),
        )
        scenes.append(scene)
    return scenes


def _position(task: Task, worst: WorstMove) -> Position | Board:
    start = task.starts[worst["start"]]
    if isinstance(task.game, Solitaire):
        return task.game.positions(worst["moves"], Board.from_state(start))[-1]
    return Position.from_state(start)


def _as_mistake(task: Task, worst: WorstMove) -> Mistake:
    mistake = Mistake(
        ply=len(worst["moves"]),
        move=worst["move"],
        better=worst["best_moves"][0],
        before="win",
        after="loss",
    )
    if task.game.rules.get("hidden"):
        mistake["chance"] = worst["value"]
        mistake["best_chance"] = worst["best_value"]
    else:
        mistake["before"] = VALUE_NAMES[int(worst["best_value"])]
        mistake["after"] = VALUE_NAMES[int(worst["value"])]
    return mistake
