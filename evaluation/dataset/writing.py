"""Writing a data set's file a chunk at a time, so that its size costs no memory."""

import json
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, NamedTuple, NotRequired, TypedDict

import numpy as np

from ...core.arrays import Array, Floats, Integers, States
from ...core.files import replacing, with_filename
from ...envs.game import Game
from ...text.problems import make_problem
from .splits import Split


class LabelledChunk(TypedDict):
    """A chunk's result, as it is stored until the job is done."""

    states: list[list[int]]
    values: list[int]  # of the legal actions alone, state by state
    # The hidden solitaire's: the legal actions' chances, or None for a state that is out of reach.
    chances: NotRequired[list[list[float] | None]]


class _Part(NamedTuple):
    """A chunk as arrays."""

    states: States
    legal_values: Integers
    win_probabilities: Floats  # [states, actions], or empty if the game has none


def write_dataset(
    path: Path,
    game: Game,
    split: Split,
    chunks: Iterable[LabelledChunk],
    metadata: Mapping[str, object],
) -> None:
    """Write what `np.savez_compressed` would, without holding any array whole.

    Args:
        path: the file, which is replaced only once the new one is whole.
        game: with the encoding that the file is to have.
        split: counts the plies.
        chunks: at least one, in order. They are read once.
        metadata: JSON values.
    """
    arrays: dict[str, Callable[[_Part], Array]] = {
        "observations": lambda part: game.observe(part.states),
        "action_masks": lambda part: game.legal(part.states),
        "action_values": lambda part: _action_values(game, part.states, part.legal_values),
        "plies": lambda part: split.ply(part.states).astype(np.int64),
    }
    if game.rules.get("hidden"):
        arrays["win_probabilities"] = lambda part: part.win_probabilities

    # An archive takes one array after another, so the chunks wait in a file to be read for each.
    # That is beside the data set, since the system's folder for such files may be in memory.
    with tempfile.TemporaryFile(dir=path.parent) as file:
        spool = _Spool(file)
        for chunk in chunks:
            with with_filename(path):
                spool.add(_as_arrays(game, chunk))

        with (
            replacing(path) as scratch,
            zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive,
        ):
            for name, make in arrays.items():
                parts = (make(part) for part in spool)
                _add_array(archive, name, parts, rows=spool.positions)
            with archive.open("metadata.npy", "w") as member:
                np.lib.format.write_array(member, np.array(json.dumps(metadata)))


def write_problems(
    path: Path,
    game: Game,
    split: Split,
    chunks: Iterable[LabelledChunk],
    columns: Mapping[str, object],
) -> None:
    """Write JSON Lines, with a problem in words on each line.

    Args:
        path, game, split, chunks: as for `write_dataset`.
        columns: JSON values that every row has.
    """
    with replacing(path) as scratch, scratch.open("wb") as file:
        for chunk in chunks:
            part = _as_arrays(game, chunk)
            values = _action_values(game, part.states, part.legal_values)
            if game.rules.get("hidden"):  # a model must not be scored by hindsight
                values = part.win_probabilities

            observations = game.observe(part.states)
            for index, ply in enumerate(split.ply(part.states).tolist()):
                row = {
                    **columns,
                    "stage": ply,
                    "moves_left": split.plies.stop - ply,
                    **make_problem(observations[index], values[index]),
                }
                file.write(json.dumps(row).encode() + b"\n")


class _Spool:
    """Chunks, kept in a file and read back in order."""

    def __init__(self, file: IO[bytes]) -> None:
        self.positions = 0
        self._chunks = 0
        self._file = file

    def add(self, part: _Part) -> None:
        for array in part:
            np.save(self._file, array)
        self.positions += len(part.states)
        self._chunks += 1

    def __iter__(self) -> Iterator[_Part]:
        self._file.seek(0)
        for _ in range(self._chunks):
            arrays = [np.load(self._file) for _ in _Part._fields]
            yield _Part(*arrays)


def _as_arrays(game: Game, chunk: LabelledChunk) -> _Part:
    states = np.array(chunk["states"], game.state_dtype)
    masks = game.legal(states)

    chances = chunk.get("chances", [])
    probabilities = np.full((len(chances), game.actions), np.nan)
    for index, legal_chances in enumerate(chances):
        if legal_chances is not None:
            probabilities[index, masks[index]] = legal_chances
    return _Part(states, np.array(chunk["values"], np.int8), probabilities)


def _action_values(game: Game, states: States, legal_values: Integers) -> Floats:
    masks = game.legal(states)
    values = np.full(masks.shape, np.nan, np.float32)
    values[masks] = legal_values
    return values


def _add_array(archive: zipfile.ZipFile, name: str, parts: Iterator[Array], rows: int) -> None:
    """Add the array that the parts would make if they were concatenated."""
    first = next(parts)
    header = np.lib.format.header_data_from_array_1_0(first)
    header["shape"] = (rows, *first.shape[1:])
    with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
        np.lib.format.write_array_header_1_0(member, header)
        member.write(first.tobytes())
        for part in parts:
            member.write(part.tobytes())
