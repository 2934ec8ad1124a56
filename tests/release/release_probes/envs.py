"""Seeded play in each env. An answer is a hash of each kind of thing that the env gave."""

import random
from functools import partial

import gymnasium
import numpy as np
import pettingzoo

from blackhole_rl.agents import load
from blackhole_rl.envs import PencilSelfPlayEnv

from .answers import Transcript

PENCIL = "BlackHole/Pencil-v0"
SOLITAIRE = "BlackHole/Solitaire-v0"
SMALL_BOARD = "Foundations: KH\nQD AC\n2C"

SEED = 7
EPISODES = 12  # in a single env
BATCH_SIZE = 5
BATCH_STEPS = 60
CARELESS_SHARE = 0.02  # of moves, which ignore the mask so that some are illegal


class Player:
    """Chooses moves at random, from Python's generator, whose sequence never changes."""

    def __init__(self, env_options):
        self._rng = random.Random(0)
        self._careless_share = CARELESS_SHARE
        if env_options.get("on_illegal") == "raise":
            self._careless_share = 0

    def choose(self, mask):
        is_careless = self._rng.random() < self._careless_share
        choices = np.flatnonzero(mask)
        if is_careless or len(choices) == 0:
            choices = np.arange(len(mask))
        return int(choices[int(self._rng.random() * len(choices))])

    def choose_each(self, masks):
        return np.array([self.choose(mask) for mask in masks])


def _with_opponent_loaded(options):
    if "opponent" not in options:
        return options
    return options | {"opponent": load("pencil", options["opponent"], seed=3)}


def play_single(env_id, start=None, **options):
    """`start` is the options of each reset."""
    env = gymnasium.make(env_id, **_with_opponent_loaded(options))
    player = Player(options)
    transcript = Transcript()

    for episode in range(EPISODES):
        observation, info = env.reset(seed=SEED if episode == 0 else None, options=start)
        transcript.note(observation=observation)
        transcript.note_info("reset", info)
        done = False
        while not done:
            mask = env.unwrapped.action_masks()
            observation, reward, done, truncated, info = env.step(player.choose(mask))
            transcript.note(
                mask=mask, observation=observation, reward=reward, done=done, truncated=truncated
            )
        transcript.note_info("last", info)
    return transcript.digests()


def play_batch(env_id, start=None, **options):
    env = gymnasium.make_vec(env_id, BATCH_SIZE, **_with_opponent_loaded(options))
    return _play_vector_env(env, start, options)


def play_both_seats(**options):
    return _play_vector_env(PencilSelfPlayEnv(BATCH_SIZE, **options), None, options)


def _play_vector_env(env, start, options):
    player = Player(options)
    transcript = Transcript()
    observations, _ = env.reset(seed=SEED, options=start)
    transcript.note(observation=observations)

    for _ in range(BATCH_STEPS):
        masks = env.action_masks()
        observations, rewards, done, truncated, infos = env.step(player.choose_each(masks))
        transcript.note(
            mask=masks, observation=observations, reward=rewards, done=done, truncated=truncated
        )
        for index in np.flatnonzero(done):
            transcript.note_info("last", _last_info(infos, index))
        if done.any() and options.get("autoreset_mode") == "Disabled":
            observations, _ = env.reset(options={"reset_mask": done})
            transcript.note(observation=observations)
    return transcript.digests()


def _last_info(infos, index):
    """The info of one game that has just ended, whether or not its env has been reset."""
    merged = infos | infos.get("final_info", {})
    merged.pop("final_info", None)
    return {key: column[index] for key, column in merged.items() if not key.startswith("_")}


def play_sb3(env_id, **options):
    from blackhole_rl.training import SB3VecEnv  # this imports torch

    env = SB3VecEnv(gymnasium.make_vec(env_id, BATCH_SIZE, autoreset_mode="SameStep", **options))
    player = Player(options)
    transcript = Transcript()
    env.seed(SEED)
    transcript.note(observation=env.reset())

    for _ in range(BATCH_STEPS):
        masks = env.env_method("action_masks")
        observations, rewards, done, infos = env.step(player.choose_each(masks))
        transcript.note(mask=masks, observation=observations, reward=rewards, done=done)
        for index in np.flatnonzero(done):
            transcript.note_info("last", infos[index])
    return transcript.digests()


