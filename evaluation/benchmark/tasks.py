"""The protocol's tasks, and how a contest attempts them. Their starts and scores never change."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, NotRequired

import numpy as np

from ...core.arrays import Floats, States
from ...core.checks import InputError, whole_number
from ...core.chunks import Chunks
from ...core.progress import Progress
from ...entrants.entrant import NO_ACTION
from ...entrants.replies import FaultKind
from ...envs.game import Game
from ...envs.pencil.rules import PLY
from ...envs.solitaire.deals import check_redeal, deal_states, redealt
from ...envs.solitaire.game import Solitaire
from ...envs.solitaire.rules import NO_MOVE
from ..contest import ChunkResult, Contest, Work, retired_among, usage_of
from ..lineup import Lineup
from ..matches import play_matches
from ..pencil import suite
from ..referee import Match, Round, Starts
from ..replay import StoredGame
from ..results import Played
from ..runner import choose_moves
from ..solitaire.referee import SolitaireReferee
from ..solitaire.short_starts import numbered_starts
from ..task import BestMoveTask, RegretTask, Task, WinTask

VERSION = 1
SEED = 0  # of the agents' random choices, which the protocol fixes
OPENINGS = Path(__file__).with_name("openings.json")  # cases with 4 and 5 numbers placed

_POSITIONS_A_CHUNK = 200
_SOLITAIRE_STARTS = range(1, 4001)  # their numbers, which for whole deals are the deals'

_ENDGAMES = Solitaire(hidden=True, cards=24, uniform=True)
_ENDGAME_STARTS = 1500

# This is coprime with the number of pencil starts, so its steps reach each of them once. It is near
# that number over the golden ratio, so they are evenly spread however few are taken.
_SAMPLE_STRIDE = 2227
_SMALLEST_SAMPLE = 2  # one start has no spread, and deal 1 cannot be won


class Answers(NamedTuple):
    """What one agent did from each of a task's starts."""

    actions: list[list[int]]  # each start's, of which the last is NO_ACTION for a forfeit
    faults: dict[int, FaultKind]  # by start. Pencil chunks of releases up to 0.2.0 have none

    @property
    def forfeits(self) -> int:
        return sum(actions[-1] == NO_ACTION for actions in self.actions)

    def forfeits_by(self, kind: FaultKind) -> int:
        return list(self.faults.values()).count(kind)


class Outcomes(NamedTuple):
    """How a contest's agents did."""

    successes: Floats  # [agents, starts that count]
    answers: list[Answers]  # [agents]


class BenchTask(NamedTuple):
    """A task of the protocol. Its starts are made only when they are needed."""

    game: Game
    score: str  # what a score is, for people
    measure: str  # and the same in the few words of a chart's axis
    make: Callable[[int | None], Task]  # given any seed to redeal by
    # How many starts a report explains for each method. The slower the solver, the fewer.
    sample: int
    are_deals: bool = False  # whether the starts are numbered deals
    binary: bool = True  # whether each start is passed or failed

    def attempt(self, task: Task, contest: Contest, progress: Progress) -> Outcomes:
        """Let each agent play every start of `task`, which `make` gave, and score them."""
        if isinstance(task, BestMoveTask):
            answers = _ask_pencil(task.starts, contest, progress)
            outcomes = [np.ravel(own.actions) for own in answers]
        elif isinstance(task, RegretTask):
            by_agent = _records(contest, _RegretReferee(task), progress)
            answers = [_as_answers(records) for records in by_agent]
            outcomes = [_chances_and_regrets(records) for records in by_agent]
        else:
            by_agent = _records(contest, _TaskReferee(task, self.are_deals), progress)
            answers = [_as_answers(records) for records in by_agent]
            outcomes = [np.array([played["won"] for played in records]) for records in by_agent]
        successes = np.array([task.successes(own) for own in outcomes], float)
        return Outcomes(successes, answers)

    def play(self, task: Task, contest: Contest, progress: Progress) -> list[Answers]:
        """The same games as in `attempt`, without the solving that scores them."""
        if isinstance(task, BestMoveTask):
            return _ask_pencil(task.starts, contest, progress)
        by_agent = _records(contest, _TaskReferee(task, self.are_deals), progress)
        return [_as_answers(records) for records in by_agent]

    @property
    def has_face_down_cards(self) -> bool:
        return isinstance(self.game, Solitaire) and self.game.hidden


