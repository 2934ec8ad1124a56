"""A batch's `set_attr`, `get_attr` and `call` do what Gymnasium's sync vector env does."""

import gymnasium
import numpy as np
import pytest

from blackhole_rl.core.checks import InputError
from blackhole_rl.envs import decode, make_game

PENCIL = "BlackHole/Pencil-v0"
SOLITAIRE = "BlackHole/Solitaire-v0"


def last_empty(observation, mask):
    return int(mask.nonzero()[0][-1])


@pytest.mark.parametrize(
    ("name", "option", "values"),
    [
        (SOLITAIRE, "cards", 9),
        (SOLITAIRE, "cards", [9, 9, 9]),
        (SOLITAIRE, "cards", (5, None, 5)),
        (PENCIL, "opponent", [last_empty] * 3),
        (PENCIL, "opponent", [last_empty, None, "heuristic"]),
    ],
)
def test_each_env_plays_with_its_own_value(name, option, values):
    ours = gymnasium.make_vec(name, 3)
    theirs = gymnasium.make_vec(name, 3, vectorization_mode="sync")
    for envs in (ours, theirs):
        envs.set_attr(option, values)
    np.testing.assert_array_equal(ours.reset(seed=4)[0], theirs.reset(seed=4)[0])

    for _ in range(30):
        masks = theirs.call("action_masks")
        np.testing.assert_array_equal(ours.call("action_masks"), masks)
        actions = np.argmax(masks, axis=1)
        np.testing.assert_array_equal(ours.step(actions)[0], theirs.step(actions)[0])

    assert ours.get_attr("action_space") == theirs.get_attr("action_space")
    assert ours.call("render") == (None,) * 3
    if option == "cards":
        assert ours.get_attr("cards") == theirs.get_attr("cards")
    else:
        assert list(map(type, ours.get_attr(option))) == list(map(type, theirs.get_attr(option)))


def test_what_a_batch_cannot_do_is_refused_and_changes_nothing():
    envs = gymnasium.make_vec(SOLITAIRE, 2, cards=7)
    with pytest.raises(ValueError, match="one value or 2, not 3"):
        envs.set_attr("cards", [1, 2, 3])
    with pytest.raises(ValueError, match="cards must"):
        envs.set_attr("cards", [1, 99])
    with pytest.raises(ValueError, match="share their render_mode"):
        envs.set_attr("render_mode", ["ansi", None])
    with pytest.raises(ValueError, match="its own reset"):
        envs.call("reset")
    assert envs.get_attr("cards") == (7, 7)


def test_ragged_lists_are_refused_by_name():
    game = make_game("pencil")
    envs = gymnasium.make_vec(PENCIL, 2)
    envs.reset(seed=0)
    ragged = [[0], [1, 2]]
    calls = [
        lambda: game.step(game.initial(2), ragged),
        lambda: game.decode(ragged),
        lambda: decode(ragged),
        lambda: decode({"observation": ragged}),
        lambda: envs.step(ragged),
        lambda: envs.reset(options={"reset_mask": ragged}),
    ]
    for call in calls:
        with pytest.raises(InputError, match=r"\[\[0\], \[1, 2\]\]"):
            call()
