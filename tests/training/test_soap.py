import torch

from blackhole_rl.training.soap import OPTIMIZERS


def error_after_fitting(name):
    """Least squares on inputs so correlated that no scaling of single weights can help."""
    generator = torch.Generator().manual_seed(0)
    rotation = torch.linalg.qr(torch.randn(12, 12, generator=generator))[0]
    inputs = torch.randn(200, 12, generator=generator) * torch.logspace(0, -2, 12) @ rotation
    wanted = torch.randn(12, 4, generator=generator)
    weights = torch.zeros(12, 4, requires_grad=True)
    optimizer = OPTIMIZERS[name]([weights], lr=0.05, weight_decay=0.0)
    for _ in range(200):
        optimizer.zero_grad()
        (inputs @ (weights - wanted)).square().mean().backward()
        optimizer.step()
    return (weights - wanted).norm() / wanted.norm()


def test_it_fits_an_ill_conditioned_problem_that_adam_cannot():
    assert error_after_fitting("soap") < 0.1 < error_after_fitting("adam")


def test_it_is_adamw_for_parameters_that_are_not_matrices_and_skips_unused_ones():
    ours, theirs = (
        [torch.ones(shape, requires_grad=True) for shape in [(), (3,), (2, 2)]] for _ in range(2)
    )
    soap = OPTIMIZERS["soap"](ours, lr=0.1, weight_decay=0.1)
    adam = torch.optim.AdamW(theirs, lr=0.1, betas=(0.9, 0.99), weight_decay=0.1)
    for optimizer, (scalar, vector, _) in [(soap, ours), (adam, theirs)] * 5:
        optimizer.zero_grad()
        (scalar * vector - torch.arange(3)).square().sum().backward()
        optimizer.step()
    torch.testing.assert_close(ours, theirs)
