import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN

import model
from blackhole_rl.agents import load, network_outputs, solve_pencil, solve_solitaire
from blackhole_rl.envs import Board, decode, make_game
from blackhole_rl.evaluation import bench, diagnose
from blackhole_rl.evaluation.benchmark import tasks
from blackhole_rl.evaluation.pencil import suite
from blackhole_rl.training import train
from plain_odds import move_chances

STARTS = 30
ENDGAME_RULES = {"hidden": True, "cards": 12, "uniform": True}
TINY = {"steps": 64, "envs": 4, "evaluation_games": 2}


@pytest.fixture(autouse=True)
def _with_small_tasks(monkeypatch):
    monkeypatch.setattr(tasks, "_SOLITAIRE_STARTS", range(1, STARTS + 1))
    monkeypatch.setattr(tasks, "_ENDGAMES", make_game("solitaire", **ENDGAME_RULES))
    monkeypatch.setattr(tasks, "_ENDGAME_STARTS", STARTS)
    monkeypatch.setattr(tasks, "pencil_task", lambda: suite.as_task(suite.cases()[:250]))
    monkeypatch.setattr("blackhole_rl.evaluation.task.DEFAULT_REACH", 12)


class Linear(torch.nn.Module):
    def __init__(self, observation_size, actions):
        super().__init__()
        self.layer = torch.nn.Linear(observation_size, actions + 1)

    def forward(self, observations):
        outputs = self.layer(observations)
        return outputs[:, :-1], outputs[:, -1].tanh()


def linear_for(game):
    torch.manual_seed(0)
    return Linear(game.observation_size, game.actions)


def score_of(task, agent, **options):
    return bench(task, [agent], analysis=False, **options)["methods"][0]["score"]


def first_rows(rows):
    return np.unique(rows["starts"], return_index=True)[1]


def some_positions(game):
    states = game.initial(12, seed=0)
    states, _, _ = game.step(states, game.legal(states).argmax(axis=1))
    return game.view(states)


# The rows.


def test_pencil_rows_give_the_score_and_the_solvers_values():
    rows = diagnose("pencil", "random")
    assert {len(column) for column in rows.values()} == {250}
    assert (rows["regrets"] == 0).mean() == score_of("pencil", "random")
    assert "values" not in rows

    for row in np.flatnonzero(rows["plies"] >= 15)[:10]:
        position = decode(rows["observations"][row])
        solution = solve_pencil(position)
        values = dict.fromkeys(solution.win, 1) | dict.fromkeys(solution.draw, 0)
        best = max(values.values(), default=-1)
        assert rows["plies"][row] == len(position.moves)
        assert rows["regrets"][row] == best - values.get(rows["actions"][row], -1)


@pytest.mark.parametrize("task", ["solitaire-18", "solitaire"])
def test_open_solitaire_rows_give_the_score_and_the_solvers_values(task):
    rows = diagnose(task, "random")
    winnable = rows["best_values"][first_rows(rows)] == 1
    assert len(winnable) == STARTS
    assert 1 - rows["regrets"].sum() / (2 * winnable.sum()) == pytest.approx(
        score_of(task, "random")
    )
    assert np.array_equal(np.isnan(rows["action_values"]), rows["action_masks"] == 0)

    for row in range(0, len(rows["actions"]), 9):
        board = decode(rows["observations"][row])
        assert rows["plies"][row] == 51 - board.cards_left
        for fan in board.playable():
            can_win = solve_solitaire(board.play(fan)).verdict == "winnable"
            assert rows["action_values"][row, fan] == (1 if can_win else -1)


def test_endgame_rows_give_the_score_and_plain_chances():
    rows = diagnose("solitaire-hidden-24", "random", redeal=5)
    first = first_rows(rows)
    kept = 1 - rows["regrets"].sum() / rows["best_values"][first].sum()
    assert kept == pytest.approx(score_of("solitaire-hidden-24", "random", redeal=5))

    for start, row in zip(tasks.endgame_task(5).starts[:5], first, strict=False):
        board = Board.from_state(start)
        for fan, chance in move_chances(model.Solitaire(board.fans, board.hole)).items():
            assert rows["action_values"][row, fan] == pytest.approx(float(chance))


def test_whole_hidden_deals_have_no_regret_before_the_solvers_reach():
    rows = diagnose("solitaire-hidden", "heuristic")
    in_reach = rows["plies"] >= 51 - 12
    assert in_reach.any()
    assert np.array_equal(np.isnan(rows["regrets"]), ~in_reach)
    assert np.isnan(rows["action_values"][~in_reach]).all()
    assert rows["won"][first_rows(rows)].mean() == score_of("solitaire-hidden", "heuristic")


@pytest.mark.parametrize("task", ["pencil", "solitaire-18", "solitaire-hidden-24"])
def test_a_forfeit_is_a_row_that_gives_up_everything(task):
    def faulty(observation, mask):
        if mask.sum() % 4 == 2:
            raise RuntimeError
        return mask.argmin() if mask.sum() % 4 == 3 else mask.argmax()

    rows = diagnose(task, faulty)
    choices = rows["action_masks"].sum(axis=1) % 4
    expected = np.select([choices == 2, choices == 3], ["error", "illegal"], "")
    forfeited = expected != ""
    loss = 0 if "hidden" in task else -1
    assert rows["faults"].tolist() == expected.tolist()
    assert np.array_equal(rows["actions"] == -1, forfeited)
    assert np.allclose(rows["regrets"][forfeited], rows["best_values"][forfeited] - loss)
    assert forfeited.sum() == bench(task, [faulty])["methods"][0]["forfeits"] > 0