# The pencil game.


class MovesChunk(ChunkResult):
    moves: list[list[int]]  # [positions, agents]
    faults: NotRequired[list[tuple[int, int, FaultKind]]]  # each one's agent, position and kind


@cache
def pencil_task() -> BestMoveTask:
    """The openings, and then the whole suite."""
    return suite.as_task([*suite.read_cases(OPENINGS), *suite.cases()])


def _ask_pencil(starts: States, contest: Contest, progress: Progress) -> list[Answers]:
    positions = len(starts)
    work = Work(
        name="positions",
        chunks=Chunks(range(positions), _POSITIONS_A_CHUNK),
        do=partial(_ask_positions, starts),
        stored_games=partial(_stored_moves, starts),
    )
    answers = [Answers(actions=[], faults={}) for _ in contest.names]
    for result in contest.run(work):
        for moves in result["moves"]:
            for own, move in zip(answers, moves, strict=True):
                own.actions.append([move])
        for agent, position, kind in result.get("faults", []):
            answers[agent].faults[position] = kind
        progress(len(answers[0].actions), positions, "positions")
    return answers


def _ask_positions(starts: States, lineup: Lineup, chunk: range) -> MovesChunk:
    states = starts[chunk.start : chunk.stop]
    entrants = lineup.entrants(chunk.start)
    moves = []
    faults = []
    for agent, entrant in enumerate(entrants):
        with lineup.seeded([entrant], chunk.start):
            choices = choose_moves(lineup.game, entrant, states)
        moves.append(choices.actions)
        faults += [(agent, chunk[index], fault.kind) for index, fault in choices.faults.items()]
    return {
        "moves": np.transpose(moves).tolist(),
        "faults": faults,
        "usage": usage_of(entrants),
        "retired": retired_among(dict(enumerate(entrants))),
    }


def _stored_moves(starts: States, chunk: range, result: MovesChunk) -> list[list[StoredGame]]:
    """For each position, each agent's move in it."""
    states = starts[chunk.start : chunk.stop]
    by_position = []
    for start, moves in zip(states, result["moves"], strict=True):
        answers = []
        for agent, move in enumerate(moves):
            answers.append(StoredGame((agent,), (agent, agent), start, [move]))
        by_position.append(answers)
    return by_position


# The solitaire.


def solitaire_task(game: Solitaire, cards: int | None, redeal: int | None = None) -> WinTask:
    """Deals 1 to 4,000 or, with `cards`, as many fixed starts that far from the end."""
    if cards is None:
        starts = deal_states(_SOLITAIRE_STARTS)
    else:
        starts = numbered_starts(Solitaire(cards=cards), _SOLITAIRE_STARTS)
    return WinTask(game, _maybe_redealt(starts, redeal))


def endgame_task(redeal: int | None = None) -> RegretTask:
    """Fixed starts of the hidden game, with 24 cards left and uniform face-down cards."""
    starts = numbered_starts(_ENDGAMES, range(1, _ENDGAME_STARTS + 1))
    return RegretTask(_ENDGAMES.standard, _maybe_redealt(starts, redeal))


def _numbers(starts: States) -> range:
    return range(1, len(starts) + 1)


def _maybe_redealt(starts: States, seed: int | None) -> States:
    return starts if seed is None else redealt(starts, _numbers(starts), seed)


class _TaskReferee(SolitaireReferee):
    """Starts a task's games, and judges none."""

    def __init__(self, task: Task, are_deals: bool) -> None:
        assert isinstance(task.game, Solitaire)
        super().__init__(task.game, seed=0, analysis=False, deals=_numbers(task.starts))
        self._states = task.starts
        self._are_deals = are_deals
        self.unit = "deals" if are_deals else "starts"

    def starts(self, chunk: range, rotation: int) -> Starts:
        first = self.deals.index(chunk.start)
        states = self._states[first : first + len(chunk)]
        if self._are_deals:
            return Starts(states, [Played(moves=[], deal=deal) for deal in chunk])
        return Starts(states, [Played(moves=[]) for _ in chunk])


