"""Torch modules as people write them, each with one feature that plain layers lack."""

import warnings

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.utils import parametrizations

WIDTH = 8


class Plain(nn.Module):
    """A subclass changes the `middle` of it."""

    def __init__(self, observation_size, actions):
        super().__init__()
        self.first = nn.Linear(observation_size, WIDTH)
        self.middle = self.make_middle()
        self.policy = nn.Linear(WIDTH, actions)
        self.value = nn.Linear(WIDTH, 1)

    def make_middle(self):
        return nn.Linear(WIDTH, WIDTH)

    def hidden(self, observations):
        return self.middle(self.first(observations)).tanh()

    def forward(self, observations):
        hidden = self.hidden(observations)
        return self.policy(hidden), self.value(hidden).squeeze(1)


class Normalized(Plain):
    def make_middle(self):
        return nn.Sequential(
            nn.BatchNorm1d(WIDTH), nn.LayerNorm(WIDTH), nn.GroupNorm(2, WIDTH), nn.RMSNorm(WIDTH)
        )


class Parametrized(Plain):
    def make_middle(self):
        return nn.Sequential(
            parametrizations.weight_norm(nn.Linear(WIDTH, WIDTH)),
            parametrizations.spectral_norm(nn.Linear(WIDTH, WIDTH)),
            parametrizations.orthogonal(nn.Linear(WIDTH, WIDTH)),
        )


class Hooked(Plain):
    """Torch's older normalizations, which keep a weight that they have worked out."""

    def make_middle(self):
        with warnings.catch_warnings(action="ignore"):  # it is deprecated
            normalized = nn.utils.weight_norm(nn.Linear(WIDTH, WIDTH))
        return nn.Sequential(normalized, nn.utils.spectral_norm(nn.Linear(WIDTH, WIDTH)))


class Double(Plain):
    def __init__(self, observation_size, actions):
        super().__init__(observation_size, actions)
        self.double()


class Bfloat16(Plain):
    def __init__(self, observation_size, actions):
        super().__init__(observation_size, actions)
        self.bfloat16()


class MixedDtypes(Plain):
    def make_middle(self):
        return nn.Linear(WIDTH, WIDTH).double()

    def hidden(self, observations):
        return self.middle(self.first(observations).double()).float()


class Autocast(Plain):
    def forward(self, observations):
        with torch.autocast("cpu", torch.bfloat16):
            return super().forward(observations)


class ChannelsLast(Plain):
    def make_middle(self):
        layers = [nn.Unflatten(1, (2, 2, 2)), nn.Conv2d(2, WIDTH, 2), nn.Flatten()]
        return nn.Sequential(*layers).to(memory_format=torch.channels_last)


class Transposed(Plain):
    def make_middle(self):
        layer = nn.Linear(WIDTH, WIDTH)
        layer.weight = nn.Parameter(layer.weight.detach().T)
        return layer


def compiled(observation_size, actions):
    return torch.compile(Plain(observation_size, actions), backend="eager")


class PartlyCompiled(Plain):
    def make_middle(self):
        return torch.compile(nn.Linear(WIDTH, WIDTH), backend="eager")


def scripted(observation_size, actions):
    if not hasattr(torch.jit, "script"):
        pytest.skip("this torch has no TorchScript")
    with warnings.catch_warnings(action="ignore"):  # it is deprecated
        return torch.jit.script(Plain(observation_size, actions))


class KeptTensors(Plain):
    def hidden(self, observations):
        hidden = super().hidden(observations)
        self.for_debugging = {"activations": [hidden]}
        return hidden


class CachedTables(Plain):
    """Grows one table as an attribute and one as a buffer, as position codes are grown."""

    def __init__(self, observation_size, actions):
        super().__init__(observation_size, actions)
        self.scale = torch.ones(0, 1)
        self.register_buffer("shift", None)

    def hidden(self, observations):
        batch = len(observations)
        if len(self.scale) < batch:
            self.scale = torch.full((batch, 1), 0.5)
        if self.shift is None or len(self.shift) < batch:
            self.shift = torch.full((batch, 1), 0.1)
        return super().hidden(observations) * self.scale[:batch] + self.shift[:batch]


