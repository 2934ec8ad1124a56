"""The public names, their members and their arguments."""

import inspect
from importlib import import_module

import gymnasium
import pettingzoo

from blackhole_rl.envs import make_game

from .answers import stable
from .envs import PENCIL, SOLITAIRE

PACKAGES = ("", ".envs", ".agents", ".evaluation", ".training", ".play", ".cli")
ITSELF = ""  # in place of a member's name, for the arguments of the function or class itself

GAME_METHODS = (
    "initial",
    "legal",
    "player",
    "done",
    "step",
    "observe",
    "view",
    "decode",
    "key",
    "standard_actions",
)
GAME_ATTRIBUTES = ("standard", "name", "rules", "actions", "observation_size")

PRIVATE_ENV_ATTRIBUTES = {"game"}

# Of these, only the members that the docs list are public.
DOCUMENTED_MEMBERS = {
    "blackhole_rl.envs.Game": GAME_METHODS,
    "make_game pencil": GAME_METHODS + GAME_ATTRIBUTES,
    "make_game solitaire": GAME_METHODS + GAME_ATTRIBUTES,
    "blackhole_rl.training.Trainer": (
        "settings_type",
        "acts_by",
        "initial",
        "begin_interval",
        "train_iteration",
        "memory",
        "restore_memory",
    ),
    "blackhole_rl.training.Settings": (),  # its fields are its arguments
}


def public_objects():
    """Everything in an `__all__`, and a game and an env of each kind, by name."""
    objects = {}
    for suffix in PACKAGES:
        package = import_module(f"blackhole_rl{suffix}")
        for name in package.__all__:
            objects[f"{package.__name__}.{name}"] = getattr(package, name)

    for game in ("pencil", "solitaire"):
        objects[f"make_game {game}"] = make_game(game)
    for env_id in (PENCIL, SOLITAIRE):
        objects[f"make {env_id}"] = gymnasium.make(env_id).unwrapped
        objects[f"make_vec {env_id}"] = gymnasium.make_vec(env_id, 2).unwrapped
    objects[f"aec {PENCIL}"] = pettingzoo.make("aec", PENCIL).unwrapped
    return objects


def describe(name, thing):
    """The arguments of a public object, and of each of its members."""
    description = {ITSELF: arguments(thing)}
    for member in DOCUMENTED_MEMBERS.get(name, own_members(thing)):
        description[member] = arguments(getattr(thing, member, None))
    return description


def own_members(thing):
    """The public attributes that we give a class or an env, and not those that a library does."""
    kind = thing if inspect.isclass(thing) else type(thing)
    our_classes = [base for base in kind.__mro__ if base.__module__.startswith("blackhole_rl")]

    names = set()
    for base in our_classes:
        names.update(vars(base))
        names.update(inspect.get_annotations(base))
    if our_classes and not inspect.isclass(thing):
        names.update(vars(thing))
        names -= PRIVATE_ENV_ATTRIBUTES
    return sorted(name for name in names if not name.startswith("_"))


def has_member(thing, member):
    """Whether it has the attribute, or is a class that declares such a field."""
    if hasattr(thing, member):
        return True
    bases = getattr(thing, "__mro__", ())
    return any(member in inspect.get_annotations(base) for base in bases)


def arguments(thing):
    """What a caller may rely on for each argument. None for what is not a function or a class."""
    if not inspect.isroutine(thing) and not inspect.isclass(thing):
        return None
    try:
        parameters = inspect.signature(thing).parameters.values()
    except ValueError:  # an exception's, which is Python's own
        return None

    described = {}
    for position, parameter in enumerate(parameters):
        if parameter.kind is parameter.VAR_POSITIONAL:
            described["*"] = {"by name": True, "optional": True}
        elif parameter.kind is parameter.VAR_KEYWORD:
            described["**"] = {"by name": True, "optional": True}
        else:
            described[parameter.name] = _describe_parameter(parameter, position)
    return described


def _describe_parameter(parameter, position):
    facts = {}
    if parameter.kind is not parameter.KEYWORD_ONLY:
        facts["position"] = position
    if parameter.kind is not parameter.POSITIONAL_ONLY:
        facts["by name"] = True
    if parameter.default is not parameter.empty:
        facts["optional"] = True
    if isinstance(parameter.default, int | float | str | tuple | None):
        facts["default"] = stable(parameter.default)
    return facts
