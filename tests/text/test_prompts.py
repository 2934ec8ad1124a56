"""A prompt is enough by itself, and keeps its wording."""

import json
from pathlib import Path

import pytest

import model
import positions
from blackhole_rl.envs import Board, Position
from blackhole_rl.text import PROMPT_VERSION, make_prompt, parse_move
from prompt_reader import LETTERS, legal_moves, read_pencil, read_solitaire

WORDING = Path(__file__).parents[1] / "fixtures/prompts-v1.json"


def text(observation, **options):
    (message,) = make_prompt(observation, **options)
    assert message["role"] == "user"
    assert parse_move(message["content"]) is None  # so a model gains nothing by echoing it
    return message["content"]


@pytest.mark.parametrize("rows", [2, 5, 6, 9, 10])
def test_a_pencil_position_is_rebuilt_from_its_prompt(rows):
    for placed in range(rows * (rows + 1) // 2 - 1):
        game = positions.pencil(seed=placed, placed=placed, rows=rows)
        prompt = text(Position(game.moves, rows).observe()[0])

        rebuilt, touching = read_pencil(prompt)
        assert rebuilt == game
        assert touching == {circle: model.neighbours(rows, circle) for circle in game.circles()}
        assert legal_moves(prompt) == [LETTERS[circle] for circle in game.empty()]


@pytest.mark.parametrize("wrap", [True, False])
@pytest.mark.parametrize("hidden", [True, False])
def test_a_solitaire_position_is_rebuilt_from_its_prompt(hidden, wrap):
    games = [positions.solitaire(seed, cards=3 + seed, wrap=wrap) for seed in range(40)]
    games = [game for game in games if game.playable()]
    assert len(games) > 20
    for game in games:
        observation, _ = Board(game.fans, game.hole).observe(hidden, wrap)
        prompt = text(observation, wrap=wrap)
        rebuilt, unseen = read_solitaire(prompt)

        buried = []
        for fan, shown in zip(game.fans, rebuilt.fans, strict=True):
            ranks = [card[0] for card in fan]
            if hidden:
                buried += ranks[:-1]
                ranks[:-1] = "?" * len(ranks[:-1])
            assert list(shown) == ranks
        assert unseen == sorted(buried, key=model.RANKS.index)  # an order that tells nothing
        assert (rebuilt.hole, rebuilt.wrap) == (game.hole[0], wrap)
        assert legal_moves(prompt) == [LETTERS[fan] for fan in game.playable()]


def test_a_finished_game_has_no_prompt():
    for over in (Position(range(20)), Board.deal(27)):
        with pytest.raises(ValueError, match="the game is over"):
            make_prompt(over.observe()[0])


def sample_prompts():
    deal = Board.deal(2)
    return {
        "pencil": text(Position("a i b").observe()[0]),
        "open": text(deal.observe()[0]),
        "hidden": text(deal.observe(hidden=True)[0]),
        "no wrap": text(deal.observe(wrap=False)[0], wrap=False),
    }


def test_the_released_wording_never_changes():
    assert PROMPT_VERSION == 1
    assert sample_prompts() == json.loads(WORDING.read_text())
