"""Moments from games, in words and pictures: the mistakes and faults that a report shows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...envs.common import draw
from ...envs.display import AnyPosition
from ...envs.game import Game
from ...envs.record import Moment, Record, link_fragment
from ...envs.solitaire.board import Board
from ...envs.solitaire.deals import redealt_board
from ...envs.solitaire.game import Solitaire
from ...solvers.solitaire.odds import say_chances
from ..results import DecisiveMistake, FirstFault, Mistake, Tournament, TournamentGame
from ..stats.forfeits import total_forfeits
from .templates import picture_address

MOST_PICTURES = 6  # of mistakes, and again of faults
_PLAY_PAGE = "http://127.0.0.1:8000/"  # where `blackhole serve` listens unless told otherwise


@dataclass(frozen=True)
class MistakeScene:
    """A move that lost a game for good, or in the hidden solitaire gave up much of its chance."""

    agent: str
    game: TournamentGame
    move_number: int  # from 1
    played: str  # the move, in words
    verdict: str
    picture: str  # the address of a picture of the board before the move
    link: str  # opens the game at this move, in the page for playing


@dataclass(frozen=True)
class FaultScene:
    """The first game that an agent forfeited."""

    agent: str
    forfeits: int
    fault: FirstFault
    picture: str | None


def verdict(game: Game, mistake: Mistake) -> str:
    """A sentence that says what a mistake gave up, and what was better."""
    before = mistake["before"]
    after = mistake["after"]
    better = game.describe_place(mistake["better"])
    if "chance" in mistake:
        its_odds, best_odds = say_chances(mistake["chance"], mistake["best_chance"])
        return f"This card won {its_odds}, and that of {better} {best_odds}."
    if is_hindsight(game, mistake):
        return f"In hindsight, with every card in view, this loses and {better} wins."
    return f"This turns a {before} into a {after}; {better} keeps the {before}."


def is_hindsight(game: Game, mistake: Mistake) -> bool:
    """Whether it rests on seeing face-down cards, as in tournaments of releases up to 0.2.0."""
    return game.rules.get("hidden", False) and "chance" not in mistake


def mistake_picture(game: Game, position: AnyPosition, move: int, better: Sequence[int]) -> str:
    """The address of a picture, with a red ring on the move made and green ones on the better."""
    marks: dict[str, object] = {"mistake": move, "highlight": better}
    if isinstance(game, Solitaire):
        position = game.as_seen(position)
        marks["wrap"] = game.wrap
    return picture_address(draw(game.name, position, "rgb_array", **marks))


def mistake_scenes(summary: Tournament) -> list[MistakeScene]:
    """A few mistakes: one for each agent before a second for any, the strongest agents first."""
    by_agent: dict[str, list[DecisiveMistake]] = {row["agent"]: [] for row in summary["standings"]}
    for mistake in _without_repeats(summary["mistakes"]):
        by_agent[mistake["agent"]].append(mistake)

    in_turns = []
    for turn in range(MOST_PICTURES):
        in_turns += [own[turn] for own in by_agent.values() if turn < len(own)]
    return [_mistake_scene(mistake) for mistake in in_turns[:MOST_PICTURES]]


def _without_repeats(mistakes: list[DecisiveMistake]) -> list[DecisiveMistake]:
    """Leave out a mistake that the same agent made before, in the same position."""
    seen = set()
    distinct = []
    for mistake in mistakes:
        game = mistake["game"]
        line = tuple(game["moves"][: mistake["ply"] + 1])
        key = (mistake["agent"], game.get("deal"), line)
        if key not in seen:
            seen.add(key)
            distinct.append(mistake)
    return distinct


def _mistake_scene(mistake: DecisiveMistake) -> MistakeScene:
    record = Record.from_json(mistake["game"])
    game = record.game
    position = record.positions()[mistake["ply"]]
    moment = Moment(mistake["ply"], mistake["better"], note=verdict(game, mistake))
    return MistakeScene(
        agent=mistake["agent"],
        game=mistake["game"],
        move_number=mistake["ply"] + 1,
        played=game.describe_move(position, mistake["move"]),
        verdict=moment.note,
        picture=mistake_picture(game, position, mistake["move"], [mistake["better"]]),
        link=_PLAY_PAGE + link_fragment(replace(record, moment=moment)),
    )


def fault_scenes(game: Game, summary: Tournament) -> list[FaultScene]:
    """The first fault of each agent that had one. Only the first few have pictures."""
    scenes: list[FaultScene] = []
    for row in summary["standings"]:
        fault = row["first_fault"]
        if fault is None:
            continue
        picture = None
        if len(scenes) < MOST_PICTURES:
            position = game.positions(fault["moves"], _start_of(fault, summary))[-1]
            picture = picture_address(game.picture(position))
        scenes.append(FaultScene(row["agent"], total_forfeits(row), fault, picture))
    return scenes


def _start_of(fault: FirstFault, summary: Tournament) -> int | Board | None:
    redeal = summary["settings"].get("redeal")
    if redeal is None:
        return fault.get("deal")
    return redealt_board(fault["deal"], redeal)
