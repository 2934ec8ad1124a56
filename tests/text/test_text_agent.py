"""A function of chat messages as an agent, and `bench` on a sample."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from blackhole_rl.agents import load
from blackhole_rl.envs import Board, Position, decode
from blackhole_rl.evaluation import bench, diagnose, evaluate_pencil, evaluate_solitaire
from blackhole_rl.play.bots import guest_bots
from blackhole_rl.play.guests import guest_levels
from blackhole_rl.text import TextAgent
from prompt_reader import first_legal, legal_moves, read_pencil, read_solitaire


def lowest_action(observation, action_mask):
    return int(action_mask.argmax())


def by_the_first_legal_move(messages):
    """Unreadable if that is a, illegal if it is b, and otherwise that move."""
    first = legal_moves(messages[0]["content"])[0]
    return {"a": "I wonder.", "b": "Answer: z"}.get(first, first)


@pytest.mark.parametrize("rules", [{}, {"hidden": True}, {"wrap": False}])
def test_it_plays_the_solitaire_under_the_rules_in_force(rules):
    def complete(messages):
        game, _ = read_solitaire(messages[0]["content"])
        assert game.wrap == rules.get("wrap", True)
        return first_legal(messages)

    deals = "20-30"  # deal 27 has no first move
    result = evaluate_solitaire(TextAgent(complete), deals, analysis=False, **rules)
    expected = evaluate_solitaire(lowest_action, deals, analysis=False, **rules)
    assert result["first_fault"] is None
    assert result["mean_cards"] == expected["mean_cards"]


def test_it_can_be_asked_directly():
    agent = TextAgent(first_legal)
    assert agent.act(*Position("a b").observe()) == 2
    assert agent.act(*Board.deal(2).observe()) == Board.deal(2).playable()[0]
    assert TextAgent(lambda messages: "Hmm.").act(*Position().observe()) == -1
    assert TextAgent(lambda messages: None).act(*Position().observe()) == -1


def test_many_positions_are_asked_at_once():
    sizes = []

    def complete(chats):
        sizes.append(len(chats))
        return [by_the_first_legal_move(chat) for chat in chats]

    agents = {"many": TextAgent(complete, batch_size=16), "one": TextAgent(by_the_first_legal_move)}
    many, one = bench("pencil", agents, positions=40)["methods"]
    assert sizes == [16, 16, 8]
    for field in ("score", "forfeits", "illegal_moves", "unreadable_answers"):
        assert many[field] == one[field] > 0


def test_a_batch_of_the_wrong_size_is_refused():
    agent = load("pencil", TextAgent(lambda chats: "Answer: a", batch_size=4))
    with pytest.raises(ValueError, match="a list of 1 replies"):
        agent.act(*Position().observe())


def test_unreadable_answers_are_counted_apart():
    rows = diagnose("pencil", TextAgent(by_the_first_legal_move))
    firsts = rows["action_masks"].argmax(axis=1)
    expected = np.select([firsts == 0, firsts == 1], ["unreadable", "illegal"], "")
    assert (rows["faults"] == expected).all()

    result = evaluate_pencil(TextAgent(lambda chat: "Well?"), "random", games=4, analysis=False)
    assert (result["unreadable_answers"], result["illegal_moves"], result["errors"]) == (4, 0, 0)
    assert "'Well?'" in result["first_fault"]["message"]


def test_an_agent_in_a_file_is_benched_on_a_sample(blackhole):
    Path("bot.py").write_text(
        "from blackhole_rl.text import TextAgent\nagent = TextAgent(lambda messages: 'Pass.')\n"
    )
    result = blackhole("bench solitaire-18 bot.py:agent --positions 5 --out out")
    said = " ".join(result.out.split())
    assert "on a sample of 5 of its 4,000 starts" in said
    assert "5 were by an unreadable answer, and 0 by an illegal move" in said
    assert "a sample of 5 of the task's 4,000 starts" in Path("out/report.html").read_text()
    assert json.loads(Path("out/bench.json").read_text())["sample"] == {"starts": 5, "of": 4000}

    whole = blackhole("bench solitaire-18 bot.py:agent --out out")
    assert whole.status == 2
    assert "positions" in whole.err


def test_a_pencil_sample_is_fixed_and_spread_over_the_stages():
    def sample(positions):
        asked = []

        def complete(messages):
            asked.append(read_pencil(messages[0]["content"])[0].moves)
            return first_legal(messages)

        bench("pencil", [TextAgent(complete)], positions=positions, analysis=False)
        return asked

    whole = [decode(seen).moves for seen in diagnose("pencil", "random")["observations"]]
    small = sample(50)
    large = sample(360)
    assert set(small) < set(large) < set(whole)
    assert len(set(large)) == 360

    in_sample = Counter(map(len, large))
    for stage, count in Counter(map(len, whole)).items():
        assert abs(in_sample[stage] - count / 10) <= 3


@pytest.mark.parametrize("task", ["solitaire", "solitaire-hidden", "solitaire-hidden-24"])
def test_the_smallest_sample_has_a_score(task):
    (method,) = bench(task, "heuristic", positions=2, analysis=False)["methods"]
    low, high = method["interval"]
    assert low <= method["score"] <= high


def test_a_sample_of_every_start_is_the_whole_task():
    assert "sample" not in bench("pencil", "random", positions=3600, analysis=False)
    with pytest.raises(ValueError, match=r"positions must be .* 3,?600"):
        bench("pencil", "random", positions=3601)


@pytest.mark.parametrize("batch_size", [None, 4])
def test_the_server_offers_a_weak_model_for_every_game(batch_size):
    bots = guest_bots([TextAgent(lambda chats: "z", batch_size=batch_size)], None, None, False)
    (level,) = guest_levels(bots)
    assert {game.name for game in level.games} == {"pencil", "solitaire"}
