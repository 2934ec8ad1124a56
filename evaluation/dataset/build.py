"""Building a data set: sampling positions in chunks, labelling them, and writing the file."""

import shutil
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import numpy as np

from ...core.arrays import States
from ...core.checks import InputError, brief, flag, number, one_of, shell_words, whole_number
from ...core.chunks import ChunkFiles, Chunks
from ...core.files import PathLike, as_path, parse_document, stamp
from ...core.jobs import announce_reuse, job_folder, read_job, run_chunks
from ...core.progress import Progress, reporting
from ...core.workers import Workers
from ...entrants.entries import Entry, one_entry
from ...entrants.identity import fingerprint
from ...envs.game import Description, Game
from ...envs.registry import make_game
from ...envs.solitaire.rules import CARDS, LEFT
from ...solvers.move_values import action_values
from ...solvers.solitaire.hidden import win_probabilities
from ..contest import Contest, Options
from ..solitaire.chances import check_reach, reach_setting
from .sampling import Sampler, parse_stage, stage_text
from .splits import NAMES, make_split
from .writing import LabelledChunk, write_dataset, write_problems

VERSION = 1
PROBLEMS_VERSION = 1

_MOST_POSITIONS = 100_000_000
_POSITIONS_A_CHUNK = 200
_LONGEST_ROW = 100_000  # bytes, far more than any problem takes
_SERIES = "chunk"  # what the chunks' files are called


class DatasetSettings(Description):
    """What a data set was made from, as its `metadata` has it."""

    positions: int
    split: str
    seed: int
    stage: str
    policy: str
    epsilon: float
    decisive: NotRequired[bool]  # only if it is true


class HiddenSettings(TypedDict, total=False):
    """What the `metadata` of the hidden solitaire has besides."""

    reach: int
    hindsight: list[str]  # the arrays that rest on seeing the face-down cards


class DatasetSummary(DatasetSettings, HiddenSettings):
    """What `build_dataset` returns."""

    out: str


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
    decisive: bool = False,
    reach: int | None = None,
    network: object = None,
    move_time: float | None = None,
    own_folder: bool = False,
    trust: str | Sequence[str] = (),
    workers: int = 1,
    ray: str | None = None,
    progress: Progress | bool = False,
    **rules: Any,
) -> DatasetSummary:
    """Write positions with the exact value of every move.

    If it is stopped, the same call resumes, with any number of workers, to the same file. The
    policy must first give some of the stored positions again.

    Args:
        game: "pencil" or "solitaire".
        out: The file. An `.npz` holds `observations` [positions, observation size], `action_masks`
            and `action_values` [positions, actions], `plies` [positions], and the settings as JSON
            in `metadata`. In the hidden solitaire `action_values` is hindsight, and there is also
            `win_probabilities` [positions, actions], which is not. A `.jsonl` holds a problem in
            words on each line, as docs/language-models.md describes.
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
        decisive: Whether to keep only positions in which some legal move is worse than another.
        reach: In the hidden solitaire, the most cards left at which a position is given its
            `win_probabilities`: 24, or up to 30. Earlier positions get a row of NaN, and are left
            out of problems and of decisive positions.
        network: If the policy is a checkpoint of your own network, its class or a list of them.
        move_time: Seconds for each of the policy's moves. A timeout, like any fault, ends the job.
        own_folder: Whether a policy that is named by file works in that file's folder.
        trust: The policy's name, to resume with one that is unchanged but cannot repeat itself.
        workers: How many processes to use.
        ray: The address of a Ray cluster to put them on.
        progress: True for a bar, or a function of (done, total, note).
        rules: The options of `make_game`.

    Returns:
        The settings, with the defaults filled in, and the file's path.
    """
    played_game = make_game(game, **rules)
    if "deals" in played_game.rules:
        raise InputError("a data set cannot be held to deals: its splits need new shuffles")
    path = _checked_path(out)
    in_words = path.suffix == ".jsonl"
    if in_words and "encoding" in played_game.rules:
        raise InputError("encoding is for the arrays of an .npz file: a .jsonl file has prompts")
    options = Options(
        workers=Workers(workers, ray), move_time=move_time, own_folder=own_folder, trust=trust
    )
    positions = whole_number("positions", positions, 1, _MOST_POSITIONS)
    seed = whole_number("seed", seed, 0)
    side = make_split(played_game, one_of("split", split, NAMES), by_view=in_words)
    epsilon = number("epsilon", epsilon, 0, 1)
    decisive = flag("decisive", decisive)
    hidden = played_game.rules.get("hidden", False)
    reach = check_reach(reach, hidden)
    plies = side.default_plies if stage is None else parse_stage(stage, side.plies)
    selects = in_words or decisive
    if hidden and selects:
        plies = _plies_in_reach(plies, reach, were_asked_for=stage is not None)
    entry = one_entry(side.default_policy if policy is None else policy, network)

    settings: DatasetSettings = {
        "game": played_game.name,
        "rules": played_game.rules,
        "positions": positions,
        "split": split,
        "seed": seed,
        "stage": stage_text(plies),
        "policy": entry.name,
        "epsilon": epsilon,
    }
    if decisive:
        settings["decisive"] = True
    hidden_settings: HiddenSettings = {}
    if hidden:
        hidden_settings = {"reach": reach, "hindsight": [] if in_words else ["action_values"]}

    job = {
        "job": "dataset",
        **settings,
        "decisive": decisive or None,
        "own_folder": options.own_folder or None,
        "reach": reach_setting(reach),
    }
    # The files that the spec names. As in earlier releases, they are hashed before it is loaded.
    notes = {"fingerprint": fingerprint(replace(entry, network=None))}
    parts = path.with_name(f"{path.name}.parts")
    chunks = Chunks(range(positions), _POSITIONS_A_CHUNK)

    with Contest(played_game.standard, [entry], seed, options) as contest:
        sampler = Sampler(
            game=played_game,
            split=side,
            plies=plies,
            lineup=contest.lineup.for_workers(),
            epsilon=epsilon,
            seed=seed,
            selects=selects,
            decisive=decisive,
        )
        # A policy that fails, or cannot reach the stage, is refused before anything is written.
        first_states = sampler.sample(chunks[0])

        with job_folder(parts, job, notes=notes, announce=False):
            _check_same_files(entry, notes["fingerprint"], parts)
            if trust:
                announce_reuse(parts, f", with {entry.name} taken on trust")
            else:
                _check_same_games(sampler, chunks, first_states, parts)
                announce_reuse(parts, f", of which {entry.name} has played one again")

            with reporting(progress, "Labelling positions") as report:
                work = partial(_label_chunk, sampler, reach)
                results = run_chunks(work, chunks, options.workers, parts, _SERIES)
                # Chunks that were stored by releases up to 0.2.0 have no chances yet.
                completed = (_with_chances(played_game, reach, chunk) for chunk in results)
                labelled = _reported(completed, positions, report)
                if in_words:
                    columns = {**stamp("problems", PROBLEMS_VERSION), **played_game.describe()}
                    write_problems(path, played_game, side, labelled, {**columns, "split": split})
                else:
                    metadata = {**stamp("dataset", VERSION), **settings, **hidden_settings}
                    write_dataset(path, played_game, side, labelled, metadata)

    shutil.rmtree(parts)
    return {**settings, **hidden_settings, "out": str(path)}


