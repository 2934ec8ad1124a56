"""Playing every match of a contest from each of a referee's starts."""

from collections.abc import Callable, Iterator
from functools import partial

from ..core.progress import Progress
from ..entrants.entrant import NO_ACTION, Entrant
from ..envs.game import Game
from .contest import ChunkResult, Contest, Work, retired_among, usage_of
from .lineup import Lineup
from .referee import Match, MatchGame, Referee, Round
from .replay import StoredGame
from .results import Played
from .runner import play_games

# Until an agent has thought for this long, its chunk is taken to be too quick to report within.
_SLOW_SECONDS = 1

# A round as a chunk's file holds it. Each match has a list of its games or, where the game has one
# seat, its only game with no list round it.
StoredRound = list[list[Played] | Played]


class GamesChunk(ChunkResult):
    rounds: list[StoredRound]


def play_matches(
    contest: Contest, referee: Referee, matches: list[Match], progress: Progress
) -> Iterator[Round]:
    """Yield the games from each start, in order, as their chunks are finished or read back."""
    meter = _Meter(progress, referee, len(matches))
    on_games_ended = meter.within_chunk if contest.options.workers.are_this_process else None
    work = Work(
        name="games",
        chunks=referee.chunks,
        do=partial(_play_chunk, referee, matches, on_games_ended),
        stored_games=partial(_stored_games, contest.game, referee, matches),
        version_1_check=partial(_could_be_chunk, referee, matches),
    )

    for index, result in enumerate(contest.run(work)):
        rounds = [_from_stored(stored, matches) for stored in result["rounds"]]
        first_game = rounds[0][0]
        if referee.analysis and referee.is_out_of_date(first_game.record):
            referee.judge(referee.chunks[index], rounds)
        for games in rounds:
            yield games
            meter.finish(len(games) // len(matches))


def _play_chunk(
    referee: Referee,
    matches: list[Match],
    on_games_ended: Callable[[int], None] | None,
    lineup: Lineup,
    chunk: range,
) -> GamesChunk:
    """Play every match from each of a chunk's starts and each seat. This may run in a worker."""
    game = lineup.game
    entrants = lineup.entrants(chunk.start)
    starts = [referee.starts(chunk, rotation) for rotation in range(len(game.seats))]
    rounds: list[Round] = [[] for _ in chunk]
    games_ended = 0

    def count_game(playing: list[Entrant]) -> None:
        nonlocal games_ended
        games_ended += 1
        if on_games_ended and any(map(_is_slow, playing)):
            on_games_ended(games_ended)

    for index, match in enumerate(matches):
        playing = [entrants[agent] for agent in match]
        with lineup.seeded(playing, chunk.start):
            for rotation, (states, blank_records) in enumerate(starts):
                seating = _rotated(match, rotation)
                seated = [entrants[agent] for agent in seating]
                records = [_copy(record) for record in blank_records]
                ends = play_games(game, seated, states, records, partial(count_game, playing))
                for start, record in enumerate(records):
                    referee.conclude(record, ends[start])
                    rounds[start].append(MatchGame(index, seating, record))

    if referee.analysis:
        referee.judge(chunk, rounds)
    return {
        "rounds": [_to_stored(games, len(matches), len(game.seats)) for games in rounds],
        "usage": usage_of(entrants),
        "retired": retired_among(dict(enumerate(entrants))),
    }


def _rotated(match: Match, rotation: int) -> tuple[int, ...]:
    """The agent in each seat, once the match's agents have moved up this many seats."""
    return match[rotation:] + match[:rotation]


def _copy(record: Played) -> Played:
    return {**record, "moves": list(record["moves"])}


def _is_slow(entrant: Entrant) -> bool:
    """Whether to report progress within its chunk. A stateful agent plays one game at a time."""
    return entrant.stateful or entrant.usage.seconds > _SLOW_SECONDS


class _Meter:
    """Reports how many of its games each match has played. The count never goes back."""

    def __init__(self, progress: Progress, referee: Referee, matches: int) -> None:
        self._progress = progress
        self._referee = referee
        self._matches = matches
        self._finished = 0  # in the rounds that have been handed on
        self._shown = 0

    def within_chunk(self, games_ended: int) -> None:
        """Take the number of games, of all matches, that have ended in the chunk at work."""
        self._show(max(self._shown, self._finished + games_ended // self._matches))

    def finish(self, games: int) -> None:
        """Count a round in which each match played this many games."""
        self._finished += games
        for count in range(self._shown + 1, self._finished + 1):
            self._show(count)

    def _show(self, count: int) -> None:
        self._shown = count
        self._progress(count, self._referee.games, self._referee.unit)


# The layout of a chunk's file.


def _to_stored(games: Round, matches: int, seats: int) -> StoredRound:
    if seats == 1:
        return [game.record for game in games]
    by_match: list[list[Played]] = [[] for _ in range(matches)]
    for game in games:
        by_match[game.match].append(game.record)
    return list(by_match)


def _from_stored(stored: StoredRound, matches: list[Match]) -> Round:
    games = []
    for index, (match, records) in enumerate(zip(matches, stored, strict=True)):
        if isinstance(records, list):
            for rotation, record in enumerate(records):
                games.append(MatchGame(index, _rotated(match, rotation), record))
        else:
            games.append(MatchGame(index, match, records))
    return games


def _stored_games(
    rules: Game, referee: Referee, matches: list[Match], chunk: range, result: GamesChunk
) -> list[list[StoredGame]]:
    """For each start, what the agents were asked in each game from it, and what they answered."""
    states, blank_records = referee.starts(chunk, rotation=0)
    by_start = []
    for start, blank, stored in zip(states, blank_records, result["rounds"], strict=True):
        games = []
        for match, seating, record in _from_stored(stored, matches):
            moves = record["moves"][len(blank["moves"]) :]
            if "fault" in record:
                moves.append(NO_ACTION)
            elif not moves:  # a deal with no first move is offered a pass, which is not recorded
                moves.append(int(rules.legal(start[None]).argmax()))
            games.append(StoredGame(matches[match], seating, start, moves))
        by_start.append(games)
    return by_start


def _could_be_chunk(
    referee: Referee, matches: list[Match], chunk: range, result: GamesChunk
) -> bool:
    """Whether a stored result holds games of these matches, from this chunk's starts."""
    if not isinstance(result["usage"], list):
        return False
    blank_records = referee.starts(chunk, rotation=0).records
    for stored, blank in zip(result["rounds"], blank_records, strict=True):
        for game in _from_stored(stored, matches):
            same_deal = game.record.get("deal") == blank.get("deal")
            opening = game.record["moves"][: len(blank["moves"])]
            if not same_deal or opening != blank["moves"]:
                return False
    return True
