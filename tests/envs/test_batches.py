import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from blackhole_rl.envs import IllegalMoveError

PENCIL, SOLITAIRE = "BlackHole/Pencil-v0", "BlackHole/Solitaire-v0"
COUNT = 5
RESULTS = ("illegal_move", "is_success", "margin", "opponent_illegal_move")


class Lowest:
    broken = False

    def act(self, seen, mask):
        if self.broken:
            raise RuntimeError("the opponent broke")
        return int(mask.argmax())


def present(info, index):
    """One env's share of a batch's info."""
    return {
        key: present(values, index) if isinstance(values, dict) else values[index]
        for key, values in info.items()
        if key[0] != "_" and info[f"_{key}"][index]
    }


def assert_alike(ours, theirs):
    np.testing.assert_equal(ours[:-1], [np.float32(part) for part in theirs[:-1]])
    for index in range(COUNT):
        assert_same_info(present(ours[-1], index), present(theirs[-1], index))


def assert_same_info(ours, theirs):
    """A batch marks results as present only once there are some, where a single env gives False or 0."""
    assert ours.keys() <= theirs.keys()
    for key, expected in theirs.items():
        if isinstance(expected, dict):
            assert_same_info(ours[key], expected)
        else:
            np.testing.assert_equal(ours.get(key, 0) if key in RESULTS else ours[key], expected)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    ("name", "options"),
    [
        (PENCIL, {}),
        (PENCIL, {"rows": 5, "reward": "margin", "opponent": Lowest()}),
        (SOLITAIRE, {}),
        (SOLITAIRE, {"hidden": True, "wrap": False, "reward": "win"}),
        (SOLITAIRE, {"cards": 12, "encoding": "compact", "reward": "shaped"}),
    ],
)
def test_a_batch_agrees_with_single_envs(name, options, mode):
    batch = gymnasium.make_vec(name, num_envs=COUNT, autoreset_mode=mode, **options)
    singles = SyncVectorEnv([lambda: gymnasium.make(name, **options)] * COUNT, autoreset_mode=mode)
    assert not isinstance(batch, SyncVectorEnv) and batch.metadata["autoreset_mode"] is mode
    assert_alike(batch.reset(seed=0), singles.reset(seed=0))
    generator, kept, games, forfeits = np.random.default_rng(0), [], 0, 0
    for _ in range(80):
        masks = batch.action_masks()
        actions = (
            generator.random(masks.shape) * (masks | (generator.random((COUNT, 1)) < 0.05))
        ).argmax(axis=1)
        ours = batch.step(actions)
        kept.append((ours, copy.deepcopy(singles.step(actions))))
        games += ours[2].sum()
        forfeits += (ours[2] & ~masks[range(COUNT), actions]).sum()
        if mode is AutoresetMode.DISABLED and ours[2].any():
            again = [
                env.reset(options={"reset_mask": ours[2].copy()})[0] for env in (batch, singles)
            ]
            np.testing.assert_equal(*again)
    assert games > forfeits > 0
    for ours, theirs in kept:  # compared late, so that a reused buffer would show
        assert_alike(ours, theirs)


@pytest.mark.parametrize("name", [PENCIL, SOLITAIRE])
def test_a_list_of_seeds_with_gaps(name):
    envs = [
        gymnasium.make_vec(name, num_envs=COUNT, vectorization_mode=mode) for mode in (None, "sync")
    ]
    for seed in (3, [0, None, 9, None, 9]):
        assert_alike(*(env.reset(seed=seed) for env in envs))


@pytest.mark.parametrize("name", [PENCIL, SOLITAIRE])
def test_results_are_marked_present_for_finished_games_alone(name):
    batch = gymnasium.make_vec(name, num_envs=COUNT)
    batch.reset(seed=0)
    for _ in range(25):
        _, _, ended, _, info = batch.step(batch.action_masks().argmax(axis=1))
        assert (info["_is_success"] == ended).all()


def test_the_action_after_the_end_is_ignored():
    batch = gymnasium.make_vec(SOLITAIRE, num_envs=1, on_illegal="raise")
    batch.reset(seed=0, options={"deal": 27})
    assert batch.step([17])[2][0]
    _, rewards, ended, _, info = batch.step([-99])
    assert (rewards[0], ended[0], info["cards_played"][0]) == (0, False, 0)


def test_without_autoreset_a_finished_game_must_be_reset():
    batch = gymnasium.make_vec(SOLITAIRE, num_envs=1, autoreset_mode="Disabled")
    batch.reset(options={"deal": 27})
    batch.step([17])
    with pytest.raises(ResetNeeded):
        batch.step([17])


@pytest.mark.parametrize("name", [PENCIL, SOLITAIRE])
def test_one_bad_action_moves_no_game(name):
    batch = gymnasium.make_vec(name, num_envs=COUNT, on_illegal="raise")
    batch.reset(seed=0, options={"moves": "a b"} if name == PENCIL else None)
    twin, legal = copy.deepcopy(batch), batch.action_masks().argmax(axis=1)
    for last in (-1, 21, 2**40, 0.5, None):
        with pytest.raises(ValueError, match="whole number"):
            batch.step([*legal[:-1], last])
    with pytest.raises(ValueError, match="5 whole numbers"):
        batch.step(legal[:-1])
    with pytest.raises(IllegalMoveError, match="env 4"):
        batch.step([*legal[:-1], batch.action_masks()[-1].argmin()])
    assert_alike(batch.step(legal), twin.step(legal))


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_an_opponent_that_raises_leaves_the_games_as_they_were(mode):
    opponent = Lowest()
    batch, twin = (
        gymnasium.make_vec(PENCIL, num_envs=COUNT, opponent=each, autoreset_mode=mode)
        for each in (opponent, Lowest())
    )
    assert_alike(batch.reset(seed=0), twin.reset(seed=0))
    for _ in range(25):
        actions = twin.action_masks().argmax(axis=1)
        opponent.broken = True
        with pytest.raises(RuntimeError, match="broke"):
            batch.reset(seed=0)
        try:
            ours = batch.step(actions)
        except RuntimeError:
            opponent.broken = False
            ours = batch.step(actions)
        assert_alike(ours, twin.step(actions))
