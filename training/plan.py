"""From what a user asks for, and what a resumed run was started with, to all that a run needs.

`read_options` gathers the options, `resumed_options` adds a stored run's to them, and
`read_run_config` checks them and fills in the defaults.
"""

import logging
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from inspect import isabstract
from pathlib import Path
from typing import Any

from ..core.checks import InputError, brief, one_of, parse_value, whole_number
from ..core.files import PathLike, as_path
from ..envs.game import Game
from ..envs.registry import GAMES, described_game, make_game
from ..envs.solitaire.pool import pool_text
from ..evaluation.runs import PLAN, Plan, read_plan, unused_settings
from ..networks.base import Network
from ..networks.checkpoint import fitting_spec
from ..networks.plain_modules import is_plain_name, is_users
from ..networks.probe import functions_used
from ..networks.recipe import Kwargs, Recipe, as_call, find_class, read_kwargs, read_recipe
from ..networks.user_module import PlainNetwork, check_encoding, make_module, wrap
from . import legacy
from .algorithms import ALGORITHMS
from .run_folder import LATEST
from .settings import Settings
from .trainer import Trainer
from .trainer_checks import check_class

# Any of `RUN_OPTIONS`, the game's options and the algorithm's settings, unchecked.
Options = dict[str, Any]

LARGEST_SEED = 2**63 - 1
# `train` has arguments for these, and None is "not given".
RUN_OPTIONS = ("algo", "network", "network_kwargs", "seed")
_CODE_OPTIONS = ("algo", "network")  # these may name a user's class, as file.py:Class
_RULE_OPTIONS = ("rows", "hidden", "wrap")
_NEWER_RULE_OPTIONS = ("uniform", "deals")  # a user's setting may have such a name, and keeps it
_MAY_CHANGE_ON_RESUMING = ("steps", "keep_checkpoints")
_LONGEST_CONFIG = 64 * 1024

# A user's network ignores these, so they must not count towards the limits on memory.
_NO_SIZES = {"width": 1, "layers": 1}

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunConfig:
    """A run's options, checked and complete.

    Attributes:
        game: the game at the last stage of the curriculum, in the network's encoding.
        stages: the game at each stage. These have the default encoding, since a network makes its
            own observations.
        algo: the algorithm's name, or that of a user's class.
        trainer_type: the algorithm.
        network: a user's recipe, the name of a plain module, or None for the trainer's own.
        seed: the run's seed.
        settings: an instance of the trainer's `settings_type`.
        unused: the settings that do nothing in this run, each with the reason.
    """

    game: Game
    stages: list[Game]
    algo: str
    trainer_type: type[Trainer]
    network: Recipe | str | None
    seed: int
    settings: Settings
    unused: dict[str, str]

    def warn_of_unused(self, given: Iterable[str]) -> None:
        """Say which of the options that the user has `given` will do nothing."""
        for name in given:
            if name in self.unused:
                _log.warning("%s is ignored: %s", name, self.unused[name])

    def stage(self, steps: int) -> Game:
        """The game to train on after this many steps. The stages share the run equally."""
        index = steps * len(self.stages) // self.settings.steps
        return self.stages[min(index, len(self.stages) - 1)]

    def make_network(self) -> Network:
        """A new network, with weights from torch's global generator."""
        if self.network is None:
            return self.trainer_type.built_in_network(self.game.standard, self.settings)
        module = make_module(self.game, self.network, self.settings.width, self.settings.layers)
        kwargs = self.network.kwargs if isinstance(self.network, Recipe) else {}
        return wrap(self.game, self.trainer_type.acts_by, module, kwargs)

    def plan(self, network: Network, device: str) -> Plan:
        """What run.json is to say of this run."""
        try:
            settings = self.settings.model_dump(mode="json", by_alias=True, exclude={*self.unused})
        except ValueError as error:
            raise InputError(f"the settings of {self.algo} must be JSON values: {error}") from None
        plan = Plan(
            game=self.game.name,
            rules=self.game.rules,
            algo=self.algo,
            seed=self.seed,
            device=device,
            settings=legacy.with_old_names(settings),
        )
        if isinstance(network, PlainNetwork):
            plan["network"] = network.name
            if network.kwargs:
                plan["network_kwargs"] = network.kwargs
            if isinstance(self.network, Recipe):
                functions = functions_used(network)
                plan["network_layout"] = self.network.layout(network.module, functions)
        if len(self.stages) > 1:
            plan["curriculum"] = [stage.rules.get("cards") for stage in self.stages]
            if any(stage.rules.get("uniform") for stage in self.stages):
                plan["uniform_curriculum"] = True
        return plan


# Gathering options


def read_options(config: PathLike | None, arguments: Mapping[str, Any]) -> Options:
    """The `name = value` lines of the TOML file `config`, if any, overridden by `arguments`."""
    configured = _read_toml(config) if config else {}
    for name in _CODE_OPTIONS:
        if ":" in str(configured.get(name)):
            raise InputError(
                f"{config} names code to import, which a settings file may not: "
                f"give --{name} instead"
            )

    given = dict(arguments)
    for name in RUN_OPTIONS:
        if given.get(name) is None:
            given.pop(name, None)
    return _respelled(configured) | _respelled(given)


