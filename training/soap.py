"""SOAP, an optimizer: Adam, run in the eigenbasis of each weight matrix's gradient covariances.

From Vyas and others, "SOAP: improving and stabilizing Shampoo using Adam" (2024). Our matrices are small, so each
basis is recomputed exactly, where the paper takes one step of power iteration.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Literal

import torch
from torch import Tensor

_MOMENTUM, _DECAY = 0.9, 0.99  # of the gradient's mean, and of its square and covariances
_REFRESH_EVERY = 32  # updates between eigendecompositions, once that many have been made
_LONGEST_SIDE = 512  # a longer side of a matrix keeps its own basis


class SOAP(torch.optim.Optimizer):
    def __init__(
        self, parameters: Iterable[Tensor], lr: float = 1e-3, weight_decay: float = 0.0
    ) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weights in group["params"]:
                if weights.grad is not None:
                    direction = _direction(
                        torch.atleast_1d(weights.grad), self.state[weights]
                    ).view_as(weights)
                    weights.mul_(1 - group["lr"] * group["weight_decay"]).sub_(
                        direction, alpha=group["lr"]
                    )


OptimizerName = Literal["soap", "adam"]
OPTIMIZERS: dict[OptimizerName, Callable[..., torch.optim.Optimizer]] = {
    "soap": SOAP,
    "adam": partial(torch.optim.AdamW, fused=True),
}


def _direction(gradient: Tensor, state: dict[str, Any]) -> Tensor:
    """Adam's update for one parameter. Both of its moments are kept in the rotated basis."""
    gradient = gradient.reshape(len(gradient), -1)
    if not state:
        state.update(
            step=torch.zeros(()), mean=torch.zeros_like(gradient), square=torch.zeros_like(gradient)
        )
        for side, size in zip(("left", "right"), gradient.shape, strict=True):
            if min(gradient.shape) > 1 and size <= _LONGEST_SIDE:
                state[f"{side}_covariance"] = gradient.new_zeros(size, size)
                state[side] = torch.eye(size, device=gradient.device)
    step = int(state["step"].add_(1))
    sides = {
        side: rows for side, rows in (("left", gradient), ("right", gradient.T)) if side in state
    }
    for side, rows in sides.items():
        state[f"{side}_covariance"].addmm_(rows, rows.T, beta=_DECAY)
    if step % _REFRESH_EVERY == 0 or (step < _REFRESH_EVERY and step.bit_count() == 1):
        mean = _rotate(state["mean"], state, back=True)
        for side in (
            sides
        ):  # in doubles, as unused units leave a covariance singular; NaN is reported by the loop
            state[side].copy_(
                torch.linalg.eigh(state[f"{side}_covariance"].nan_to_num().cpu().double())[1]
            )
        state["mean"] = _rotate(mean, state)
    gradient = _rotate(gradient, state)
    mean = state["mean"].lerp_(gradient, 1 - _MOMENTUM)
    square = state["square"].lerp_(gradient.square(), 1 - _DECAY)
    correction = (1 - _DECAY**step) ** 0.5 / (1 - _MOMENTUM**step)
    return _rotate(mean / square.sqrt().add_(1e-8) * correction, state, back=True)


def _rotate(matrix: Tensor, state: dict[str, Any], back: bool = False) -> Tensor:
    if "left" in state:
        matrix = (state["left"] if back else state["left"].T) @ matrix
    if "right" in state:
        matrix = matrix @ (state["right"].T if back else state["right"])
    return matrix
