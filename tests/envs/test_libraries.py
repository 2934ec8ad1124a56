"""What the libraries in docs/libraries.md rely on. None of them but SB3 need be installed."""

import copy
import io
import pickle
from functools import partial

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.vector import AutoresetMode
from PIL import Image
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv

from blackhole_rl.agents import load
from blackhole_rl.envs import Board, Position, make_game
from blackhole_rl.training import SB3VecEnv

PENCIL = "BlackHole/Pencil-v0"
SOLITAIRE = "BlackHole/Solitaire-v0"
both_games = pytest.mark.parametrize("name", [PENCIL, SOLITAIRE])


def games(env, seed=None, count=3):
    """Every reset and step of some games of the lowest legal action."""
    steps = []
    for _ in range(count):
        seen, info = env.reset(seed=seed)
        steps.append((seen, info))
        seed = None  # later games follow from the first one's seed
        ended = False
        while not np.any(ended):
            step = env.step(info["action_mask"].argmax(axis=-1))
            steps.append(step)
            _, _, ended, _, info = step
    return steps


@both_games
def test_every_info_has_the_same_keys_and_types_so_that_minari_can_stack_them(name):
    layouts = set()
    for *_, info in games(gymnasium.make(name), seed=0):
        layouts.add(frozenset((key, type(value), np.shape(value)) for key, value in info.items()))
    assert len(layouts) == 1


def test_a_spec_goes_through_json_as_minari_stores_it():
    env = gymnasium.make(SOLITAIRE, cards=9, encoding="compact")
    remade = gymnasium.make(gymnasium.envs.registration.EnvSpec.from_json(env.spec.to_json()))
    np.testing.assert_equal(games(remade, seed=0), games(env, seed=0))


@both_games
@pytest.mark.parametrize("mode", AutoresetMode)
def test_a_batch_names_its_autoreset_mode_where_torchrl_looks(name, mode):
    assert gymnasium.make_vec(name, 2, autoreset_mode=mode.value).autoreset_mode is mode


@both_games
def test_masks_can_be_put_in_the_observation_as_tianshou_and_rllib_want(name):
    env = gymnasium.make(name)
    space = gymnasium.spaces.Dict(
        obs=env.observation_space, mask=gymnasium.spaces.MultiBinary(int(env.action_space.n))
    )
    masked = gymnasium.wrappers.TransformObservation(
        env, lambda seen: {"obs": seen, "mask": env.unwrapped.action_masks()}, space
    )
    for seen, *_, info in games(masked, seed=0):
        assert seen in space
        assert seen["mask"].any()
        assert (seen["mask"] == info["action_mask"]).all()


@both_games
def test_same_step_infos_have_final_keys_only_when_a_game_ended(name):
    def final_keys(step):
        return {key for key in step[-1] if "final" in key}

    ours = gymnasium.make_vec(name, 2, autoreset_mode="SameStep")
    theirs = gymnasium.make_vec(name, 2, "sync", {"autoreset_mode": "SameStep"})
    for step, expected in zip(games(ours, seed=0), games(theirs, seed=0), strict=True):
        assert final_keys(step) == final_keys(expected)
    _, _, ended, _, info = copy.deepcopy(games(ours, seed=0)[1])
    # A program written for 0.1.0 may read the key even so.
    assert "final_obs" not in info
    assert len(info["final_obs"][ended]) == 0
    with pytest.raises(KeyError):
        info["nonsense"]


@both_games
def test_a_partial_reset_marks_only_its_own_envs(name):
    batch = gymnasium.make_vec(name, 3)
    chosen = np.array([False, True, False])
    batch.reset(seed=0)
    _, info = batch.reset(options={"reset_mask": chosen})
    assert all((info[f"_{key}"] == chosen).all() for key in info if key[0] != "_")
    assert (info["action_mask"] == batch.action_masks()).all()


@both_games
def test_seeds_may_be_any_sequence(name):
    batch = gymnasium.make_vec(name, 3)
    for seeds in (range(4, 7), np.arange(4, 7), (4, 5, 6), np.array(4)):
        np.testing.assert_equal(games(batch, seeds), games(batch, 4))
    for seeds in (range(2), np.zeros(3), np.zeros((3, 1), int), "abc"):
        with pytest.raises(ValueError, match="seed"):
            batch.reset(seed=seeds)


