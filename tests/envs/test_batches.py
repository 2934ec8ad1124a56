import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from blackhole_rl.envs import IllegalMoveError

PENCIL = "BlackHole/Pencil-v0"
SOLITAIRE = "BlackHole/Solitaire-v0"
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
    share = {}
    for key, values in info.items():
        if key.startswith("_") or not info[f"_{key}"][index]:
            continue
        if isinstance(values, dict):
            share[key] = present(values, index)
        else:
            share[key] = values[index]
    return share


def assert_alike(ours, theirs):
    np.testing.assert_equal(ours[:-1], [np.float32(part) for part in theirs[:-1]])
    for index in range(COUNT):
        assert_same_info(present(ours[-1], index), present(theirs[-1], index))


def assert_same_info(ours, theirs):
    """A batch leaves results out until there are some, where a single env gives False or 0."""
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
    assert not isinstance(batch, SyncVectorEnv)
    assert batch.metadata["autoreset_mode"] is mode
    assert_alike(batch.reset(seed=0), singles.reset(seed=0))
    generator = np.random.default_rng(0)
    kept = []
    games = 0
    forfeits = 0
    for _ in range(80):
        masks = batch.action_masks()
        preferences = generator.random(masks.shape)
        reckless = generator.random((COUNT, 1)) < 0.05  # these envs ignore their masks
        actions = (preferences * (masks | reckless)).argmax(axis=1)
        ours = batch.step(actions)
        kept.append((ours, copy.deepcopy(singles.step(actions))))
        ended = ours[2]
        games += ended.sum()
        forfeits += (ended & ~masks[range(COUNT), actions]).sum()
        if mode is AutoresetMode.DISABLED and ended.any():
            seen, _ = batch.reset(options={"reset_mask": ended.copy()})
            expected, _ = singles.reset(options={"reset_mask": ended.copy()})
            np.testing.assert_equal(seen, expected)
    assert games > forfeits > 0
    for ours, theirs in kept:  # compared late, so that a reused buffer would show
        assert_alike(ours, theirs)


@pytest.mark.parametrize("name", [PENCIL, SOLITAIRE])
def test_a_list_of_seeds_with_gaps(name):
    batch = gymnasium.make_vec(name, num_envs=COUNT)
    singles = gymnasium.make_vec(name, num_envs=COUNT, vectorization_mode="sync")
    for seed in (3, [0, None, 9, None, 9]):
        assert_alike(batch.reset(seed=seed), singles.reset(seed=seed))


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
    assert rewards[0] == 0
    assert not ended[0]
    assert info["cards_played"][0] == 0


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
    twin = copy.deepcopy(batch)
    legal = batch.action_masks().argmax(axis=1)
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
    batch = gymnasium.make_vec(PENCIL, num_envs=COUNT, opponent=opponent, autoreset_mode=mode)
    twin = gymnasium.make_vec(PENCIL, num_envs=COUNT, opponent=Lowest(), autoreset_mode=mode)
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
