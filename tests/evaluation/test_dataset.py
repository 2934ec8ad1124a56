import json
from pathlib import Path

import numpy as np
import pytest

import model
import positions
from blackhole_rl.agents import action_values
from blackhole_rl.envs import Position, make_game
from blackhole_rl.evaluation import build_dataset
from blackhole_rl.evaluation.dataset.splits import make_split
from blackhole_rl.evaluation.pencil import suite
from blackhole_rl.evaluation.pencil.holdout import held_out, kept_from_training

PENCIL = make_game("pencil")


def read(path):
    with np.load(path) as stored:
        return dict(stored)


def children(game, states):
    parents, actions = game.legal(states).nonzero()
    return game.step(states[parents], actions)[0]


def cut_short(states, end):
    """The pencil states that `moves[:end]` of each state's moves lead to."""
    games = [Position.from_state(state).moves for state in states]
    return np.stack([Position(moves[:end]).state() for moves in games])


def test_the_command_writes_pencil_labels_that_exhaustive_search_confirms(blackhole):
    options = "--positions 30 --split test --seed 3 --stage 16-19"
    result = blackhole(f"dataset pencil {options} --out a.npz --json").json
    stored = read("a.npz")
    metadata = json.loads(str(stored["metadata"]))
    stamp = {"format": "blackhole-rl/dataset", "version": 1}
    assert metadata | {"out": "a.npz"} == result | stamp
    assert [path.name for path in Path().iterdir()] == ["a.npz"]
    assert set(stored["plies"]) == {16, 17, 18, 19}
    for state, values, mask in zip(
        PENCIL.decode(stored["observations"]),
        stored["action_values"],
        stored["action_masks"],
        strict=True,
    ):
        game = model.Pencil(Position.from_state(state).moves)
        assert np.flatnonzero(mask).tolist() == game.empty()
        assert np.flatnonzero(~np.isnan(values)).tolist() == game.empty()
        margins = [-positions.pencil_margin(game.play(move)) for move in game.empty()]
        assert values[mask].tolist() == np.sign(margins).tolist()


@pytest.mark.parametrize(
    ("name", "rules", "stage"),
    [
        ("pencil", {"rows": 5}, "2-4"),
        ("solitaire", {"cards": 8}, None),
        ("solitaire", {}, "42-50"),
    ],
)
def test_the_splits_never_meet_even_where_positions_are_few(tmp_path, name, rules, stage):
    game = make_game(name, **rules)
    reached = []
    for seed, split in enumerate(["train", "test"]):
        build_dataset(
            name,
            tmp_path / "a.npz",
            positions=400,
            split=split,
            seed=seed,
            stage=stage,
            epsilon=0,
            **rules,
        )
        stored = read(tmp_path / "a.npz")
        states = game.decode(stored["observations"])
        np.testing.assert_array_equal(stored["action_values"], action_values(game, states))
        # Positions recur, so a split by game alone would not do.
        assert len(set(game.key(states))) < len(states)
        reached.append({*game.key(states), *game.key(children(game, states))})
    assert not reached[0] & reached[1]


def test_training_leaves_out_the_suite_and_its_children(tmp_path):
    cases = np.stack([case.position.state() for case in suite.cases()])
    assert kept_from_training(np.concatenate([cases, children(PENCIL, cases)]), 6).all()
    build_dataset("pencil", tmp_path / "a.npz", positions=300, stage="12-19")
    states = PENCIL.decode(read(tmp_path / "a.npz")["observations"])
    parents = cut_short(states, -1)
    assert not held_out(states, 6).any()
    assert not held_out(parents, 6).any()


