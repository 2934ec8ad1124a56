"""What a user's Trainer may do, and the slips that are named at the start."""

from collections import deque

import numpy as np
import pytest
import torch
from tiny_runs import weights
from torch import nn
from torch.optim.lr_scheduler import (
    ChainedScheduler,
    ConstantLR,
    CosineAnnealingLR,
    LinearLR,
    MultiStepLR,
    OneCycleLR,
    SequentialLR,
)

from blackhole_rl.evaluation.runs import read_log
from blackhole_rl.training import Settings, Trainer, train

OPTIONS = {"cards": 6, "evaluation_games": 2, "steps": 4, "checkpoint_every": 2, "width": 4}


class Counting(Trainer):
    metrics = {}

    def train_iteration(self):
        self.steps += 1
        return self.metrics


def variant(**members):
    return type("Mine", (Counting,), members)


def init_that_sets(**attributes):
    def init(self, game, settings, network):
        Trainer.__init__(self, game, settings, network)
        vars(self).update(attributes)

    return init


class HiddenSettings(Settings):
    hidden: int = 64


class TauSettings(Settings):
    tau: float


SLIPS = [
    (variant(acts_by="values"), "Mine.acts_by must be one of"),
    (variant(settings_type=dict), "must be a subclass of Settings"),
    (variant(settings_type=HiddenSettings), "called hidden, which is an option of train"),
    (variant(settings_type=TauSettings), "tau has no default, and must be given"),
    (variant(defaults=lambda self, game: Settings()), "must be a classmethod"),
    (variant(defaults=classmethod(lambda cls, game: {})), "must return its settings"),
    (variant(__init__=lambda self, game: None), r"takes \(self, game, settings, network\)"),
    (variant(__init__=lambda self, *arguments: None), r"must call super\(\).__init__"),
    (variant(__init__=init_that_sets(network=nn.Linear(1, 1))), "must stay the network"),
    (variant(__init__=init_that_sets(optimizer=[])), "must be one torch optimizer"),
    (variant(__init__=init_that_sets(steps=0, memory=list)), "memory must return a dict"),
    (variant(begin_interval=lambda self: None), r"takes \(self, rng\)"),
    (variant(metrics=None), "must return a dict of numbers, not None"),
    (variant(metrics={"loss": None}), "'loss' is None"),
    (variant(metrics={"phase": "1"}), "'phase' is '1'"),
    (variant(metrics={"losses": torch.ones(2)}), "'losses' is tensor"),
    (variant(train_iteration=lambda self: setattr(self, "steps", np.ones(2))), "one number"),
    (variant(memory=lambda self: {"count": 1}), "no restore_memory"),
    (variant(memory=lambda self: {"f": print}, restore_memory=lambda *_: None), "cannot be saved"),
    (variant(agent=lambda self: None), "must return an agent"),
]


@pytest.mark.parametrize(("trainer", "cause"), SLIPS, ids=[cause for _, cause in SLIPS])
def test_a_slip_is_named_at_the_start_and_leaves_the_folder_free(tmp_path, trainer, cause):
    steps_seen = [0]

    def progress(done, total, note):
        steps_seen.append(done)

    with pytest.raises(ValueError, match=cause):
        train("solitaire", trainer, out=tmp_path, progress=progress, **OPTIONS)
    assert max(steps_seen) == 0
    assert {path.name for path in tmp_path.iterdir()} <= {".lock"}


def test_ruined_weights_are_called_divergence(tmp_path):
    def overflow(self):
        nn.init.constant_(self.network.module.value.bias, torch.inf)
        return Counting.train_iteration(self)

    with pytest.raises(ValueError, match="diverged"):
        train("solitaire", variant(train_iteration=overflow), out=tmp_path, **OPTIONS)


def test_a_setting_may_have_no_default(tmp_path):
    trainer = variant(settings_type=TauSettings)
    train("solitaire", trainer, out=tmp_path, tau=0.5, **OPTIONS)
    assert train("solitaire", trainer, out=tmp_path, resume=True, steps=6)["steps"] == 6


def test_a_setting_that_train_would_swallow_is_warned_of(tmp_path, caplog):
    class DeviceSettings(Settings):
        device: str = "cpu"

    train("solitaire", variant(settings_type=DeviceSettings), out=tmp_path, **OPTIONS)
    assert "the setting device always has its default" in caplog.text