def _read_toml(path: PathLike) -> Options:
    try:
        with as_path(path).open(encoding="utf-8-sig") as file:
            text = file.read(_LONGEST_CONFIG + 1)
        if len(text) > _LONGEST_CONFIG:
            raise InputError(f"it is over {_LONGEST_CONFIG // 1024} KB")
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:  # bad bytes, bad syntax, or nesting too deep
        raise InputError(f"{path} is not valid TOML: {error}") from None


def _respelled(options: Options) -> Options:
    """The options under their current names, with underscores for dashes."""
    underscored = {name.replace("-", "_"): value for name, value in options.items()}
    return legacy.with_current_names(underscored)


# Checking them


def read_run_config(game: str, options: Options) -> RunConfig:
    """Check `options`, and fill in the defaults for whatever they leave out."""
    given = dict(options)  # each is taken out once it is read, which leaves the settings

    one_of("game", game, GAMES)
    algo, trainer_type = _read_algo(game, given.pop("algo", "ppo"))

    rules = {name: given.pop(name) for name in _RULE_OPTIONS if name in given}
    for name in _NEWER_RULE_OPTIONS:
        if name in given and name not in trainer_type.settings_type.model_fields:
            rules[name] = given.pop(name)
    stages = _make_stages(game, rules, _read_curriculum(given.pop("cards", None)))
    last_stage = stages[-1]
    encoded = last_stage
    if "encoding" in given:
        encoded = make_game(game, **last_stage.rules, encoding=given.pop("encoding"))

    seed = whole_number("seed", given.pop("seed", 0), 0, LARGEST_SEED)

    # The built-in networks read states. So they have no use for an encoding, and they would show
    # a user's algorithm the hidden cards.
    is_our_algorithm = issubclass(trainer_type, tuple(ALGORITHMS[game].values()))
    default_network = None if is_our_algorithm and encoded == last_stage else "mlp"
    network = _read_network(given.pop("network", default_network), given.pop("network_kwargs", {}))
    if is_plain_name(network):
        check_encoding(network, encoded)

    unused = _unused_settings(game, algo, network)
    changes: Options = {}
    if network == "graph":
        changes |= trainer_type.graph_defaults(last_stage)
    elif network is not None:
        changes |= trainer_type.plain_defaults
    if "width" in unused:
        changes |= _NO_SIZES
    changes = legacy.with_field_names(changes | given, trainer_type.settings_type)
    defaults: object = trainer_type.defaults(last_stage)
    if not isinstance(defaults, Settings):
        raise InputError(f"{algo}.defaults must return its settings, not {brief(defaults)}")
    settings = defaults.updated(changes)

    return RunConfig(
        game=encoded,
        stages=stages,
        algo=algo,
        trainer_type=trainer_type,
        network=network,
        seed=seed,
        settings=settings,
        unused=unused,
    )


def _make_stages(game: str, rules: Options, curriculum: list[object]) -> list[Game]:
    """The game at each stage of a curriculum, which gives the `cards` of each."""
    has_short_starts = any(cards is not None for cards in curriculum)
    stages = []
    for cards in curriculum:
        stage_rules = dict(rules)
        if cards is not None:
            stage_rules["cards"] = cards
        elif has_short_starts:
            stage_rules.pop("uniform", None)  # it is for those, as whole deals are uniform already
        stages.append(make_game(game, **stage_rules))
    return stages


def _read_network(spec: object, kwargs: object) -> Recipe | str | None:
    """What to make the network from, given the options `network` and `network_kwargs`."""
    checked = read_kwargs(kwargs)
    if is_users(spec):
        return read_recipe(spec, checked)
    if checked:
        raise InputError(
            "network_kwargs are for a network of your own, and none is named: "
            "the built-in ones take width and layers"
        )
    return spec if is_plain_name(spec) else None


def _unused_settings(game: str, algo: str, network: Recipe | str | None) -> dict[str, str]:
    """Why each setting does nothing in such a run, by its current name."""
    kind = "user" if isinstance(network, Recipe) else network
    return legacy.with_current_names(unused_settings(game, algo, kind))


def _read_algo(game: str, algo: object) -> tuple[str, type[Trainer]]:
    """The name and the class of an algorithm, given by name, as "file.py:Class" or itself."""
    if isinstance(algo, str) and algo in ALGORITHMS[game]:
        return algo, ALGORITHMS[game][algo]

    names = ", ".join(ALGORITHMS[game])
    found = find_class(algo, "algo", names) if isinstance(algo, str) else algo
    if not isinstance(found, type) or not issubclass(found, Trainer) or isabstract(found):
        raise InputError(
            f"algo must be {names} or a subclass of Trainer with a train_iteration, "
            f"not {brief(algo)}"
        )
    check_class(found)
    return found.__name__, found


