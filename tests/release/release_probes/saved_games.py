"""The files that hold games, as each command writes them, and what they open as."""

import json
import shutil
from pathlib import Path

from blackhole_rl.envs import Board

from .commands import run
from .envs import SMALL_BOARD
from .server import Client, first_legal_moves

TOURNAMENTS = ("pencil-results.json", "solitaire-results.json")


def _typed(moves):
    return "".join(f"{chr(ord('a') + move)}\n" for move in moves)


def save_games(folder):
    """Write a game of each kind into the folder. This also leaves the tournaments' reports here."""
    Path("board.txt").write_text(SMALL_BOARD)
    run("deal 2 --out deal.txt")
    deal_moves = first_legal_moves(Board.deal(2))
    sessions = {
        "two-people": ("pencil --against person", [4, 12, 7]),
        "against-a-bot": ("pencil --against heuristic --rows 5 --seed 1", [4]),
        "finished": ("pencil --against person --rows 2", [0, 2]),
        "pencil-puzzle": ("pencil --puzzle 2 --seed 1", []),
        "deal": ("solitaire --deal 2", deal_moves[:3]),
        "large-deal": ("solitaire --deal 26464608654870335080 --no-wrap", []),
        "board": ("solitaire --board board.txt", [0]),
        "hidden-board": ("solitaire --board deal.txt --hidden", deal_moves[:2]),
        "solitaire-puzzle": ("solitaire --puzzle 2 --seed 1", []),
    }
    for name, (arguments, moves) in sessions.items():
        run(f"play {arguments} --save {name}.json", typed=_typed(moves) + "save\nquit\n")
        shutil.move(f"{name}.json", folder)

    run("exploit greedy --depth 2 --time-limit 0 --out exploit.json")
    shutil.move("exploit.json", folder)

    agents = "random strategies.py:careless"
    run(f"tournament pencil {agents} --games 6 --rows 5 --out pencil")
    run(f"tournament solitaire {agents} --deals 2-4 --out solitaire")
    for game in ("pencil", "solitaire"):
        shutil.copy(f"{game}/results.json", folder / f"{game}-results.json")


def open_saved(path):
    """What the server makes of each game in the file, which `replay` must open too."""
    document = json.loads(path.read_text())
    if path.name not in TOURNAMENTS:
        run(f"replay '{path}'")
        return {"view": Client().post("view", record=document), "resumed": _resume(path, document)}

    client = Client()
    records = []
    for game in document["games"]:
        run(f"replay '{path}' --game {game['number']}")
        records.append(client.post("view", record=game)["record"])
    return {"records": records}


def _resume(path, document):
    """Go on with a saved game in the terminal, and return the game that is saved from there."""
    shutil.copy(path, "resumed.json")
    run(f"play {document['game']} --resume resumed.json --save again.json --seed 1", "save\nquit\n")
    return json.loads(Path("again.json").read_text())
