"""Every training setting, with its range, its meaning and its defaults.

The flags of `blackhole train` and the table in docs/training.md are made from these classes, so
this module imports neither torch nor a game.

A setting takes its value from the last of these that has one:

1. the default in the algorithm's class;
2. the `PRESETS` that apply to the game and the network;
3. the user, in a TOML file and then in arguments.
"""

import math
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StrictBool, ValidationError, model_validator

from ..core.checks import InputError, brief

# Settings that are each in range can still multiply to more than memory holds. These limits come
# to a few gigabytes.
_LARGEST_PRODUCTS = {
    ("envs", "rollout_steps"): 2**22,
    ("games", "simulations"): 2**22,
    ("positions", "early_share"): 2**18,
    ("width", "layers"): 2**13,
    ("envs", "width"): 2**23,
    ("batch_size", "width", "layers"): 2**23,
}


def _number(lowest: float, highest: float, description: str) -> object:
    """The range and the meaning of a numeric setting. Text is not read as a number."""
    return Field(strict=True, ge=lowest, le=highest, description=description)


# The settings that more than one class gives a default to.
Steps = Annotated[int, _number(1, 10**12, "Moves to learn from; for distill, positions to solve.")]
CheckpointEvery = Annotated[int, _number(1, 10**12, "Steps between evaluations and checkpoints.")]
EvaluationGames = Annotated[int, _number(2, 10**6, "Games in each evaluation.")]
Width = Annotated[int, _number(1, 2048, "Units in a layer of the network.")]
Layers = Annotated[int, _number(1, 32, "Layers of the network.")]
BatchSize = Annotated[int, _number(1, 2**20, "Examples in a gradient step.")]
LearningRate = Annotated[float, _number(0, 1, "At the start; it falls linearly to about zero.")]
OptimizerName = Annotated[Literal["soap", "adam"], Field(description="Either soap or adam.")]
Envs = Annotated[int, _number(1, 65_536, "Games played at once.")]
RolloutSteps = Annotated[int, _number(1, 4096, "Steps in each env between updates.")]
TDLambda = Annotated[float, _number(0, 1, "0 trusts the next estimate, and 1 the game's result.")]
BufferSize = Annotated[int, _number(1, 10**8, "The newest examples kept in the replay buffer.")]
ReplayRatio = Annotated[float, _number(0, 1000, "Examples learned from, for each step.")]
Augment = Annotated[
    StrictBool, Field(description="Learn from each position under a random symmetry of the game.")
]


# With a few hundred, noise may pick as the best a checkpoint that is two points worse.
_VALIDATION_GAMES = 2000


class Settings(BaseModel):
    """The settings that the training loop reads.

    An algorithm adds its own as pydantic fields of a subclass.

    Attributes:
        before: values for settings that a resumed run does not have, as it is older than they are.
    """

    model_config = ConfigDict(
        frozen=True, extra="forbid", populate_by_name=True, loc_by_alias=False
    )
    before: ClassVar[dict[str, Any]] = {}

    steps: Steps = 300_000
    checkpoint_every: CheckpointEvery = 50_000
    evaluation_games: EvaluationGames = 1000
    threads: Annotated[
        int, _number(1, 64, "Torch's threads, for updates. A run repeats only with as many.")
    ] = 1
    keep_checkpoints: Annotated[
        StrictBool, Field(description="Keep every checkpoint, and not just the best and the last.")
    ] = False
    width: Width = 128
    layers: Layers = 2

    @model_validator(mode="after")
    def _check_memory(self) -> Self:
        for names, largest in _LARGEST_PRODUCTS.items():
            values = [getattr(self, name, 0) for name in names]
            if math.prod(values) > largest:
                product = " x ".join(names)
                factors = " x ".join(map(str, values))
                raise InputError(f"{product} must be at most {largest:,}, not {factors}")
        return self

    def updated(self, changes: Mapping[str, Any]) -> Self:
        """Make a copy with some settings changed.

        Args:
            changes: new values, by name. NumPy's numbers become Python's.

        Returns:
            The copy.

        Raises:
            ValueError: a name is unknown, or a value is out of range. The message is one line.
        """
        values = self.model_dump(by_alias=True)
        for name, value in changes.items():
            is_scalar_array = getattr(value, "shape", None) == ()
            values[name] = value.item() if is_scalar_array else value
        try:
            return self.model_validate(values)
        except ValidationError as error:
            raise InputError(_first_cause(error, type(self))) from None


