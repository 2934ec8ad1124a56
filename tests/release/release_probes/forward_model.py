"""`Game`, `decode` and `action_values`. A state's content is private, so it is never noted."""

import pickle
from functools import partial

import numpy as np

from blackhole_rl.agents import action_values
from blackhole_rl.envs import Board, Position, decode, format_board, make_game, parse_board

from .answers import Transcript
from .envs import SEED, Player

GAMES_AT_ONCE = 6
CAREFUL = {"on_illegal": "raise"}  # as `Game.step` does


def seeded_games(game):
    """Yield the states, rewards and ends of a batch at each step, until its last game is over."""
    player = Player(CAREFUL)
    states = game.initial(GAMES_AT_ONCE, seed=SEED)
    while not game.done(states).all():
        states, rewards, done = game.step(states, player.choose_each(game.legal(states)))
        yield states, rewards, done


def game_methods(name, **rules):
    game = pickle.loads(pickle.dumps(make_game(name, **rules)))
    transcript = Transcript()

    for states, rewards, done in seeded_games(game):
        observations, masks = game.view(states)
        decoded = game.decode(observations, seed=SEED)
        transcript.note(
            rewards=rewards,
            ended=done,
            done=game.done(states),
            legal=game.legal(states),
            player=game.player(states),
            observe=game.observe(states),
            view_observations=observations,
            view_masks=masks,
            standard_actions=game.standard_actions(states),
            standard_observe=game.standard.observe(states),
            decoded=_with_every_card_shown(game).observe(decoded),
            keys_alike=game.key(states) == game.key(decoded),
        )

    return {
        "name": game.name,
        "rules": game.rules,
        "standard rules": game.standard.rules,
        "actions": game.actions,
        "observation_size": game.observation_size,
        "play": transcript.digests(),
    }


def _with_every_card_shown(game):
    if game.name == "pencil":
        return game
    return make_game("solitaire", wrap=game.rules["wrap"])


def decoded_observations(name, **rules):
    """What a user's strategy reads of a position, and the drawing that a text agent gets."""
    game = make_game(name, **rules)
    transcript = Transcript()

    for states, _, _ in seeded_games(game):
        position = decode(game.observe(states)[0])
        transcript.note(text=str(position))
        if isinstance(position, Position):
            transcript.note(moves=position.moves, empty=position.empty, mover=position.mover)
        else:
            cards = [" ".join(fan) for fan in position.fans]
            transcript.note(fans=cards, hole=position.hole, playable=position.playable())
    return transcript.digests()


def exact_values(name, skipped_moves, **rules):
    """`action_values` in the games' later positions, which are quick to solve."""
    game = make_game(name, **rules)
    steps = [states for states, _, _ in seeded_games(game)]
    transcript = Transcript()
    transcript.note(values=action_values(game, np.concatenate(steps[skipped_moves:])))
    return transcript.digests()


def board_files():
    """A game in progress is written in each style, and read back."""
    board = Board.deal(2).play(1)
    found = {}
    for style in ("fish", "solvitaire"):
        text = format_board(board, style)
        found[style] = {"text": text, "reads back": parse_board(text) == board}
    without_suits = Board.from_state(board.state())
    found["with suits"] = format_board(without_suits.with_suits())
    return found


VARIANTS = [
    ("pencil", {}),
    ("pencil", {"rows": 9}),
    ("solitaire", {}),
    ("solitaire", {"hidden": True}),
    ("solitaire", {"wrap": False}),
    ("solitaire", {"cards": 18, "encoding": "compact"}),
    ("solitaire", {"hidden": True, "encoding": "compact"}),
]

PROBES = {
    "action_values pencil": partial(exact_values, "pencil", skipped_moves=9),
    "action_values solitaire": partial(exact_values, "solitaire", skipped_moves=0, cards=25),
    "action_values compact": partial(
        exact_values, "solitaire", skipped_moves=0, cards=18, hidden=True, encoding="compact"
    ),
    "board files": board_files,
}
for name, rules in VARIANTS:
    PROBES[f"Game {name} {rules}"] = partial(game_methods, name, **rules)
    PROBES[f"decode {name} {rules}"] = partial(decoded_observations, name, **rules)
