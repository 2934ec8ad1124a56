"""The SOAP optimizer, beside Adam."""

import torch

from blackhole_rl.training.soap import SOAP, make_optimizer


def error_after_fitting(name):
    """Least squares on inputs so correlated that no scaling of single weights can help."""
    generator = torch.Generator().manual_seed(0)
    rotation, _ = torch.linalg.qr(torch.randn(12, 12, generator=generator))
    scales = torch.logspace(0, -2, 12)
    inputs = (torch.randn(200, 12, generator=generator) * scales) @ rotation
    wanted = torch.randn(12, 4, generator=generator)

    weights = torch.zeros(12, 4, requires_grad=True)
    optimizer = make_optimizer(name, [weights])
    optimizer.param_groups[0]["lr"] = 0.05
    for _ in range(200):
        optimizer.zero_grad()
        loss = (inputs @ (weights - wanted)).square().mean()
        loss.backward()
        optimizer.step()
    return (weights - wanted).norm() / wanted.norm()


def test_it_fits_an_ill_conditioned_problem_that_adam_cannot():
    assert error_after_fitting("soap") < 0.1
    assert error_after_fitting("adam") > 0.1


def parameters_after_five_steps(optimizer_type, **options):
    scalar = torch.ones((), requires_grad=True)
    vector = torch.ones(3, requires_grad=True)
    unused = torch.ones(2, 2, requires_grad=True)
    optimizer = optimizer_type([scalar, vector, unused], lr=0.1, weight_decay=0.1, **options)
    for _ in range(5):
        optimizer.zero_grad()
        loss = (scalar * vector - torch.arange(3)).square().sum()
        loss.backward()
        optimizer.step()
    return scalar, vector, unused


def test_it_is_adamw_for_parameters_that_are_not_matrices_and_skips_unused_ones():
    ours = parameters_after_five_steps(SOAP)
    theirs = parameters_after_five_steps(torch.optim.AdamW, betas=(0.9, 0.99))
    torch.testing.assert_close(ours, theirs)