class Decaying(Trainer):
    """Has two optimizers, a scheduler, a rate that it halves itself, and a memory of no tensors."""

    def __init__(self, game, settings, network):
        super().__init__(game, settings, network)
        self.optimizer = torch.optim.Adam(network.module.policy.parameters(), 0.1)
        self.critic_optimizer = torch.optim.SGD(network.module.value.parameters(), 1, momentum=0.9)
        self.scheduler = MultiStepLR(self.critic_optimizer, milestones=[1, 3], gamma=0.1)
        self.recent = deque(maxlen=3)

    def begin_interval(self, rng):
        pass  # with no call of its base class's

    def train_iteration(self):
        logits, values = self.network(self.initial(2))
        self.network.zero_grad()
        (logits.sum() + values.sum()).backward()
        self.optimizer.step()
        self.critic_optimizer.step()
        self.scheduler.step()
        self.optimizer.param_groups[0]["lr"] /= 2
        self.recent.append(np.ones(2))
        self.steps += 1
        return {
            "rate": self.optimizer.param_groups[0]["lr"],
            "critic_rate": self.critic_optimizer.param_groups[0]["lr"],
            "remembered": np.sum(self.recent),
        }

    def memory(self):
        return {"recent": self.recent}

    def restore_memory(self, memory):
        self.recent = memory["recent"]


def stop(row):
    raise InterruptedError


def test_rates_schedulers_and_any_memory_are_resumed(tmp_path):
    whole = tmp_path / "whole"
    cut = tmp_path / "cut"
    train("solitaire", Decaying, out=whole, **OPTIONS)
    with pytest.raises(InterruptedError):
        train("solitaire", Decaying, out=cut, callback=stop, **OPTIONS)
    train("solitaire", Decaying, out=cut, resume=True)

    assert weights(cut) == weights(whole)
    last = read_log(cut)[-1]
    assert last["train/rate"] == pytest.approx((0.1 / 8 + 0.1 / 16) / 2)
    assert last["train/critic_rate"] == pytest.approx(0.01)
    assert last["train/remembered"] == 6


SCHEDULES = {
    "one cycle": lambda optimizer, steps: OneCycleLR(optimizer, 0.1, total_steps=steps),
    "cosine": CosineAnnealingLR,
    "linear": lambda optimizer, steps: LinearLR(optimizer, 1, 0, steps),
    "warm-up": lambda optimizer, steps: SequentialLR(
        optimizer, [ConstantLR(optimizer), CosineAnnealingLR(optimizer, steps - 1)], [1]
    ),
    "chained": lambda optimizer, steps: ChainedScheduler(
        [ConstantLR(optimizer, total_iters=1), CosineAnnealingLR(optimizer, steps)]
    ),
}


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_a_schedule_grows_with_a_lengthened_run(tmp_path, schedule):
    class Scheduled(Decaying):
        def __init__(self, game, settings, network):
            super().__init__(game, settings, network)
            self.scheduler = SCHEDULES[schedule](self.critic_optimizer, settings.steps)

    long = tmp_path / "long"
    lengthened = tmp_path / "lengthened"
    train("solitaire", Scheduled, out=long, **OPTIONS | {"steps": 6})
    train("solitaire", Scheduled, out=lengthened, **OPTIONS)
    train("solitaire", Scheduled, out=lengthened, resume=True, steps=6)

    for rate in ("train/critic_rate", "train/rate"):
        assert read_log(lengthened)[-1][rate] == pytest.approx(read_log(long)[-1][rate])
    assert train("solitaire", Scheduled, out=lengthened, resume=True, steps=4)["steps"] == 6


def test_a_run_whose_optimizer_grew_resumes_with_a_warning(tmp_path, caplog):
    class Unfreezing(Decaying):
        def begin_interval(self, rng):
            if len(self.optimizer.param_groups) == 1:
                self.optimizer.add_param_group({"params": self.network.module.body.parameters()})

    train("solitaire", Unfreezing, out=tmp_path, **OPTIONS)
    assert train("solitaire", Unfreezing, out=tmp_path, resume=True, steps=6)["steps"] == 6
    assert "add their groups again in restore_memory" in caplog.text


def test_a_memory_need_not_be_ready_before_the_first_checkpoint(tmp_path, caplog):
    def memory(self):
        return {"later_steps": torch.stack([torch.ones(1)] * (self.steps - 1))}

    trainer = variant(memory=memory, restore_memory=lambda *_: None)
    assert train("solitaire", trainer, out=tmp_path, **OPTIONS)["steps"] == 4
    assert "must work by the first checkpoint" in caplog.text
