"""Sampling positions, labelling them, and writing the file."""

import json
import re
import shutil
import zipfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from ...agents.base import Agent
from ...agents.loading import load_for, name_of
from ...core.arrays import Array
from ...core.checks import InputError, brief, number, one_of, whole_number
from ...core.chunks import Chunks
from ...core.files import PathLike, as_path, parse_document, replacing, stamp
from ...core.jobs import Workers, job_folder, run_chunks
from ...core.progress import Progress, reporting
from ...entrants.entries import one_entry
from ...envs.game import Description, Game
from ...envs.registry import make_game
from ...solvers.move_values import action_values
from .splits import NAMES, Split, make_split

VERSION = 1
_MOST_POSITIONS = 100_000_000
_CHUNK, _GAMES = 200, 100  # a chunk's positions are drawn from this many games at a time
_MOST_ROUNDS = 100  # of so many games, before a stage is taken to be out of the policy's reach


class DatasetSummary(Description):
    """The settings, as the file's `metadata` has them too, and the file's path."""

    positions: int
    split: str
    seed: int
    stage: str
    policy: str
    epsilon: float
    out: str


class _Labelled(TypedDict):
    states: list[list[int]]
    values: list[int]  # of the legal actions, state by state


@dataclass(frozen=True)
class _Sampler:
    game: Game
    split: Split
    plies: range
    policy: Any
    epsilon: float
    seed: int

    def sample(self, chunk: range) -> Array:
        """A state for each number in the chunk, drawn evenly from the split's positions in the policy's games."""
        rng, found = np.random.default_rng([self.seed, self.split.side, chunk.start]), list[Array]()
        agent = load_for(self.game.standard, self.policy, int(rng.integers(2**32)))
        for _ in range(_MOST_ROUNDS):
            states = self._play(agent, rng)
            found += list(rng.permutation(states[self.split.admits(states)]))
            if len(found) >= len(chunk):
                return np.array(found[: len(chunk)])
        raise InputError(
            f"{name_of(self.policy)} reaches too few of this split's positions at stage {_stage_text(self.plies)}: "
            "choose a stronger policy, or a wider or earlier stage"
        )

    def _play(self, agent: Agent, rng: np.random.Generator) -> Array:
        """Every unfinished position of the stage, in a batch of epsilon-greedy games."""
        game, states = self.game.standard, self.split.starts(_GAMES, rng)
        visited = [states[:0]]
        while len(
            states := states[~game.done(states) & (self.split.ply(states) < self.plies.stop)]
        ):
            visited.append(states[self.split.ply(states) >= self.plies.start])
            observations, masks = game.view(states)
            try:
                actions = agent.act_batch(observations, masks.copy())
            except Exception as error:  # users' agents fail in their own ways
                raise InputError(
                    f"{name_of(self.policy)} failed: {type(error).__name__}: {error}"
                ) from error
            random_actions = (masks + rng.random(masks.shape)).argmax(axis=1)
            exploring = rng.random(len(states)) < self.epsilon
            states = game.step(states, np.where(exploring, random_actions, actions))[0]
        return np.concatenate(visited)


