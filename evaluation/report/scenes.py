"""Words that reports and replays share."""

from ...envs.game import Game
from ..results import Mistake


def verdict(game: Game, mistake: Mistake) -> str:
    before, after, better = (
        mistake["before"],
        mistake["after"],
        game.describe_place(mistake["better"]),
    )
    return f"This turns a {before} into a {after}; {better} keeps the {before}."