def test_the_columns_suit_a_data_frame():
    rows = diagnose("pencil", "greedy")
    columns = rows.columns()
    assert {column.shape for column in columns.values()} == {(250,)}  # which is what pandas asks
    np.testing.assert_array_equal(columns["action_values_7"], rows["action_values"][:, 7])

    frame = pytest.importorskip("pandas").DataFrame(columns)
    assert frame["regrets"].mean() == pytest.approx(rows["regrets"].mean())


@pytest.mark.parametrize(
    ("task", "agent", "options", "cause"),
    [
        ("golf", "random", {}, "task must be"),
        ("pencil", "nobody", {}, "unknown agent"),
        ("pencil", "random", {"redeal": 1}, "has none"),
    ],
)
def test_bad_requests(task, agent, options, cause):
    with pytest.raises(ValueError, match=cause):
        diagnose(task, agent, **options)


# The agent's own values.


@pytest.mark.parametrize(
    ("task", "loss"), [("pencil", -1), ("solitaire-18", -1), ("solitaire-hidden-24", 0)]
)
def test_nets_values_are_on_the_exact_scale(task, loss):
    rows = diagnose(task, "net")
    assert loss <= rows["values"].min() <= rows["values"].max() <= 1
    assert np.abs(rows["values"] - rows["best_values"]).mean() < 0.15 * (1 - loss)


def test_a_pencil_modules_values_are_shown_with_a_warning_if_they_are_no_results(caplog):
    module = linear_for(make_game("pencil"))
    rows = diagnose("pencil", module)
    _, values = module(torch.tensor(rows["observations"]))
    assert np.allclose(rows["values"], values.detach(), atol=1e-6)
    assert not caplog.text

    module.register_forward_hook(lambda _, inputs, outputs: (outputs[0], outputs[1] + 5))
    assert np.allclose(diagnose("pencil", module)["values"], rows["values"] + 5, atol=1e-6)
    assert "do not compare them" in caplog.text


def test_a_critic_is_not_shown_as_a_chance_of_winning(tmp_path, caplog):
    train("solitaire", "ppo", network=Linear, cards=18, out=tmp_path, **TINY)
    for agent in (tmp_path, f"net:weights={tmp_path}", linear_for(make_game("solitaire"))):
        caplog.clear()
        assert "values" in diagnose("solitaire-18", agent, network=Linear)
        assert "do not compare them" in caplog.text
        assert not bench("solitaire-18", [agent], network=Linear)["analysis"][0]["values"]


def test_positions_that_the_rules_settle_do_not_flatter_a_networks_calibration(tmp_path):
    train("solitaire", "td", network=Linear, cards=18, out=tmp_path, **TINY)
    (analysis,) = bench("solitaire-18", [tmp_path], network=Linear)["analysis"]
    assert analysis["values"]
    assert all(abs(each["predicted"]) < 0.5 for each in analysis["values"])  # by the module's tanh


# A network's outputs.


@pytest.mark.parametrize("game", ["pencil", "solitaire"])
def test_a_policy_plays_its_highest_logit(game):
    observations, masks = some_positions(make_game(game))
    agent = load(game, "ppo", seed=0)
    logits, values = network_outputs(agent, observations)
    chosen = logits[np.arange(len(masks)), agent.act_batch(observations, masks)]
    assert np.array_equal(np.isfinite(logits), masks == 1)
    assert np.allclose(chosen, logits.max(axis=1))
    assert values.shape == (len(masks),)


def test_a_modules_outputs_come_in_the_callers_encoding():
    compact = make_game("solitaire", encoding="compact")
    module = linear_for(compact)
    agent = load("solitaire", module)
    observations, masks = some_positions(compact)
    own_logits, own_values = (part.detach().numpy() for part in module(torch.tensor(observations)))
    logits, values = network_outputs(agent, observations)
    assert np.allclose(logits, np.where(masks, own_logits, -np.inf))
    assert np.allclose(values, own_values)

    observations, masks = some_positions(compact.standard)
    logits, _ = network_outputs(agent, observations)
    assert np.array_equal(logits.argmax(axis=1), agent.act_batch(observations, masks))


def test_sb3_models_give_their_own_outputs():
    observations, masks = some_positions(make_game("pencil"))
    inputs = torch.tensor(observations)
    ppo = MaskablePPO("MlpPolicy", "BlackHole/Pencil-v0", seed=0)
    _, values = network_outputs(load("pencil", ppo), observations)
    assert np.allclose(values, ppo.policy.predict_values(inputs).detach().ravel(), atol=1e-6)
    assert "values" in diagnose("pencil", ppo)

    dqn = DQN("MlpPolicy", "BlackHole/Pencil-v0", buffer_size=1, seed=0)
    q_values = np.where(masks, dqn.q_net(inputs).detach(), -np.inf)
    logits, values = network_outputs(load("pencil", dqn), observations)
    assert np.allclose(logits, q_values, atol=1e-6)
    assert np.allclose(values, q_values.max(axis=1), atol=1e-6)


def test_outputs_need_a_network_and_its_games_observations():
    observations, _ = some_positions(make_game("solitaire"))
    assert network_outputs(load("solitaire", "net"), observations).logits is None
    assert network_outputs(load("solitaire", "net"), observations[:0]).values.shape == (0,)
    with pytest.raises(ValueError, match="no agent with a network"):
        network_outputs(load("solitaire", "heuristic"), observations)
    with pytest.raises(ValueError, match="observations of"):
        network_outputs(load("pencil", "ppo"), observations)


@pytest.mark.parametrize("hidden", [False, True])
def test_outputs_refuse_the_other_variants_observations(hidden):
    observations, _ = some_positions(make_game("solitaire", hidden=not hidden))
    with pytest.raises(ValueError, match="hidden"):
        network_outputs(load("solitaire", "net", hidden=hidden), observations)