def build_dataset(
    game: str,
    out: PathLike,
    *,
    positions: int = 10_000,
    split: str = "train",
    seed: int = 0,
    stage: str | int | range | None = None,
    policy: Any = None,
    epsilon: float = 0.1,
    workers: int = 1,
    ray: str | None = None,
    progress: Progress | bool = False,
    **rules: Any,
) -> DatasetSummary:
    """Write positions with the exact value of every move. The same call resumes, with any workers, to the same file.

    Args:
        game: "pencil" or "solitaire".
        out: the `.npz` file. It holds `observations` [positions, observation size], `action_masks` and `action_values`
            [positions, actions], `plies` [positions], and the settings as JSON in `metadata`.
        positions: how many.
        split: "train" or "test". They share no position, even by symmetry or one move on, whatever their seeds.
        seed: the same seed gives the same positions.
        stage: how many moves have been made: a number, a range, or text such as "6-12", which includes both ends. The
            default is the last 15 empty circles of the pencil game, and all of the solitaire.
        policy: the agent whose games the positions come from, as `load` takes it. The default is `random` in the pencil
            game, `perfect` in the open solitaire, and `heuristic` in the hidden one.
        epsilon: the share of its moves that are replaced by random ones.
        workers: how many processes to use.
        ray: the address of a Ray cluster to put them on.
        progress: True for a bar, or a function of (done, total, note).
        rules: the options of `make_game`.

    Returns:
        The settings, with the defaults filled in, and the file's path.
    """
    model, path, pool = make_game(game, **rules), _writable(out), Workers(workers, ray)
    positions, seed = (
        whole_number("positions", positions, 1, _MOST_POSITIONS),
        whole_number("seed", seed, 0),
    )
    side, epsilon = (
        make_split(model, one_of("split", split, NAMES)),
        number("epsilon", epsilon, 0, 1),
    )
    plies = side.default_plies if stage is None else _plies(stage, side.plies)
    policy = side.default_policy if policy is None else policy
    sampler, chunks = (
        _Sampler(model, side, plies, policy, epsilon, seed),
        Chunks(range(positions), _CHUNK),
    )
    sampler.sample(
        chunks[0]
    )  # a policy that fails, or cannot reach the stage, is refused before anything is written
    summary: DatasetSummary = {
        **model.describe(),
        "positions": positions,
        "split": split,
        "seed": seed,
        "stage": _stage_text(plies),
        "policy": name_of(policy),
        "epsilon": epsilon,
        "out": str(path),
    }
    settings = {name: value for name, value in summary.items() if name != "out"}
    job = {"job": "dataset", **settings, "fingerprint": one_entry(policy).fingerprint()}
    parts, states, values = path.with_name(f"{path.name}.parts"), list[Array](), list[Array]()
    with job_folder(parts, job), reporting(progress, "Labelling positions") as report:
        for chunk, labelled in zip(
            chunks, run_chunks(partial(_label, sampler), chunks, pool, parts), strict=True
        ):
            states.append(np.array(labelled["states"], model.state_dtype))
            values.append(np.array(labelled["values"], np.int8))
            report(chunk.stop, positions, "positions")
        _write(path, sampler, np.concatenate(states), np.concatenate(values), settings)
    shutil.rmtree(parts)
    return summary


def _label(sampler: _Sampler, chunk: range) -> _Labelled:
    states = sampler.sample(chunk)
    values = action_values(sampler.game, states)
    return {"states": states.tolist(), "values": values[~np.isnan(values)].astype(int).tolist()}


def _write(
    path: Path, sampler: _Sampler, states: Array, legal_values: Array, settings: dict[str, Any]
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
            metadata=json.dumps(stamp("dataset", VERSION) | settings),
        )


def _writable(out: PathLike) -> Path:
    """The path, unless writing there would replace something other than an earlier data set."""
    path = as_path(out)
    if path.suffix != ".npz":
        raise InputError(f"the data set's file name must end in .npz, not {brief(path.name)}")
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or _is_dataset(path))):
        raise InputError(
            f"{path} exists, and is not a data set that may be replaced: choose another name"
        )
    return path


def _is_dataset(path: Path) -> bool:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
            return bool(parse_document(str(stored["metadata"]), "dataset", VERSION, path))
    except (ValueError, KeyError, zipfile.BadZipFile):
        return False


def _plies(stage: Any, allowed: range) -> range:
    ends = re.fullmatch(r"\s*(\d{1,9})\s*(?:-\s*(\d{1,9})\s*)?", str(stage))
    plies = range(int(ends[1]), int(ends[2] or ends[1]) + 1) if ends else stage
    if not (
        isinstance(plies, range)
        and plies
        and plies.step == 1
        and plies[0] in allowed
        and plies[-1] in allowed
    ):
        span = _stage_text(allowed)
        raise InputError(
            f"stage must be a number of moves made, or a range of them, within {span}, not {brief(stage)}"
        )
    return plies


def _stage_text(plies: range) -> str:
    return f"{plies[0]}-{plies[-1]}"
