"""Building a data set: sampling positions in chunks, labelling them, and writing the file."""

import json
import shutil
import zipfile
from functools import partial
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from ...agents.loading import name_of
from ...core.arrays import Integers, States
from ...core.checks import InputError, brief, number, one_of, whole_number
from ...core.chunks import Chunks
from ...core.files import PathLike, as_path, parse_document, replacing, stamp
from ...core.jobs import job_folder, run_chunks
from ...core.progress import Progress, reporting
from ...core.workers import Workers
from ...entrants.entries import one_entry
from ...entrants.identity import fingerprint
from ...envs.game import Description
from ...envs.registry import make_game
from ...solvers.move_values import action_values
from .sampling import Sampler, parse_stage, stage_text
from .splits import NAMES, make_split

VERSION = 1

_MOST_POSITIONS = 100_000_000
_POSITIONS_A_CHUNK = 200


class DatasetSettings(Description):
    """What a data set was made from, as its `metadata` has it."""

    positions: int
    split: str
    seed: int
    stage: str
    policy: str
    epsilon: float


class DatasetSummary(DatasetSettings):
    """What `build_dataset` returns."""

    out: str


class _LabelledChunk(TypedDict):
    """A chunk's result, as it is stored until the job is done."""

    states: list[list[int]]
    values: list[int]  # of the legal actions alone, state by state


def build_dataset(
    game: str,
    out: PathLike,
    *,
    positions: int = 10_000,
    split: str = "train",
    seed: int = 0,
    stage: str | int | range | None = None,
    policy: object = None,
    epsilon: float = 0.1,
    workers: int = 1,
    ray: str | None = None,
    progress: Progress | bool = False,
    **rules: Any,
) -> DatasetSummary:
    """Write positions with the exact value of every move.

    If it is stopped, the same call resumes, with any number of workers, to the same file.

    Args:
        game: "pencil" or "solitaire".
        out: The `.npz` file. It holds `observations` [positions, observation size], `action_masks`
            and `action_values` [positions, actions], `plies` [positions], and the settings as JSON
            in `metadata`.
        positions: How many positions to label.
        split: "train" or "test". They share no position, even by symmetry or one move on, whatever
            their seeds.
        seed: The same seed gives the same positions.
        stage: How many moves have been made: a number, a range, or text such as "6-12", which
            includes both ends. The default is the last 15 empty circles of the pencil game, and all
            of the solitaire.
        policy: The agent whose games the positions come from, as `load` takes it. The default is
            `random` in the pencil game, `perfect` in the open solitaire, and `heuristic` in the
            hidden one.
        epsilon: The share of its moves that are replaced by random ones.
        workers: How many processes to use.
        ray: The address of a Ray cluster to put them on.
        progress: True for a bar, or a function of (done, total, note).
        rules: The options of `make_game`.

    Returns:
        The settings, with the defaults filled in, and the file's path.
    """
    played_game = make_game(game, **rules)
    path = _checked_path(out)
    pool = Workers(workers, ray)
    positions = whole_number("positions", positions, 1, _MOST_POSITIONS)
    seed = whole_number("seed", seed, 0)
    side = make_split(played_game, one_of("split", split, NAMES))
    sampler = Sampler(
        game=played_game,
        split=side,
        epsilon=number("epsilon", epsilon, 0, 1),
        plies=side.default_plies if stage is None else parse_stage(stage, side.plies),
        policy=side.default_policy if policy is None else policy,
        seed=seed,
    )
    chunks = Chunks(range(positions), _POSITIONS_A_CHUNK)

    # A policy that fails, or cannot reach the stage, is refused before anything is written.
    sampler.sample(chunks[0])

    settings: DatasetSettings = {
        **played_game.describe(),
        "positions": positions,
        "split": split,
        "seed": seed,
        "stage": stage_text(sampler.plies),
        "policy": name_of(sampler.policy),
        "epsilon": sampler.epsilon,
    }
    job = {"job": "dataset", **settings, "fingerprint": fingerprint(one_entry(sampler.policy))}
    parts_folder = path.with_name(f"{path.name}.parts")

    with job_folder(parts_folder, job), reporting(progress, "Labelling positions") as report:
        states = []
        values = []
        results = run_chunks(partial(_label_chunk, sampler), chunks, pool, parts_folder)
        for chunk, labelled in zip(chunks, results, strict=True):
            states.append(np.array(labelled["states"], played_game.state_dtype))
            values.append(np.array(labelled["values"], np.int8))
            report(chunk.stop, positions, "positions")
        _write(path, sampler, np.concatenate(states), np.concatenate(values), settings)

    shutil.rmtree(parts_folder)
    return {**settings, "out": str(path)}


def _label_chunk(sampler: Sampler, chunk: range) -> _LabelledChunk:
    states = sampler.sample(chunk)
    values = action_values(sampler.game, states)
    legal_values = values[~np.isnan(values)]
    return {"states": states.tolist(), "values": legal_values.astype(int).tolist()}


def _write(
    path: Path,
    sampler: Sampler,
    states: States,
    legal_values: Integers,
    settings: DatasetSettings,
) -> None:
    masks = sampler.game.legal(states)
    values = np.full(masks.shape, np.nan, np.float32)
    values[masks] = legal_values

    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(
            file,
            observations=sampler.game.observe(states),
            action_masks=masks,
            action_values=values,
            plies=sampler.split.ply(states).astype(np.int64),
            metadata=json.dumps({**stamp("dataset", VERSION), **settings}),
        )


def _checked_path(out: PathLike) -> Path:
    """The path, unless writing there would replace something other than an earlier data set."""
    path = as_path(out)
    if path.suffix != ".npz":
        raise InputError(f"the data set's file name must end in .npz, not {brief(path.name)}")
    if path.exists() and not _is_empty_or_a_dataset(path):
        raise InputError(
            f"{path} exists, and is not a data set that may be replaced: choose another name"
        )
    return path


def _is_empty_or_a_dataset(path: Path) -> bool:
    if not path.is_file():
        return False
    if path.stat().st_size == 0:
        return True
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            parse_document(str(arrays["metadata"]), "dataset", VERSION, path)
    except (ValueError, KeyError, zipfile.BadZipFile):  # NumPy's errors for a foreign file too
        return False
    return True
