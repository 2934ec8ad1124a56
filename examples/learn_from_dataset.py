"""Learn from the solver's labels, in plain torch.

    python examples/learn_from_dataset.py TRAIN.npz TEST.npz [EPOCHS]

`blackhole dataset` makes the two files, for either game.
"""

import sys

import numpy as np
import torch
from torch import nn

WIDTH = 256
BATCH_SIZE = 128
LEARNING_RATE = 0.002
WORSE_THAN_A_LOSS = -2  # a move's value is from -1 to 1, or NaN if it is illegal


def read(path):
    """A data set's observations [positions, size], and masks and values [positions, actions]."""
    with np.load(path) as stored:
        observations = torch.from_numpy(stored["observations"])
        masks = torch.from_numpy(stored["action_masks"])
        values = torch.from_numpy(stored["action_values"])
    return observations, masks, values


def accuracy(scores, masks, values):
    """How often the legal move of the highest score is a best one, where the choice matters.

    Each argument is [positions, actions].
    """
    best_values = values.nan_to_num(WORSE_THAN_A_LOSS).amax(dim=1, keepdim=True)
    is_best = values == best_values
    is_mistake = masks & ~is_best
    choice_matters = is_mistake.any(dim=1)

    chosen = scores.masked_fill(~masks, -torch.inf).argmax(dim=1, keepdim=True)
    chose_a_best = is_best.gather(1, chosen)
    return chose_a_best[choice_matters].float().mean().item()


observations, masks, values = read(sys.argv[1])
test_observations, test_masks, test_values = read(sys.argv[2])
epochs = int(sys.argv[3]) if len(sys.argv) > 3 else 10

torch.manual_seed(0)
network = nn.Sequential(
    nn.Linear(observations.shape[1], WIDTH),
    nn.ReLU(),
    nn.Linear(WIDTH, WIDTH),
    nn.ReLU(),
    nn.Linear(WIDTH, masks.shape[1]),
)
optimizer = torch.optim.AdamW(network.parameters(), lr=LEARNING_RATE)

random_scores = torch.rand(test_masks.shape)
print(f"Random moves: {accuracy(random_scores, test_masks, test_values):.1%}")

for epoch in range(1, epochs + 1):
    for batch in torch.randperm(len(observations)).split(BATCH_SIZE):
        # Each legal move's logit predicts that move's result, from 0 for a loss to 1 for a win.
        legal = masks[batch]
        logits = network(observations[batch])
        results = (values[batch] + 1) / 2
        loss = nn.functional.binary_cross_entropy_with_logits(logits[legal], results[legal])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    with torch.no_grad():
        scores = network(test_observations)
    print(f"Epoch {epoch}: {accuracy(scores, test_masks, test_values):.1%}")