def _first_cause(error: ValidationError, settings_type: type[Settings]) -> str:
    """The first of pydantic's complaints, as one line in the style of our other messages."""
    complaint = error.errors()[0]
    name = ".".join(map(str, complaint["loc"]))
    if complaint["type"] == "extra_forbidden":
        known = ", ".join(settings_type.model_fields)
        return f"unknown setting {brief(name)}; the settings are {known}"

    if complaint["type"] == "missing":
        return f"the setting {name} has no default, and must be given"

    cause = complaint["msg"].removeprefix("Value error, ")
    if not name:  # it is about several settings together, and names them itself
        return cause
    return f"{name} {cause.replace('Input should', 'must')}, not {brief(complaint['input'])}"


class PPOSettings(Settings):
    """The settings of `ppo`. The defaults are the pencil game's."""

    evaluation_games: EvaluationGames = _VALIDATION_GAMES
    augment: Augment = False
    width: Width = 32
    # PPO normalizes the advantages in a batch, which takes at least two.
    envs: Annotated[Envs, Field(ge=2)] = 256
    rollout_steps: RolloutSteps = 16
    batch_size: Annotated[BatchSize, Field(ge=2)] = 512
    epochs: Annotated[int, _number(1, 1000, "Passes over each rollout.")] = 2
    learning_rate: LearningRate = 2e-3
    gamma: Annotated[float, _number(0, 1, "The discount.")] = 1.0
    gae_lambda: Annotated[float, _number(0, 1, "GAE's lambda.")] = 0.8
    clip_range: Annotated[float, _number(0, 10, "The clip on the probability ratio.")] = 0.2
    entropy_weight: Annotated[float, _number(0, 10, "The weight of the entropy bonus.")] = 0.01
    baseline_share: Annotated[
        float, _number(0, 1, "The share of rollouts against baselines, in the pencil game.")
    ] = 0.4
    opponent_pool: Annotated[
        int, _number(1, 1000, "Checkpoints kept as opponents, in the pencil game.")
    ] = 8

    @model_validator(mode="after")
    def _check_last_batch(self) -> Self:
        last_batch = (self.envs * self.rollout_steps) % self.batch_size
        if last_batch == 1:
            raise InputError(
                f"batch_size {self.batch_size} leaves a last batch of one step out of {self.envs} "
                f"envs x {self.rollout_steps} rollout_steps, and PPO cannot normalize its "
                "advantage: choose another size"
            )
        return self


class ReplaySettings(Settings):
    """The settings that `alphazero` and `distill` share."""

    evaluation_games: EvaluationGames = _VALIDATION_GAMES
    augment: Augment = False
    optimizer: OptimizerName = "soap"
    features: Annotated[
        Literal["chances", "bounds"],
        Field(description="What the built-in network reads: chances or bounds."),
    ] = "chances"
    width: Width = 48
    layers: Layers = 3
    buffer_size: BufferSize = 100_000
    replay_ratio: ReplayRatio = 4.0
    batch_size: BatchSize = 384
    learning_rate: LearningRate = 3e-3
    weight_decay: Annotated[float, _number(0, 10, "Decoupled weight decay, as in AdamW.")] = 0.02


class AlphaZeroSettings(ReplaySettings):
    """The settings of `alphazero`. A step is a searched move."""

    steps: Steps = 200_000
    buffer_size: BufferSize = 50_000
    games: Annotated[int, _number(1, 65_536, "Games in an iteration.")] = 128
    simulations: Annotated[int, _number(1, 10_000, "The search's budget for a move.")] = 18
    considered: Annotated[int, _number(2, 64, "Moves that the search weighs at its root.")] = 8
    random_opening: Annotated[
        float, _number(0, 1, "The most of a game that is played at random, as a share.")
    ] = 0.5
    td_lambda: TDLambda = 0.6


