"""From what a user asks for, and what a resumed run was started with, to all that a run needs."""

from dataclasses import asdict, dataclass
from inspect import isabstract
from pathlib import Path
from typing import Any

from ..core.checks import InputError, brief, parse_value, whole_number
from ..envs.game import Game
from ..envs.registry import described_game, make_game
from ..evaluation.runs import PLAN, Plan, read_plan
from ..networks.base import Network
from ..networks.user_module import PlainNetwork, find_class, make_module, wrap
from .algorithms import ALGORITHMS
from .settings import Settings, stored_name
from .trainer import Trainer

_RULE_OPTIONS = ("rows", "hidden", "wrap")
_MAY_CHANGE = ("steps", "keep_checkpoints")


@dataclass(frozen=True)
class RunConfig:
    """A run's options, checked."""

    game: Game  # at the last stage of the curriculum, and in the network's encoding
    stages: list[Game]  # in the default encoding, since a network makes its own observations
    algo: str
    trainer_type: type[Trainer]
    network: Any  # a `NetworkSpec`, or None for the trainer's built-in network
    seed: int
    settings: Settings

    def stage(self, steps: int) -> Game:
        """The game to train on after this many steps. The stages share the run equally."""
        return self.stages[
            min(steps * len(self.stages) // self.settings.steps, len(self.stages) - 1)
        ]

    def make_network(self) -> Network:
        """A new network, with weights from torch's global generator."""
        if self.network is None:
            return self.trainer_type.built_in_network(self.game.standard, self.settings)
        module = make_module(self.game, self.network, self.settings.width, self.settings.layers)
        return wrap(self.game, self.trainer_type.acts_by, module)

    def plan(self, network: Network, device: str) -> Plan:
        settings = self.settings.model_dump(mode="json", by_alias=True)
        plan = Plan(
            game=self.game.name,
            rules=self.game.rules,
            algo=self.algo,
            seed=self.seed,
            device=device,
            settings=settings,
        )
        if isinstance(network, PlainNetwork):
            plan["network"] = network.name
        if len(self.stages) > 1:
            plan["curriculum"] = [stage.rules.get("cards") for stage in self.stages]
        return plan


def read_run_config(game: str, options: dict[str, Any]) -> RunConfig:
    """`options` holds any of `algo`, `network`, `seed`, the game's options and the algorithm's settings."""
    given = dict(options)
    rules = {name: given.pop(name) for name in _RULE_OPTIONS if name in given}
    schedule = [
        {} if cards is None else {"cards": cards}
        for cards in _read_schedule(given.pop("cards", None))
    ]
    stages = [make_game(game, **rules, **start) for start in schedule]
    encoding = {"encoding": given.pop("encoding")} if "encoding" in given else {}
    encoded = make_game(game, **rules, **schedule[-1], **encoding)
    algo, trainer_type = _read_algo(game, given.pop("algo", "ppo"))
    # The built-in networks read states, so they have no use for an encoding, and would show a user's algorithm the
    # hidden cards.
    built_in = encoded == stages[-1] and issubclass(trainer_type, tuple(ALGORITHMS[game].values()))
    network = given.pop("network", None if built_in else "mlp")
    seed = whole_number("seed", given.pop("seed", 0), 0, 2**63 - 1)
    defaults = {} if network is None else trainer_type.plain_defaults
    settings = trainer_type.defaults(stages[-1]).updated(defaults | given)
    return RunConfig(encoded, stages, algo, trainer_type, network, seed, settings)


def resumed_options(folder: Path, game: str, given: dict[str, Any]) -> dict[str, Any]:
    """The stored run's options under those `given`, which must agree with them.

    A user's class is stored by name alone, and must be given again: nothing that the folder names is imported. The
    caller compares the network's name, once it has been made.
    """
    plan = read_plan(folder)
    if game != plan["game"]:
        raise _changed(folder, "game", plan["game"], game)
    try:
        rules = asdict(described_game(plan))
    except ValueError as error:
        raise InputError(f"{folder / PLAN} is damaged: {error}") from None
    ours = {"algo": plan["algo"]} if plan["algo"] in ALGORITHMS[game] else {}
    ours |= {"network": "mlp"} if plan.get("network") == "mlp" else {}
    for name in "algo", "network":
        if name in plan and name not in ours | given:
            raise InputError(
                f"{folder} was started with the {name} {brief(plan.get(name))}: name it again, as --{name}"
            )
    algo, trainer_type = _read_algo(game, (ours | given)["algo"])
    if algo != plan["algo"] and trainer_type is not ALGORITHMS[game].get(plan["algo"]):
        raise _changed(folder, "algo", plan["algo"], algo)
    if unknown := plan["settings"].keys() - map(
        stored_name, trainer_type.settings_type.model_fields
    ):
        raise InputError(
            f"{folder / PLAN} has a setting that {algo} does not: {brief(min(unknown))}"
        )

    stored = trainer_type.settings_type.before | rules | plan["settings"] | {"seed": plan["seed"]}
    stored["cards"] = plan.get("curriculum", [rules.get("cards")])
    for name, value in given.items():
        as_stored = (
            _read_schedule(value)
            if name == "cards"
            else list(value)
            if isinstance(value, tuple)
            else value
        )
        if name not in _MAY_CHANGE and stored.get(name, as_stored) != as_stored:
            raise _changed(folder, name, stored[name], as_stored)
    given = {
        name: value for name, value in given.items() if name != "algo" or name not in ours
    }  # keep its first name
    return stored | ours | given


def _changed(folder: Path, name: str, stored: Any, value: Any) -> InputError:
    return InputError(f"{folder} was started with {name} {brief(stored)}, not {brief(value)}")


def _read_algo(game: str, algo: Any) -> tuple[str, type[Trainer]]:
    if isinstance(algo, str) and algo in ALGORITHMS[game]:
        return algo, ALGORITHMS[game][algo]
    names = ", ".join(ALGORITHMS[game])
    found = find_class(algo, "algo", names) if isinstance(algo, str) else algo
    if not isinstance(found, type) or not issubclass(found, Trainer) or isabstract(found):
        raise InputError(
            f"algo must be {names} or a subclass of Trainer with a train_iteration, not {brief(algo)}"
        )
    return found.__name__, found


def _read_schedule(cards: Any) -> list[Any]:
    """One start or several, as a list or as text such as "18,33,all". None and "all" mean whole, shuffled deals."""
    if isinstance(cards, str):
        cards = cards.split(",")
    parts = cards if isinstance(cards, list | tuple | range) else [cards]
    if not parts:
        raise InputError("cards must name at least one start, such as 18 or 18,33,all")
    parts = [parse_value(part.strip()) if isinstance(part, str) else part for part in parts]
    return [None if isinstance(part, str) and part == "all" else part for part in parts]