def _read_curriculum(cards: object) -> list[object]:
    """The `cards` of each stage, from one value, a list, or text such as "18,33,all".

    None stands for whole, shuffled deals, and so "all" becomes None. The game checks the numbers.
    """
    if isinstance(cards, str):
        cards = cards.split(",")
    parts = cards if isinstance(cards, list | tuple | range) else [cards]
    if not parts:
        raise InputError("cards must name at least one start, such as 18 or 18,33,all")

    stages = []
    for part in parts:
        if not isinstance(part, str):
            stages.append(part)
        elif part.strip() == "all":
            stages.append(None)
        else:
            stages.append(parse_value(part.strip()))
    return stages


# Resuming


def resumed_options(folder: Path, game: str, given: Options) -> Options:
    """The options of the run in `folder`, together with those `given`, which must agree with them.

    A user's class is stored by name alone, and must be given again: nothing that the folder names
    is imported. The caller checks the network itself, once it has been made.
    """
    plan = read_plan(folder)
    if game != plan["game"]:
        raise _changed(folder, "game", plan["game"], game)

    stored = _stored_rules(folder, plan)
    code = _resumed_code(folder, plan, given)
    stored |= _stored_settings(folder, plan, code["algo"])
    stored["seed"] = plan["seed"]

    for name, value in given.items():
        if name not in stored or name in _MAY_CHANGE_ON_RESUMING:
            continue
        if name == "cards":
            value = _read_curriculum(value)
        elif name == "deals" and name not in plan["settings"] and value is not None:
            value = pool_text(value)
        elif isinstance(value, tuple):
            value = list(value)  # as it comes back from JSON
        if value != stored[name]:
            raise _changed(folder, name, stored[name], value)

    options = stored | given | code
    if is_users(code.get("network")):
        options["network_kwargs"] = _resumed_kwargs(folder, plan, options)
    return options


def _resumed_kwargs(folder: Path, plan: Plan, options: Options) -> Kwargs:
    """The keywords of a user's network. Any that are given again must be as they were."""
    recipe = read_recipe(options["network"], read_kwargs(options.get("network_kwargs", {})))
    stored = plan.get("network_kwargs", {})
    kwargs = stored | recipe.kwargs

    # Releases up to 0.2.0 stored neither a layout nor keywords, so there the user must be trusted.
    if "network_layout" in plan and kwargs != stored:
        started_with = as_call(plan.get("network", ""), stored)
        raise InputError(
            f"{folder} was started with network {started_with}, not {as_call(recipe.name, kwargs)}"
        )
    return kwargs


def _stored_rules(folder: Path, plan: Plan) -> Options:
    """Every option of the run's game, with `cards` as a curriculum."""
    try:
        rules = asdict(described_game(plan))
    except InputError as error:
        raise InputError(f"{folder / PLAN} is damaged: {error}") from None
    rules["cards"] = plan.get("curriculum", [rules.get("cards")])
    if plan.get("uniform_curriculum"):
        rules["uniform"] = True
    return rules


def _resumed_code(folder: Path, plan: Plan, given: Options) -> Options:
    """The `algo` to go on with, and the `network` unless it is built in."""
    algorithms = ALGORITHMS[plan["game"]]
    code = {name: given[name] for name in _CODE_OPTIONS if name in given}
    if plan["algo"] in algorithms:
        code.setdefault("algo", plan["algo"])
    if is_plain_name(plan.get("network")):
        code.setdefault("network", plan["network"])
    for name in _CODE_OPTIONS:
        if name in plan and name not in code:
            raise InputError(
                f"{folder} was started with the {name} {brief(plan.get(name))}: "
                f"name it again, as --{name}"
            )

    if isinstance(code.get("network"), list | tuple) and is_users(plan.get("network")):
        code["network"] = fitting_spec(folder / LATEST, code["network"])

    algo, trainer_type = _read_algo(plan["game"], code["algo"])
    if algo != plan["algo"] and trainer_type is not algorithms.get(plan["algo"]):
        raise _changed(folder, "algo", plan["algo"], algo)
    if plan["algo"] in algorithms:
        code["algo"] = plan["algo"]  # of an algorithm's two names, a run keeps its first
    return code


def _stored_settings(folder: Path, plan: Plan, algo: object) -> Options:
    """The run's settings, under their current names."""
    name, trainer_type = _read_algo(plan["game"], algo)
    settings_type = trainer_type.settings_type
    known = legacy.with_old_names(settings_type.model_fields)
    unknown = plan["settings"].keys() - known.keys()
    if unknown:
        raise InputError(
            f"{folder / PLAN} has a setting that {name} does not: {brief(min(unknown))}"
        )

    built_in = plan["algo"] in ALGORITHMS[plan["game"]]
    unstated = legacy.unstated_settings(settings_type, built_in)
    for unused in _unused_settings(plan["game"], plan["algo"], plan.get("network")):
        unstated.pop(unused, None)
    return unstated | legacy.with_current_names(plan["settings"])


def _changed(folder: Path, name: str, stored: object, given: object) -> InputError:
    return InputError(f"{folder} was started with {name} {brief(stored)}, not {brief(given)}")