class CachedWeights(Plain):
    """Works out its weights once for each stretch of play."""

    cached = None

    def hidden(self, observations):
        if self.training:
            self.cached = None
            return self.first(observations) @ self.middle.weight.tanh()
        if self.cached is None:
            self.cached = self.middle.weight.tanh()
        return self.first(observations) @ self.cached


class ExtraState(Plain):
    """Its outputs depend on how many updates it has had."""

    updates = 0

    def hidden(self, observations):
        self.updates += self.training
        return super().hidden(observations) * (1 + 1 / (1 + self.updates))

    def get_extra_state(self):
        return {"updates": self.updates, "notes": ("any", np.arange(2), {3: torch.ones(1)})}

    def set_extra_state(self, state):
        self.updates = state["updates"]


class RunningMean(Plain):
    """Follows its inputs in every call, even in evaluation mode."""

    def __init__(self, observation_size, actions):
        super().__init__(observation_size, actions)
        self.register_buffer("mean", torch.zeros(observation_size))

    def hidden(self, observations):
        self.mean.lerp_(observations.mean(0), 0.01)
        return super().hidden(observations - self.mean)


class Tied(Plain):
    def make_middle(self):
        first = nn.Linear(WIDTH, WIDTH)
        second = nn.Linear(WIDTH, WIDTH)
        second.weight = first.weight
        return nn.Sequential(first, second, first)


class Dropout(Plain):
    def make_middle(self):
        return nn.Dropout(0.3)


class AlwaysRandom(Plain):
    def hidden(self, observations):
        hidden = super().hidden(observations)
        return hidden + 0.01 * torch.randn_like(hidden)


class UnsavedConstant(Plain):
    def __init__(self, observation_size, actions):
        super().__init__(observation_size, actions)
        self.projection = torch.randn(WIDTH, WIDTH)

    def hidden(self, observations):
        return super().hidden(observations) @ self.projection


class SparseBuffer(Plain):
    def __init__(self, observation_size, actions):
        super().__init__(observation_size, actions)
        self.register_buffer("edges", torch.eye(WIDTH).roll(1, 0).to_sparse())

    def hidden(self, observations):
        return torch.sparse.mm(self.edges, super().hidden(observations).T).T


class ExpandedBuffer(Plain):
    def __init__(self, observation_size, actions):
        super().__init__(observation_size, actions)
        self.register_buffer("rows", torch.tensor([[0.0], [1.0]]).expand(2, WIDTH // 2))

    def hidden(self, observations):
        return super().hidden(observations) + self.rows.flatten()


class LazyAndFrozen(Plain):
    def make_middle(self):
        frozen = nn.Linear(WIDTH, WIDTH).requires_grad_(False)
        return nn.Sequential(frozen, nn.LazyLinear(WIDTH))


class Attention(Plain):
    def make_middle(self):
        layer = nn.TransformerEncoderLayer(4, 2, dim_feedforward=4, batch_first=True)
        return nn.Sequential(nn.Unflatten(1, (2, 4)), layer, nn.Flatten())


class Squeezed(Plain):
    def forward(self, observations):
        logits, values = super().forward(observations)
        return logits.squeeze(), values.squeeze()


MODULES = [
    Normalized,
    Parametrized,
    Hooked,
    Double,
    Bfloat16,
    MixedDtypes,
    Autocast,
    ChannelsLast,
    Transposed,
    compiled,
    PartlyCompiled,
    scripted,
    KeptTensors,
    CachedTables,
    CachedWeights,
    ExtraState,
    RunningMean,
    Tied,
    Dropout,
    AlwaysRandom,
    UnsavedConstant,
    SparseBuffer,
    ExpandedBuffer,
    LazyAndFrozen,
    Attention,
    Squeezed,
]
