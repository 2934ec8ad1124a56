"""Networks on disk: safetensors with versioned metadata, and no pickle. docs/formats.md describes the format."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args

import safetensors
import safetensors.torch
import torch
from torch import Tensor

from ..core.checks import InputError, brief, one_of
from ..core.files import parse_document, stamp, write_file
from ..core.global_rngs import GLOBAL_RNG_LOCK
from ..envs.game import Game
from ..envs.registry import described_game, make_game
from .architectures import ARCHITECTURES, ActsBy
from .base import Network, torch_threads
from .user_module import MLP, make_module, wrap

VERSION = 1
_METADATA_KEY = "blackhole_rl"


def save_tensors(path: Path, tensors: Mapping[str, Tensor], metadata: dict[str, Any]) -> None:
    stored = {
        name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in tensors.items()
    }
    text = json.dumps(metadata | {"sha256": _checksum(stored)})
    write_file(path, safetensors.torch.save(stored, {_METADATA_KEY: text}))


def load_tensors(path: Path, kind: str, newest: int) -> tuple[dict[str, Tensor], dict[str, Any]]:
    if not path.is_file():
        raise InputError(f"there is no {kind} file at {path}")
    try:
        with safetensors.safe_open(path, "pt") as file:
            metadata = parse_document(
                (file.metadata() or {}).get(_METADATA_KEY, "{}"), kind, newest, path
            )
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118 (not a dict)
    except safetensors.SafetensorError as error:
        raise InputError(f"{path} is damaged, or is not a safetensors file ({error})") from None
    if metadata.get("sha256") != _checksum(tensors):
        raise InputError(f"{path} is damaged: its contents do not match their checksum")
    return tensors, metadata


def save_network(path: Path, network: Network, training: Mapping[str, Any]) -> None:
    game = network.game
    metadata = {"env": game.env_id, "architecture": network.architecture, "training": training}
    save_tensors(path, network.state_dict(), stamp("agent", VERSION) | game.describe() | metadata)


@torch_threads(1)
def load_network(path: Path, game: Game, spec: Any = None) -> tuple[Network, ActsBy]:
    """The network in a checkpoint, or the best of a run folder, and how training's agent chose its moves.

    A checkpoint of a user's network holds only its class's name, so `spec` must give the class. Others ignore `spec`.
    """
    if path.is_dir():
        path /= "best.safetensors"
    tensors, metadata = load_tensors(path, "agent", VERSION)
    with _as_damage(path):
        trained_for, env, training = (
            described_game(metadata),
            metadata["env"],
            dict(metadata["training"]),
        )
        acts_by = training.get("acts_by", "policy" if training.get("algo") == "ppo" else "value")
        acts_by = one_of("acts_by", acts_by, get_args(ActsBy))
        sizes = dict(metadata["architecture"])
        name, encoding = (
            sizes.pop("name"),
            {"encoding": sizes.pop("encoding")} if "encoding" in sizes else {},
        )
        encoded = make_game(trained_for.name, **trained_for.rules, **encoding)
    if trained_for != game:
        raise InputError(f"{path} was trained for {trained_for}, not {game}")
    if env != game.env_id:
        raise InputError(f"{path} was trained on {env}, not {game.env_id}")
    if name == "user":
        return _users_network(
            path, encoded, acts_by, sizes.get("class"), spec, tensors
        ).eval(), acts_by
    with _as_damage(path):
        with torch.device("meta"):  # draws no random weights, so the global generator is left alone
            if name == "mlp":
                network: Network = wrap(
                    encoded, acts_by, MLP(encoded.observation_size, encoded.actions, **sizes)
                )
            else:
                network = {kind.__name__: kind for kind in ARCHITECTURES[game.name]}[name](
                    game, **sizes
                )
        network.load_state_dict(
            {name: tensor.float() for name, tensor in tensors.items()}, assign=True
        )
    return network.eval(), acts_by


def _users_network(
    path: Path, game: Game, acts_by: ActsBy, name: Any, spec: Any, tensors: Mapping[str, Tensor]
) -> Network:
    if spec is None:
        raise InputError(
            f"{path} holds the weights of the network {brief(name)}, whose class you must name: "
            "give --network file.py:Class, or network= in Python"
        )
    with GLOBAL_RNG_LOCK, torch.random.fork_rng([]):
        network = wrap(game, acts_by, make_module(game, spec))
    if network.name != name:
        raise InputError(
            f"{path} holds the weights of the network {brief(name)}, not {brief(network.name)}"
        )
    try:
        network.load_state_dict(tensors)
    except RuntimeError as error:
        cause = " ".join(str(error).partition("\n")[2].split())
        raise InputError(f"{path} does not fit {name} as it is now written: {cause:.200}") from None
    return network


@contextmanager
def _as_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            f"{path} is damaged: its metadata does not describe its weights ({error!r:.80})"
        ) from None


def _checksum(tensors: Mapping[str, Tensor]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(name.encode())
        digest.update(tensors[name].flatten().view(torch.uint8).numpy().tobytes())
    return digest.hexdigest()
