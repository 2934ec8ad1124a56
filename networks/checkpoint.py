"""Networks on disk: safetensors with versioned metadata, and no pickle.

docs/formats.md describes the format.
"""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, get_args

import safetensors
import safetensors.torch
import torch
from torch import Tensor

from ..core.checks import InputError, one_of, whole_number
from ..core.files import parse_document, stamp, write_file
from ..core.global_rngs import seeded
from ..envs.game import Game
from ..envs.pencil.game import Pencil
from ..envs.registry import described_game, make_game
from .architectures import BUILT_IN, ActsBy
from .base import Network, torch_threads
from .matching import StoredModule, match
from .module_state import saved_state
from .other_boards import on_another_board
from .plain_modules import is_plain_name
from .probe import Probe, take_probe
from .recipe import Kwargs, Recipe, read_kwargs
from .user_module import PlainNetwork, make_module, wrap

VERSION = 1
_METADATA_KEY = "blackhole_rl"
_BEST_OF_RUN = "best.safetensors"


@dataclass(frozen=True)
class _StoredNetwork:
    """What a checkpoint's metadata says of its network."""

    game: Game  # that it was trained for
    encoded: Game  # the same, in the encoding that the network reads
    env_id: str
    acts_by: ActsBy
    name: str  # a built-in class's, a plain module's, or "user"
    arguments: dict[str, Any]  # its `width` and `layers`, or for "user" `class` and any kwargs


def probe_of(network: Network) -> Probe | None:
    """The probe for a checkpoint of a user's network. Our own networks need none."""
    if isinstance(network, PlainNetwork) and network.architecture["name"] == "user":
        return take_probe(network)
    return None


def save_network(
    path: Path, network: Network, training: Mapping[str, object], probe: Probe | None = None
) -> None:
    """Write a checkpoint.

    Args:
        path: the file, which is replaced only once the new one is whole.
        network: gives the weights, the architecture and the game.
        training: JSON values that say how it was trained, `acts_by` among them.
        probe: what `probe_of` gives for the network as it is now.
    """
    metadata = {
        **stamp("agent", VERSION),
        **network.game.describe(),
        "env": network.game.env_id,
        "architecture": network.architecture,
        "training": training,
    }
    if probe is not None:
        metadata["probe"] = probe.to_json()
    save_tensors(path, saved_state(network), metadata)


def add_kwargs(path: Path, kwargs: Kwargs) -> None:
    """Store its network's keywords in a checkpoint of a release that stored none."""
    tensors, metadata = load_tensors(path, "agent", VERSION)
    with _errors_mean_damage(path):
        metadata["architecture"].setdefault("network_kwargs", kwargs)
    save_tensors(path, tensors, metadata)


@torch_threads(1)
def load_network(
    path: Path, game: Game, spec: object = None, any_board: bool = False
) -> tuple[Network, ActsBy]:
    """Read a checkpoint. The global generators are left as they were.

    Args:
        path: a checkpoint, or a run folder, which stands for its best checkpoint.
        game: the game that the network must have been trained for.
        spec: the `NetworkSpec` of a user's network, since its checkpoint holds no code; or a list
            of them, from which the one that fits is taken. Other checkpoints ignore it.
        any_board: whether it may have been trained on a pencil board of another size.

    Returns:
        The network, and how training's agent chose its moves.

    Raises:
        InputError: if the file is missing or damaged, or is for another game or class.
    """
    given_path = path
    if path.is_dir():
        path = path / _BEST_OF_RUN
    tensors, metadata = load_tensors(path, "agent", VERSION)
    with _errors_mean_damage(path):
        stored = _read_metadata(metadata)

    is_another_board = isinstance(game, Pencil) and stored.game.name == game.name
    is_another_board &= stored.game != game
    if is_another_board and not any_board:
        agent = "ppo" if stored.acts_by == "policy" else "net"
        # A bare name might be taken for a bundled set's.
        weights = f"./{given_path}" if len(given_path.parts) == 1 else given_path
        raise InputError(
            f"{path} was trained for {stored.game}, not {game}. If its weights do not depend on "
            f"the board's size, ask for {agent}:weights={weights},any_board=true"
        )
    if stored.game != game and not is_another_board:
        raise InputError(f"{path} was trained for {stored.game}, not {game}")
    if stored.env_id != game.env_id:
        raise InputError(f"{path} was trained on {stored.env_id}, not {game.env_id}")

    network: Network
    make_network: Callable[[Game], Network]
    seed = 0
    if stored.name == "user":
        module = _stored_module(path, tensors, metadata)
        found = match(module, spec)
        network = found.network
        make_network = partial(_new_users_network, stored, found.recipe)
        seed = module.seed
    else:
        make_network = partial(_new_built_in_network, stored)
        with _errors_mean_damage(path):
            network = _restore_built_in_network(stored, tensors)

    if is_another_board:
        network = on_another_board(path, network, game, make_network, seed)
    return network.eval(), stored.acts_by


@torch_threads(1)
def fitting_spec(path: Path, specs: object) -> object:
    """Which of a list of `NetworkSpec`s the checkpoint of a user's network at `path` holds."""
    tensors, metadata = load_tensors(path, "agent", VERSION)
    return match(_stored_module(path, tensors, metadata), specs).spec


