"""Timed loops for `speed.py`.

Each function plays random legal moves once, untimed, and returns a loop that replays them. So the
clock sees resets, steps, observations and masks, and not the choosing of moves, for us and the
peers alike.
"""

from collections.abc import Callable

import gymnasium
import numpy as np
import pettingzoo
from gymnasium.vector import VectorEnv

from blackhole_rl.core.arrays import Actions, Array, Mask, Masks
from blackhole_rl.envs import Game  # any import from the package also registers the envs

Loop = Callable[[], int]  # does the work to be timed, and returns how many steps that was

CART_POLE_ACTIONS = 2  # its infos have no mask, since both are always legal


def random_legal(masks: Mask | Masks, rng: np.random.Generator) -> Actions:
    """A random legal action for one mask [actions], or for each of several [games, actions]."""
    noise = rng.random(np.shape(masks))  # below 1, so a legal action's sum is always the highest
    return (np.asarray(masks) + noise).argmax(axis=-1)


def aec(env_id: str, games: int = 100) -> Loop:
    """Whole games of a PettingZoo env, through its usual loop."""
    env = pettingzoo.make("aec", env_id)
    rng = np.random.default_rng(0)
    recorded = []

    def play(next_action: Callable[[dict[str, Array]], int]) -> None:
        for _ in range(games):
            env.reset()
            for _ in env.agent_iter():
                observation, _, terminated, _, _ = env.last()
                action = None if terminated else next_action(observation)
                env.step(action)

    def choose_and_record(observation: dict[str, Array]) -> int:
        action = int(random_legal(observation["action_mask"], rng))
        recorded.append(action)
        return action

    def replay() -> int:
        actions = iter(recorded)
        play(lambda observation: next(actions))
        return len(recorded)

    play(choose_and_record)
    return replay


def single(env_id: str, steps: int = 5000) -> Loop:
    """One Gymnasium env, as `gymnasium.make` wraps it."""
    env = gymnasium.make(env_id)
    rng = np.random.default_rng(0)
    recorded = []
    _, info = env.reset(seed=0)
    for _ in range(steps):
        mask = info.get("action_mask", np.ones(CART_POLE_ACTIONS))
        action = int(random_legal(mask, rng))
        recorded.append(action)
        _, _, terminated, truncated, info = env.step(action)
        if terminated or truncated:
            _, info = env.reset()

    def replay() -> int:
        env.reset(seed=0)
        for action in recorded:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return steps

    return replay


def batched(env: VectorEnv, steps: int = 200) -> Loop:
    """A batch of envs, which resets its own finished games."""
    rng = np.random.default_rng(0)
    recorded = []
    _, info = env.reset(seed=0)
    for _ in range(steps):
        masks = info.get("action_mask", np.ones((env.num_envs, CART_POLE_ACTIONS)))
        actions = random_legal(masks, rng)
        recorded.append(actions)
        _, _, _, _, info = env.step(actions)

    def replay() -> int:
        env.reset(seed=0)
        for actions in recorded:
            env.step(actions)
        return steps * env.num_envs

    return replay


def pgx_tic_tac_toe(envs: int, steps: int = 200) -> Loop:
    """A batch of Pgx's games, compiled by JAX. Raises `ImportError` if Pgx is not installed."""
    import jax
    import pgx
    from pgx.experimental import auto_reset

    game = pgx.make("tic_tac_toe")
    init = jax.jit(jax.vmap(game.init))
    step = jax.jit(jax.vmap(auto_reset(game.step, game.init)))
    keys = jax.random.split(jax.random.key(0), envs)
    start = init(keys)

    rng = np.random.default_rng(0)
    recorded = []
    state = start
    for _ in range(steps):
        actions = jax.numpy.asarray(random_legal(state.legal_action_mask, rng))
        recorded.append(actions)
        state = step(state, actions, keys)

    def replay() -> int:
        state = start
        for actions in recorded:
            state = step(state, actions, keys)
        jax.block_until_ready(state)  # JAX returns before its work is done
        return steps * envs

    return replay


def forward_model(game: Game, count: int, steps: int = 20, repeats: int = 25) -> Loop:
    """`Game.step` on `count` states at a time, from all stages of random games."""
    rng = np.random.default_rng(0)
    recorded = []
    states = game.initial(count, seed=0)
    for step in range(steps):
        actions = random_legal(game.legal(states), rng)
        recorded.append((states, actions))
        states, _, done = game.step(states, actions)
        states[done] = game.initial(done.sum(), seed=step * count)

    def replay() -> int:
        for _ in range(repeats):
            for states, actions in recorded:
                game.step(states, actions)
        return steps * repeats * count

    return replay
