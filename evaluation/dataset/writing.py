"""Writing a data set's file a chunk at a time, so that its size costs no memory."""

import json
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, TypedDict

import numpy as np

from ...core.arrays import Array, Floats, Integers, States
from ...core.files import replacing, with_filename
from ...envs.game import Game
from .splits import Split


class LabelledChunk(TypedDict):
    """A chunk's result, as it is stored until the job is done."""

    states: list[list[int]]
    values: list[int]  # of the legal actions alone, state by state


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
    arrays: dict[str, Callable[[States, Integers], Array]] = {
        "observations": lambda states, _: game.observe(states),
        "action_masks": lambda states, _: game.legal(states),
        "action_values": lambda states, values: _action_values(game, states, values),
        "plies": lambda states, _: split.ply(states).astype(np.int64),
    }

    # An archive takes one array after another, so the chunks wait in a file for four readings.
    # That is beside the data set, since the system's folder for such files may be in memory.
    with tempfile.TemporaryFile(dir=path.parent) as file:
        spool = _Spool(file)
        for chunk in chunks:
            with with_filename(path):
                states = np.array(chunk["states"], game.state_dtype)
                spool.add(states, np.array(chunk["values"], np.int8))

        with (
            replacing(path) as scratch,
            zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive,
        ):
            for name, make in arrays.items():
                parts = (make(states, values) for states, values in spool)
                _add_array(archive, name, parts, rows=spool.positions)
            with archive.open("metadata.npy", "w") as member:
                np.lib.format.write_array(member, np.array(json.dumps(metadata)))


class _Spool:
    """Chunks of states and their legal actions' values, kept in a file and read back in order."""

    def __init__(self, file: IO[bytes]) -> None:
        self.positions = 0
        self._chunks = 0
        self._file = file

    def add(self, states: States, legal_values: Integers) -> None:
        np.save(self._file, states)
        np.save(self._file, legal_values)
        self.positions += len(states)
        self._chunks += 1

    def __iter__(self) -> Iterator[tuple[States, Integers]]:
        self._file.seek(0)
        for _ in range(self._chunks):
            states = np.load(self._file)
            legal_values = np.load(self._file)
            yield states, legal_values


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