def _plies_in_reach(plies: range, reach: int, were_asked_for: bool) -> range:
    """The hidden solitaire's plies at which the odds are solved. A stage must have no others."""
    first = CARDS - reach
    if were_asked_for and plies.start < first:
        raise InputError(
            "in the hidden solitaire, problems and decisive positions need the exact odds: "
            f"with a reach of {reach} cards, stage must begin at {first} or later"
        )
    return range(max(plies.start, first), plies.stop)


def _label_chunk(sampler: Sampler, reach: int, chunk: range) -> LabelledChunk:
    states = sampler.sample(chunk)
    values = action_values(sampler.game, states)
    legal_values = values[~np.isnan(values)]
    labelled = LabelledChunk(states=states.tolist(), values=legal_values.astype(int).tolist())
    return _with_chances(sampler.game, reach, labelled)


def _with_chances(game: Game, reach: int, chunk: LabelledChunk) -> LabelledChunk:
    """The chunk with its `chances`, if it is of the hidden solitaire and lacks them."""
    if not game.rules.get("hidden") or "chances" in chunk:
        return chunk
    states = np.array(chunk["states"], game.state_dtype)
    in_reach = np.flatnonzero(states[:, LEFT] <= reach)

    chances: list[list[float] | None] = [None] * len(states)
    for index, row in zip(in_reach, win_probabilities(game, states[in_reach]), strict=True):
        chances[index] = row[~np.isnan(row)].tolist()
    return {**chunk, "chances": chances}


def _reported(
    chunks: Iterable[LabelledChunk], positions: int, report: Progress
) -> Iterator[LabelledChunk]:
    done = 0
    for chunk in chunks:
        done += len(chunk["states"])
        report(done, positions, "positions")
        yield chunk


def _check_same_files(policy: Entry, files_hash: str | None, parts: Path) -> None:
    """Refuse a job that was begun with other files. A policy that is an object has no hash."""
    stored_hash = read_job(parts).get("fingerprint")
    if files_hash and stored_hash and files_hash != stored_hash:
        files = " or ".join(replace(policy, network=None).files()) or "its spec"
        raise InputError(
            f"{policy.name} is not the policy whose positions {parts} holds, since {files} has "
            "changed: put it back, or delete that folder to start again"
        )


def _check_same_games(sampler: Sampler, chunks: Chunks, first_states: States, parts: Path) -> None:
    """Refuse stored chunks unless the policy gives the positions of the earliest again.

    Args:
        sampler: with the policy as it is now.
        chunks: all of the job's.
        first_states: what the sampler has just given for the first chunk.
        parts: the job's folder.
    """
    files = ChunkFiles(parts, _SERIES, version_1_check=None)
    stored = [index for index in files.stored_indices() if index < len(chunks)]
    if not stored:
        return

    index = stored[0]
    states = first_states if index == 0 else sampler.sample(chunks[index])
    if states.tolist() != files.read(index, chunks[index])["states"]:
        name = sampler.lineup.entries[0].name
        raise InputError(
            f"{name} did not repeat the games stored in {parts}. If it has changed, delete that "
            "folder to start again. If it cannot repeat itself, as with a remote model, resume "
            f"with --trust {shell_words(name)} (trust= in Python)"
        )


def _checked_path(out: PathLike) -> Path:
    """The path, unless writing there would replace something other than an earlier data set."""
    path = as_path(out)
    if path.suffix not in (".npz", ".jsonl"):
        raise InputError(
            f"the data set's file name must end in .npz or .jsonl, not {brief(path.name)}"
        )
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
        with path.open("rb") as file:
            if path.suffix == ".jsonl":
                parse_document(file.readline(_LONGEST_ROW), "problems", PROBLEMS_VERSION, path)
            else:
                with np.lib.npyio.NpzFile(file) as arrays:
                    parse_document(str(arrays["metadata"]), "dataset", VERSION, path)
    except (ValueError, KeyError, zipfile.BadZipFile):  # NumPy's errors for a foreign file too
        return False
    return True