def play_aec(start=None, **options):
    env = pettingzoo.make("aec", PENCIL, **options)
    player = Player(options)
    transcript = Transcript()

    for _ in range(EPISODES):
        env.reset(seed=SEED, options=start)
        for agent in env.agent_iter():
            seen, reward, done, truncated, info = env.last()
            transcript.note(agent=agent, reward=float(reward), done=done, truncated=truncated)
            transcript.note(**seen)
            if done:
                transcript.note_info("last", info)
                env.step(None)
            else:
                env.step(player.choose(seen["action_mask"]))
    return transcript.digests()


def curriculum():
    """Short starts whose length is changed between games."""
    from blackhole_rl.training import SB3VecEnv

    single = gymnasium.make(SOLITAIRE, cards=5)
    batch = gymnasium.make_vec(SOLITAIRE, BATCH_SIZE, cards=5)
    sb3 = SB3VecEnv(gymnasium.make_vec(SOLITAIRE, BATCH_SIZE, cards=5, autoreset_mode="SameStep"))
    transcript = Transcript()

    for cards in (27, 51, None):
        single.unwrapped.cards = cards
        batch.unwrapped.cards = cards
        sb3.set_attr("cards", cards)
        sb3.seed(SEED)
        transcript.note(single=single.reset(seed=SEED)[0])
        transcript.note(batch=batch.reset(seed=SEED)[0])
        transcript.note(sb3=sb3.reset())
    return transcript.digests()


def seeds_for_each_env(env_id):
    env = gymnasium.make_vec(env_id, 3)
    transcript = Transcript()
    observations, infos = env.reset(seed=[9, 2**63, 4])
    transcript.note(observation=observations)
    transcript.note_info("reset", infos)
    return transcript.digests()


# Each is played in a single env and in a batch. Their order of keys is part of the probes' names.
ENV_OPTIONS = [
    (PENCIL, {}),
    (
        PENCIL,
        {
            "rows": 5,
            "seat": "second",
            "reward": "margin",
            "on_illegal": "raise",
            "render_mode": "ansi",
        },
    ),
    (PENCIL, {"opponent": "heuristic", "seat": "first", "start": {"moves": "a i"}}),
    (SOLITAIRE, {}),
    (SOLITAIRE, {"hidden": True, "wrap": False, "render_mode": "ansi"}),
    (SOLITAIRE, {"reward": "win", "on_illegal": "raise", "start": {"deal": 2}}),
    (SOLITAIRE, {"start": {"board": SMALL_BOARD}}),
    (SOLITAIRE, {"cards": 8, "reward": "shaped"}),
    (SOLITAIRE, {"encoding": "compact"}),
    (SOLITAIRE, {"encoding": "compact", "hidden": True, "cards": 18}),
    (SOLITAIRE, {"encoding": "compact", "wrap": False}),
    (SOLITAIRE, {"start": {"cards": 33}}),
]

PROBES = {
    "aec": play_aec,
    "aec, options": partial(
        play_aec, {"moves": "a c"}, rows=5, reward="margin", on_illegal="raise", render_mode="ansi"
    ),
    "self-play": play_both_seats,
    "self-play, options": partial(
        play_both_seats, rows=9, reward="margin", autoreset_mode="SameStep"
    ),
    "sb3 pencil": partial(play_sb3, PENCIL),
    "sb3 solitaire": partial(play_sb3, SOLITAIRE),
    "sb3 compact": partial(play_sb3, SOLITAIRE, encoding="compact", cards=8),
    "curriculum": curriculum,
}
for env_id, options in ENV_OPTIONS:
    PROBES[f"play_single {env_id} {options}"] = partial(play_single, env_id, **options)
    PROBES[f"play_batch {env_id} {options}"] = partial(play_batch, env_id, **options)
for env_id in (PENCIL, SOLITAIRE):
    PROBES[f"seeds for each {env_id}"] = partial(seeds_for_each_env, env_id)
    for mode in ("SameStep", "Disabled"):
        PROBES[f"play_batch {env_id} {mode}"] = partial(play_batch, env_id, autoreset_mode=mode)