class _RegretReferee(_TaskReferee):
    """Also finds each game's regret. So the workers do the solving, and the chunks keep it."""

    def __init__(self, task: RegretTask) -> None:
        super().__init__(task, are_deals=False)
        self.analysis = True

    def judge(self, chunk: range, rounds: list[Round]) -> None:
        task = RegretTask(self.game, self.starts(chunk, rotation=0).states)
        outcomes = task.judge([[game.record["moves"] for game in games] for games in rounds])
        for start, games in enumerate(rounds):
            for agent, game in enumerate(games):
                optimum, regret = outcomes[agent, start].tolist()
                game.record["chance_in_reach"] = optimum
                game.record["regret"] = regret


def _records(contest: Contest, referee: _TaskReferee, progress: Progress) -> list[list[Played]]:
    """Let each agent play every start, and give the records, by agent and then by start."""
    matches: list[Match] = [(agent,) for agent in range(len(contest.names))]
    by_agent: list[list[Played]] = [[] for _ in matches]
    for games in play_matches(contest, referee, matches, progress):
        for records, game in zip(by_agent, games, strict=True):
            records.append(game.record)
    return by_agent


def _as_answers(records: list[Played]) -> Answers:
    answers = Answers(actions=[], faults={})
    for start, played in enumerate(records):
        if "fault" in played:
            answers.actions.append([*played["moves"], NO_ACTION])
            answers.faults[start] = played["fault"]["kind"]
        else:  # a deal with no first move is offered a pass, which its record leaves out
            answers.actions.append(played["moves"] or [NO_MOVE])
    return answers


def _chances_and_regrets(records: list[Played]) -> Floats:
    return np.array([(played["chance_in_reach"], played["regret"]) for played in records])


def _open_solitaire(cards: int | None, sample: int) -> BenchTask:
    return BenchTask(
        Solitaire(),
        score="the share of winnable starts that are won; perfect play scores 1",
        measure="share of winnable starts won",
        make=partial(solitaire_task, Solitaire(), cards),
        sample=sample,
        are_deals=cards is None,
    )


TASKS = {
    "pencil": BenchTask(
        suite.VARIANT,
        score="the share of moves that keep the best result; perfect play scores 1",
        measure="share of best moves",
        make=lambda redeal: pencil_task(),
        sample=3600,  # all of them, since their labels are stored
    ),
    "solitaire-18": _open_solitaire(cards=18, sample=200),
    "solitaire-33": _open_solitaire(cards=33, sample=200),
    "solitaire": _open_solitaire(cards=None, sample=100),
    "solitaire-hidden": BenchTask(
        Solitaire(hidden=True),
        score="the win rate, whose ceiling is unknown",
        measure="win rate",
        make=partial(solitaire_task, Solitaire(hidden=True), None),
        sample=50,
        are_deals=True,
    ),
    "solitaire-hidden-24": BenchTask(
        _ENDGAMES.standard,
        score="the share of the optimal chance of winning that is kept; perfect play scores 1",
        measure="share of the optimal chance kept",
        make=endgame_task,
        sample=100,
        binary=False,
    ),
}


def sample_of(task: Task, positions: object) -> Task:
    """A fixed, fair sample of a task's starts, which holds every smaller one. None is all."""
    if positions is None:
        return task
    size = len(task.starts)
    count = whole_number("positions", positions, _SMALLEST_SAMPLE, size)
    if not isinstance(task, BestMoveTask):
        return replace(task, starts=task.starts[:count])  # each was dealt apart from the others

    by_stage = np.argsort(task.starts[:, PLY], kind="stable")
    rows = np.sort(by_stage[np.arange(count) * _SAMPLE_STRIDE % size])
    return replace(task, starts=task.starts[rows], action_values=task.action_values[rows])


def checked_redeal(task: str, redeal: object) -> int | None:
    """Check the option `redeal`, for the task of this name."""
    if redeal is not None and not TASKS[task].has_face_down_cards:
        hidden_tasks = [name for name, each in TASKS.items() if each.has_face_down_cards]
        raise InputError(
            f"redeal deals other face-down cards, and the task {task} has none: "
            f"it is for {' and '.join(hidden_tasks)}"
        )
    return check_redeal(redeal, hidden=True)
