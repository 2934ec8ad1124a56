"""SOAP, an optimizer: Adam, run in the eigenbasis of each weight matrix's gradient covariances.

From Vyas and others, "SOAP: improving and stabilizing Shampoo using Adam" (2024). It departs from
the paper in two ways.

- Our matrices are small, so each basis is recomputed exactly, where the paper takes one step of
  power iteration.
- A gradient enters the covariances, and so a refreshed basis, before the step that it makes. The
  paper does that after the step.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_BETA1 = 0.9  # the decay of the gradient's mean
_BETA2 = 0.99  # the decay of its square, and of its covariances
_EPSILON = 1e-8
_REFRESH_EVERY = 32  # updates between eigendecompositions, once that many have been made
_LONGEST_SIDE = 512  # a longer side of a matrix is not rotated

# One parameter's state. It has Adam's "step", "mean" and "square", the last two in the rotated
# basis. If its rows are rotated, it has their basis "left" and their "left_covariance"; and
# likewise "right" for its columns.
_State = dict[str, Tensor]


def make_optimizer(
    name: str, parameters: Iterable[Tensor], weight_decay: float = 0.0
) -> torch.optim.Optimizer:
    """The optimizer that the `optimizer` setting names. The trainer sets its learning rate."""
    if name == "soap":
        return SOAP(parameters, weight_decay=weight_decay)
    return torch.optim.AdamW(parameters, weight_decay=weight_decay, fused=True)


class SOAP(torch.optim.Optimizer):
    """The SOAP optimizer. For a parameter that is not a matrix, it is AdamW.

    Args:
        parameters: the tensors to optimize.
        lr: the learning rate.
        weight_decay: decoupled, as in AdamW.
    """

    def __init__(
        self, parameters: Iterable[Tensor], lr: float = 1e-3, weight_decay: float = 0.0
    ) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weights in group["params"]:
                if weights.grad is None:
                    continue
                direction = _direction(_as_matrix(weights.grad), self.state[weights])
                weights.mul_(1 - group["lr"] * group["weight_decay"])
                weights.sub_(direction.view_as(weights), alpha=group["lr"])

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Keep the state as `step` makes it. Torch would give it its weights' dtype."""
        super().load_state_dict(state_dict)
        parameters = [weights for group in self.param_groups for weights in group["params"]]
        for index, state in state_dict["state"].items():
            weights = parameters[index]
            for name, tensor in state.items():
                if name != "step":
                    self.state[weights][name] = tensor.to(weights.device, copy=True).contiguous()


def _as_matrix(gradient: Tensor) -> Tensor:
    """The gradient as [rows, columns], in at least float32: 16 bits cannot follow a covariance."""
    gradient = torch.atleast_1d(gradient).to(torch.promote_types(gradient.dtype, torch.float32))
    return gradient.reshape(len(gradient), -1).contiguous()


def _direction(gradient: Tensor, state: _State) -> Tensor:
    """Update one parameter's state from its gradient [rows, columns], and return its step."""
    if not state:
        state.update(_initial_state(gradient))
    step = int(state["step"].add_(1))

    # Follow the covariances, and now and then their eigenvectors.
    if "left" in state:
        state["left_covariance"].addmm_(gradient, gradient.T, beta=_BETA2)
    if "right" in state:
        state["right_covariance"].addmm_(gradient.T, gradient, beta=_BETA2)
    if _refresh_is_due(step):
        _refresh_bases(state)

    # Adam, in the rotated basis.
    rotated = _rotate(gradient, state)
    mean = state["mean"].lerp_(rotated, 1 - _BETA1)
    square = state["square"].lerp_(rotated.square(), 1 - _BETA2)
    bias_correction = (1 - _BETA2**step) ** 0.5 / (1 - _BETA1**step)
    direction = mean / square.sqrt().add_(_EPSILON) * bias_correction
    return _rotate_back(direction, state)


def _initial_state(gradient: Tensor) -> _State:
    state = {
        "step": torch.zeros(()),
        "mean": torch.zeros_like(gradient),
        "square": torch.zeros_like(gradient),
    }
    is_matrix = min(gradient.shape) > 1
    for side, size in zip(("left", "right"), gradient.shape, strict=True):
        if is_matrix and size <= _LONGEST_SIDE:
            state[f"{side}_covariance"] = gradient.new_zeros(size, size)
            state[side] = torch.eye(size, dtype=gradient.dtype, device=gradient.device)
    return state


def _refresh_is_due(step: int) -> bool:
    """At steps 1, 2, 4, 8 and so on, while the covariances change fast, and then regularly."""
    if step < _REFRESH_EVERY:
        return step.bit_count() == 1
    return step % _REFRESH_EVERY == 0


def _refresh_bases(state: _State) -> None:
    """Make each basis its covariance's eigenvectors, and carry the mean over to the new bases."""
    mean = _rotate_back(state["mean"], state)
    for side in ("left", "right"):
        if side in state:
            # In doubles, as unused units leave a covariance singular. NaN would make `eigh` raise,
            # and it is the training loop that reports divergence.
            covariance = state[f"{side}_covariance"].nan_to_num().cpu().double()
            state[side].copy_(torch.linalg.eigh(covariance).eigenvectors)
    state["mean"] = _rotate(mean, state)


def _rotate(matrix: Tensor, state: _State) -> Tensor:
    if "left" in state:
        matrix = state["left"].T @ matrix
    if "right" in state:
        matrix = matrix @ state["right"]
    return matrix


def _rotate_back(matrix: Tensor, state: _State) -> Tensor:
    if "left" in state:
        matrix = state["left"] @ matrix
    if "right" in state:
        matrix = matrix @ state["right"].T
    return matrix