class DistillSettings(ReplaySettings):
    """The settings of `distill`. A step is a solved position."""

    steps: Steps = 360_000
    checkpoint_every: CheckpointEvery = 20_000
    width: Width = 64
    layers: Layers = 5
    buffer_size: BufferSize = 400_000
    replay_ratio: ReplayRatio = 16.0
    positions: Annotated[int, _number(1, 10**6, "Positions solved in an iteration.")] = 2000
    candidates: Annotated[int, _number(1, 16, "Positions sampled, for each one solved.")] = 4
    most_empty: Annotated[int, _number(2, 21, "The most empty circles in a solved position.")] = 14
    early_share: Annotated[
        float, _number(0, 10, "Positions labelled by the network, for each one solved.")
    ] = 0.4
    child_share: Annotated[
        float, _number(0, 1, "The share of cheaply solved children that may be kept too.")
    ] = 0.1
    opening_lines: Annotated[
        int, _number(0, 10_000, "The network's own opening lines solved in an iteration.")
    ] = 0


class TDSettings(Settings):
    """The settings of `td`. The defaults are the open solitaire's."""

    steps: Steps = 3_000_000
    checkpoint_every: CheckpointEvery = 500_000
    evaluation_games: EvaluationGames = 4000
    augment: Augment = False
    architecture: Annotated[
        Literal["position", "ring"],
        Field(description="The built-in network: position, or ring for the hidden game."),
    ] = "position"
    layers: Layers = 1
    envs: Envs = 512
    rollout_steps: RolloutSteps = 16
    batch_size: BatchSize = 384
    optimizer: OptimizerName = "soap"
    learning_rate: LearningRate = 4e-3
    td_lambda: TDLambda = 0.6
    exploration: Annotated[
        float, _number(0, 100, "The scale of Gumbel noise on the log of each move's value.")
    ] = 0.1


ALGORITHM_SETTINGS: dict[str, type[Settings]] = {
    "ppo": PPOSettings,
    "alphazero": AlphaZeroSettings,
    "distill": DistillSettings,
    "td": TDSettings,
}

# Changes to the defaults above. A trainer gives its game's preset from `defaults`. Over that goes
# its preset for "graph", from `graph_defaults`, or its `plain_defaults` for "mlp" or a user's.
PRESETS: dict[str, dict[str, Any]] = {
    "solitaire ppo": {
        "steps": 1_500_000,
        "checkpoint_every": 150_000,
        "width": 128,
        "envs": 512,
        "batch_size": 1024,
    },
    # With cards face down, luck makes the targets and the evaluation noisier.
    "hidden td": {
        "steps": 12_000_000,
        "checkpoint_every": 2_000_000,
        "evaluation_games": 10_000,
        "envs": 1024,
        "batch_size": 1024,
        "learning_rate": 2e-3,
        "td_lambda": 0.4,
    },
    "plain pencil ppo": {
        "steps": 1_000_000,
        "checkpoint_every": 100_000,
        "width": 128,
        "envs": 512,
        "batch_size": 1024,
    },
    "plain solitaire ppo": {"steps": 3_000_000, "checkpoint_every": 300_000},
    "plain alphazero and distill": {"width": 256, "layers": 3, "learning_rate": 2e-3},
    "plain td": {"layers": 2},
    "graph": {"width": 48, "layers": 3},  # under a user's algorithm
    "graph pencil ppo": {
        "steps": 600_000,
        "width": 32,
        "layers": 2,
        "envs": 256,
        "batch_size": 512,
        "learning_rate": 4e-3,
    },
    "graph solitaire ppo": {"layers": 1},
    "graph alphazero": {"steps": 150_000, "width": 32, "layers": 2, "learning_rate": 1e-2},
    "graph distill": {"width": 48, "layers": 3, "learning_rate": 6e-3},
    "graph td": {"steps": 2_500_000, "layers": 1},
    "graph hidden td": {"layers": 1},
}