@both_games
def test_human_mode_prints_each_game_once_a_step(name, capsys):
    for make in (gymnasium.make, partial(gymnasium.make_vec, num_envs=2)):
        human = make(name, render_mode="human")
        ansi = make(name, render_mode="ansi")
        _, human_info = human.reset(seed=0)
        _, ansi_info = ansi.reset(seed=0)
        frames = np.ravel(ansi.render()).tolist()
        human.step(human_info["action_mask"].argmax(axis=-1))
        ansi.step(ansi_info["action_mask"].argmax(axis=-1))
        frames += np.ravel(ansi.render()).tolist()
        assert capsys.readouterr().out == "".join(f"{frame}\n" for frame in frames)


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
@pytest.mark.parametrize(
    ("name", "options"), [(PENCIL, {}), (PENCIL, {"opponent": "random"}), (SOLITAIRE, {})]
)
def test_np_random_and_its_seed_reproduce_games(make, name, options):
    env = make(name, **options)
    other = make(name, **options)
    unseeded = games(env)
    np.testing.assert_equal(games(other, seed=env.np_random_seed), unseeded)
    runs = []
    for each, seed in ((env, 1), (other, 1), (other, 2)):
        each.np_random = np.random.default_rng(seed)
        runs.append(pickle.dumps(games(each)))
    assert runs[0] == runs[1] != runs[2]


def test_an_unseeded_env_leaves_a_seeded_opponent_its_seed():
    runs = [
        games(gymnasium.make(PENCIL, seat="first", opponent=load("pencil", "random", seed=3)))
        for _ in range(2)
    ]
    np.testing.assert_equal(*runs)


def highest(observation, action_mask):
    return np.flatnonzero(action_mask)[-1]


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_an_opponent_is_whatever_load_takes(make):
    model = PPO("MlpPolicy", gymnasium.make(PENCIL, rows=5), policy_kwargs={"net_arch": []})
    for spec in ("heuristic", highest, model):
        expected = games(make(PENCIL, rows=5, opponent=load("pencil", spec, rows=5)), seed=0)
        np.testing.assert_equal(games(make(PENCIL, rows=5, opponent=spec), seed=0), expected)
        changed = make(PENCIL, rows=5)
        changed.unwrapped.opponent = spec
        np.testing.assert_equal(games(changed, seed=0), expected)


def test_a_seeded_env_stays_repeatable_when_its_opponent_changes():
    envs = [gymnasium.make(PENCIL).unwrapped for _ in range(2)]
    for env in envs:
        env.reset(seed=0)
        env.opponent = "random"
    np.testing.assert_equal(*map(games, envs))


def test_an_opponent_with_a_memory_hears_of_each_new_game_and_plays_one_at_a_time():
    class Counting:
        act = staticmethod(highest)
        started = 0

        def start_game(self):
            self.started += 1

    env = gymnasium.make(PENCIL, opponent=Counting())
    games(env, count=3)
    assert env.unwrapped.opponent.started == 3
    with pytest.raises(ValueError, match="cannot play 2 at once"):
        gymnasium.make_vec(PENCIL, 2, opponent=Counting())


def test_the_aec_state_is_the_first_players_view():
    env = pettingzoo.make("aec", PENCIL)
    env.reset(options={"moves": "a b"})
    assert env.state() in env.state_space
    assert (env.state() == Position("a b").observe()[0]).all()
    env.step(5)
    assert (env.state() == env.observe("player_0")["observation"]).all()


@both_games
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_sb3_resets_match_those_of_its_own_vec_env(name, mode):
    ours = SB3VecEnv(gymnasium.make_vec(name, 3, autoreset_mode=mode))
    theirs = DummyVecEnv([lambda: gymnasium.make(name)] * 3)

    def assert_alike(infos, expected):
        assert all(info.keys() >= {"action_mask"} for info in infos)
        np.testing.assert_equal(infos, [{key: info[key] for key in infos[0]} for info in expected])

    for env in (ours, theirs):
        env.seed(0)
        env.reset()
    resets = {3: {"indices": [2, 0], "seed": 9}, 6: {"indices": 1}}
    for step in range(25):
        actions = np.argmax(theirs.env_method("action_masks"), axis=1)
        np.testing.assert_equal(ours.step(actions)[:3], theirs.step(actions)[:3])
        assert_alike(ours.reset_infos, theirs.reset_infos)
        if step in resets:
            seen, infos = zip(*ours.env_method("reset", **resets[step]), strict=True)
            their_seen, their_infos = zip(*theirs.env_method("reset", **resets[step]), strict=True)
            np.testing.assert_equal(seen, their_seen)
            assert_alike(infos, their_infos)


@pytest.mark.parametrize(
    ("name", "position"), [("pencil", Position("a i")), ("solitaire", Board.deal(2))]
)
def test_a_position_prints_and_displays_as_its_drawing(name, position):
    assert str(position) == make_game(name).text(position)
    assert "\n" not in repr(position)
    displayed = np.array(Image.open(io.BytesIO(position._repr_png_())))
    assert (displayed == make_game(name).picture(position)).all()
