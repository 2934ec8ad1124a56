"""For `speed.py`: the same MaskablePPO on our batched envs and on SB3's DummyVecEnv of single ones."""

import time

import gymnasium
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv

from blackhole_rl.agents import load
from blackhole_rl.envs.pencil.game import Pencil
from blackhole_rl.envs.solitaire.game import Solitaire
from blackhole_rl.training import SB3VecEnv
from blackhole_rl.training.algorithms import ALGORITHMS


def pairs():
    torch.set_num_threads(1)
    for game in (Pencil(), Solitaire()):
        trainer_type = ALGORITHMS[game.name]["ppo"]
        settings = trainer_type.defaults(game)
        stock = {
            "n_steps": settings.rollout_steps,
            "batch_size": settings.batch_size,
            "n_epochs": settings.epochs,
        }
        networks = [trainer_type.built_in_network(game, settings) for _ in range(2)]
        ours = [trainer_type(game, settings, network).model for network in networks]
        for model, env in zip(ours, both_kinds(game, settings.envs), strict=True):
            model.set_env(env)
        yield f"{game.name}, our policy", ours
        models = [
            MaskablePPO("MlpPolicy", env, device="cpu", **stock)
            for env in both_kinds(game, settings.envs)
        ]
        yield f"{game.name}, stock `MlpPolicy`", models


def both_kinds(game, envs):
    options = {"opponent": load("pencil", "heuristic")} if isinstance(game, Pencil) else {}
    batched = SB3VecEnv(gymnasium.make_vec(game.env_id, envs, **options))
    return batched, DummyVecEnv([lambda: gymnasium.make(game.env_id, **options)] * envs)


def learning(model):
    steps = 2 * model.n_steps * model.n_envs
    return lambda: model.learn(steps, reset_num_timesteps=False) and steps


def env_share(model):
    """Of the time spent learning, the part inside the VecEnv: steps, the opponent's replies, and masks."""
    spent = []

    def timed(method):
        def call(*arguments, **options):
            started = time.perf_counter()
            result = method(*arguments, **options)
            spent.append(time.perf_counter() - started)
            return result

        return call

    model.env.step, model.env.env_method = timed(model.env.step), timed(model.env.env_method)
    timed(learning(model))()
    return sum(spent[:-1]) / spent[-1]
