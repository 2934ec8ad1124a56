"""For `speed.py`: one MaskablePPO, on our batched envs and on SB3's DummyVecEnv of single ones."""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import gymnasium
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv
from stepping import Loop

from blackhole_rl.agents import load
from blackhole_rl.envs import Game, make_game
from blackhole_rl.training import SB3VecEnv
from blackhole_rl.training.algorithms import ALGORITHMS

ROLLOUTS = 2  # in one timing


class Pair(NamedTuple):
    """Two models that differ only in their envs."""

    title: str
    on_our_envs: MaskablePPO
    on_dummy_envs: MaskablePPO


def pairs() -> Iterator[Pair]:
    """For each game, a pair with our policy and a pair with SB3's, at `ppo`'s default sizes."""
    torch.set_num_threads(1)
    for name in ("pencil", "solitaire"):
        game = make_game(name)
        env_count = ALGORITHMS[name]["ppo"].defaults(game).envs

        batched, dummy = both_kinds_of_env(game, env_count)
        yield Pair(f"{name}, our policy", our_model(game, batched), our_model(game, dummy))

        batched, dummy = both_kinds_of_env(game, env_count)
        title = f"{name}, stock `MlpPolicy`"
        yield Pair(title, stock_model(game, batched), stock_model(game, dummy))


def both_kinds_of_env(game: Game, count: int) -> tuple[SB3VecEnv, DummyVecEnv]:
    options = {}
    if game.name == "pencil":
        options["opponent"] = load("pencil", "heuristic")

    def make_single_env() -> gymnasium.Env:
        return gymnasium.make(game.env_id, **options)

    batched = SB3VecEnv(gymnasium.make_vec(game.env_id, count, **options))
    dummy = DummyVecEnv([make_single_env] * count)
    return batched, dummy


def our_model(game: Game, envs: VecEnv) -> MaskablePPO:
    """The model that `train` would make, moved onto these envs."""
    trainer_type = ALGORITHMS[game.name]["ppo"]
    settings = trainer_type.defaults(game)
    network = trainer_type.built_in_network(game, settings)
    model = trainer_type(game, settings, network).model
    model.set_env(envs)
    return model


def stock_model(game: Game, envs: VecEnv) -> MaskablePPO:
    """SB3's own policy, with rollouts and updates of the same sizes as ours."""
    settings = ALGORITHMS[game.name]["ppo"].defaults(game)
    return MaskablePPO(
        "MlpPolicy",
        envs,
        n_steps=settings.rollout_steps,
        batch_size=settings.batch_size,
        n_epochs=settings.epochs,
        device="cpu",
    )


def learning(model: MaskablePPO) -> Loop:
    """A loop that trains the model a little further."""
    steps = ROLLOUTS * model.n_steps * model.n_envs

    def learn() -> int:
        model.learn(steps, reset_num_timesteps=False)
        return steps

    return learn


def env_share(model: MaskablePPO) -> float:
    """The share of learning's time that is in the VecEnv: steps, the opponent's replies, masks."""
    seconds_in_envs = 0.0

    def timed(method: Callable[..., object]) -> Callable[..., object]:
        def call(*arguments: object, **options: object) -> object:
            nonlocal seconds_in_envs
            started = time.perf_counter()
            result = method(*arguments, **options)
            seconds_in_envs += time.perf_counter() - started
            return result

        return call

    model.env.step = timed(model.env.step)
    model.env.env_method = timed(model.env.env_method)  # which is how SB3 asks for masks

    learn = learning(model)
    started = time.perf_counter()
    learn()
    seconds_in_all = time.perf_counter() - started
    return seconds_in_envs / seconds_in_all