def read_probe(path: Path, metadata: Mapping[str, Any], encoded: Game) -> Probe | None:
    """The probe in the metadata of the file at `path`, if any, for a network of that game."""
    if "probe" not in metadata:
        return None
    with _errors_mean_damage(path):
        return Probe.from_json(metadata["probe"], encoded)


def _read_metadata(metadata: Mapping[str, Any]) -> _StoredNetwork:
    game = described_game(metadata)
    env_id = metadata["env"]

    # The oldest checkpoints do not store `acts_by`. Of their algorithms, only PPO acts by policy.
    training = dict(metadata["training"])
    implied_acts_by = "policy" if training.get("algo") == "ppo" else "value"
    acts_by = one_of("acts_by", training.get("acts_by", implied_acts_by), get_args(ActsBy))

    arguments = dict(metadata["architecture"])
    name = arguments.pop("name")
    if "encoding" in arguments:
        encoded = make_game(game.name, **game.rules, encoding=arguments.pop("encoding"))
    else:
        encoded = game

    return _StoredNetwork(
        game=game, encoded=encoded, env_id=env_id, acts_by=acts_by, name=name, arguments=arguments
    )


def _restore_built_in_network(stored: _StoredNetwork, tensors: Mapping[str, Tensor]) -> Network:
    if is_plain_name(stored.name):
        # It may have constants that are not saved, so it is made in full, from borrowed generators.
        with seeded(torch.device("cpu"), 0):
            network = _new_built_in_network(stored, stored.encoded)
        network.load_state_dict(tensors)
        return network

    # On the meta device no random weights are drawn, so the global generator is left alone.
    with torch.device("meta"):
        network = _new_built_in_network(stored, stored.game)
    weights = {name: tensor.float() for name, tensor in tensors.items()}
    network.load_state_dict(weights, assign=True)
    return network


def _new_built_in_network(stored: _StoredNetwork, game: Game) -> Network:
    if is_plain_name(stored.name):
        width = stored.arguments["width"]
        layers = stored.arguments["layers"]
        return wrap(game, stored.acts_by, make_module(game, stored.name, width, layers))
    classes = {kind.__name__: kind for kind in BUILT_IN[game.name]["loadable"]}
    return classes[stored.name](game, **stored.arguments)


def _new_users_network(stored: _StoredNetwork, recipe: Recipe, game: Game) -> Network:
    return wrap(game, stored.acts_by, make_module(game, recipe), recipe.kwargs)


def _stored_module(
    path: Path, tensors: Mapping[str, Tensor], metadata: Mapping[str, Any]
) -> StoredModule:
    with _errors_mean_damage(path):
        stored = _read_metadata(metadata)
        class_name = str(stored.arguments["class"])
        kwargs = read_kwargs(stored.arguments.get("network_kwargs", {}))
        seed = whole_number("seed", metadata["training"].get("seed", 0), 0)
    return StoredModule(
        path=path,
        game=stored.encoded,
        acts_by=stored.acts_by,
        class_name=class_name,
        kwargs=kwargs,
        seed=seed,
        probe=read_probe(path, metadata, stored.encoded),
        tensors=tensors,
    )


@contextmanager
def _errors_mean_damage(path: Path) -> Iterator[None]:
    """Blame the file for an error in code that trusts its metadata, which may hold any JSON."""
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            f"{path} is damaged: its metadata does not describe its weights ({error!r:.80})"
        ) from None


def save_tensors(path: Path, tensors: Mapping[str, Tensor], metadata: Mapping[str, object]) -> None:
    """Write tensors to a safetensors file, with a checksum.

    Args:
        path: the file, which is replaced only once the new one is whole.
        tensors: by name, on any device.
        metadata: JSON values, which begin with the format's stamp.
    """
    copies = {}
    for name, tensor in tensors.items():
        # safetensors refuses tensors that share memory, or that are not contiguous.
        copies[name] = tensor.detach().to("cpu", copy=True).contiguous()
    text = json.dumps({**metadata, "sha256": _checksum(copies)})
    write_file(path, safetensors.torch.save(copies, {_METADATA_KEY: text}))


def load_tensors(path: Path, kind: str, newest: int) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """Read what `save_tensors` wrote.

    Args:
        path: the file.
        kind: the format that its stamp must name.
        newest: the newest version of that format that we can read.

    Returns:
        The tensors by name, and the metadata.

    Raises:
        InputError: if the file is missing or damaged, or of another format or a newer version.
    """
    if not path.is_file():
        raise InputError(f"there is no {kind} file at {path}")

    try:
        with safetensors.safe_open(path, "pt") as file:
            header = file.metadata() or {}
            metadata = parse_document(header.get(_METADATA_KEY, "{}"), kind, newest, path)
            names = file.keys()
            tensors = {name: file.get_tensor(name).clone() for name in names}
    except safetensors.SafetensorError as error:
        raise InputError(f"{path} is damaged, or is not a safetensors file ({error})") from None

    if metadata.get("sha256") != _checksum(tensors):
        raise InputError(f"{path} is damaged: its contents do not match their checksum")
    return tensors, metadata


def _checksum(tensors: Mapping[str, Tensor]) -> str:
    """A hash of each tensor's name and bytes, in order of name."""
    digest = hashlib.sha256()
    for name in sorted(tensors):
        as_bytes = tensors[name].flatten().view(torch.uint8)  # NumPy lacks some of torch's dtypes
        digest.update(name.encode())
        digest.update(as_bytes.numpy().tobytes())
    return digest.hexdigest()
