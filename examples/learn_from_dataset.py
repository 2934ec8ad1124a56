"""Learn from the solver's labels in plain torch: python examples/learn_from_dataset.py TRAIN.npz TEST.npz [EPOCHS]"""

import sys

import numpy as np
import torch
from torch import nn


def read(path):
    with np.load(path) as stored:
        return [
            torch.from_numpy(stored[name])
            for name in ("observations", "action_masks", "action_values")
        ]


def accuracy(scores, masks, values):
    """How often the move with the highest score is a best one, among positions where the choice matters."""
    best = values == values.nan_to_num(-2).amax(1, keepdim=True)
    chosen = scores.masked_fill(~masks, -torch.inf).argmax(1, keepdim=True)
    return best.gather(1, chosen)[(best != masks).any(1)].float().mean().item()


torch.manual_seed(0)
observations, masks, values = read(sys.argv[1])
test_observations, test_masks, test_values = read(sys.argv[2])
epochs = int(sys.argv[3]) if len(sys.argv) > 3 else 10
network = nn.Sequential(
    nn.Linear(observations.shape[1], 256),
    nn.ReLU(),
    nn.Linear(256, 256),
    nn.ReLU(),
    nn.Linear(256, masks.shape[1]),
)
optimizer = torch.optim.AdamW(network.parameters(), lr=0.002)

print(f"Random moves: {accuracy(torch.rand(test_masks.shape), test_masks, test_values):.1%}")
for epoch in range(1, epochs + 1):
    for batch in torch.randperm(len(observations)).split(128):
        legal = masks[
            batch
        ]  # each legal move's logit predicts its own result; the others' values are NaN
        logits, targets = network(observations[batch])[legal], (values[batch][legal] + 1) / 2
        optimizer.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(logits, targets).backward()
        optimizer.step()
    with torch.no_grad():
        print(f"Epoch {epoch}: {accuracy(network(test_observations), test_masks, test_values):.1%}")