def test_it_resumes_with_other_workers_to_the_same_file(tmp_path):
    def stop(done, total, note):
        raise KeyboardInterrupt

    settings = {"positions": 450, "stage": range(14, 20), "policy": "greedy"}
    build_dataset("pencil", tmp_path / "whole.npz", **settings)
    with pytest.raises(KeyboardInterrupt):
        build_dataset("pencil", tmp_path / "a.npz", progress=stop, **settings)
    assert len(list(tmp_path.glob("a.npz.parts/chunks/*"))) == 1
    assert not (tmp_path / "a.npz").exists()
    with pytest.raises(ValueError, match="seed 0, not 1"):
        build_dataset("pencil", tmp_path / "a.npz", seed=1, **settings)
    build_dataset("pencil", tmp_path / "a.npz", workers=2, **settings)
    assert (tmp_path / "a.npz").read_bytes() == (tmp_path / "whole.npz").read_bytes()


def test_the_policy_reaches_the_positions(tmp_path):
    def lowest(observation, mask):
        return int(np.flatnonzero(mask)[0])

    build_dataset("pencil", tmp_path / "a.npz", positions=20, stage=15, policy=lowest, epsilon=0)
    assert not read(tmp_path / "a.npz")["action_masks"][:, :13].any()


@pytest.mark.parametrize(
    ("flags", "rules"),
    [("--hidden", {"hidden": True}), ("--cards 12 --encoding compact", {"encoding": "compact"})],
)
def test_the_solitaires_options_shape_the_file(blackhole, flags, rules):
    assert blackhole(f"dataset solitaire --positions 10 --out a.npz {flags}").status == 0
    game = make_game("solitaire", **rules)
    stored = read("a.npz")
    states = game.decode(stored["observations"], seed=0)
    np.testing.assert_array_equal(game.observe(states), stored["observations"])
    np.testing.assert_array_equal(game.legal(states), stored["action_masks"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("pencil --stage 0-5", "within 2-19"),
        ("pencil --stage 9-7", "within 2-19"),
        ("pencil --stage late", "within 2-19"),
        ("pencil --rows 2", "too short"),
        ("pencil --rows 9 --stage 10", "within 24-43"),
        ("pencil --split validation", "'train', 'test'"),
        ("pencil --positions 0", "positions"),
        ("pencil --epsilon 2", "epsilon"),
        ("pencil --policy nobody", "unknown agent"),
        ("pencil --hidden", "no option 'hidden'"),
        ("pencil --out a.csv", ".npz"),
        ("pencil --out mine.npz", "not a data set"),
        ("solitaire --policy random --stage 48-50", "too few"),
    ],
)
def test_bad_settings_are_refused_and_change_nothing(blackhole, arguments, cause):
    np.savez("mine.npz", weights=[1, 2])
    result = blackhole(f"dataset --out a.npz {arguments}")
    assert result.status == 2
    assert cause in result.err
    assert [path.name for path in Path().iterdir()] == ["mine.npz"]
    assert list(read("mine.npz")) == ["weights"]


def test_a_policy_that_fails_is_named(tmp_path):
    def broken(observation, mask):
        raise KeyError("oops")

    with pytest.raises(ValueError, match="broken failed: KeyError"):
        build_dataset("pencil", tmp_path / "a.npz", policy=broken)
    assert not list(tmp_path.iterdir())


def test_no_wrap_is_refused_as_every_label_would_be_alike(tmp_path):
    with pytest.raises(ValueError, match="without wrap"):
        build_dataset("solitaire", tmp_path / "a.npz", wrap=False)


@pytest.mark.parametrize("name", ["pencil", "solitaire"])
def test_a_version_1_test_split_is_still_labelled_right_and_kept_from_training(name):
    stored = read(positions.FIXTURES / f"formats/dataset-v1/{name}.npz")
    game = make_game(name)
    states = game.decode(stored["observations"])
    train = make_split(game, "train")
    np.testing.assert_array_equal(stored["action_values"], action_values(game, states))
    if name == "pencil":
        test_openings = cut_short(states, 2)
        train_openings = train.starts(2000, np.random.default_rng(0))
        assert not set(game.key(test_openings)) & set(game.key(train_openings))
    else:
        assert make_split(game, "test").admits(states).all()
        assert not train.admits(states).any()
