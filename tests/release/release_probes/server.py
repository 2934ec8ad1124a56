"""The server's routes."""

from fastapi.testclient import TestClient

from blackhole_rl.agents import solve_solitaire
from blackhole_rl.envs import Board
from blackhole_rl.play import create_app

from .answers import keys
from .envs import SMALL_BOARD

GAMES = ("pencil", "solitaire")


class Client:
    """Calls an app's routes, with no socket."""

    def __init__(self, agents=()):
        self.http = TestClient(create_app(agents))

    def options(self):
        return self.http.get("/api/options").json()

    def post(self, route, **body):
        response = self.http.post(f"/api/{route}", json=body)
        assert response.status_code == 200, response.text
        return response.json()


def routes():
    client = Client()
    options = client.options()
    found = {
        "options": keys(options),
        "bots": {},
        "refusal": keys(client.http.post("/api/view", json={}).json()),
        "page": client.http.get("/").status_code,
        "new from a board": client.post("new", game="solitaire", board=SMALL_BOARD)["fans"],
        "new winnable": keys(client.post("new", game="solitaire", winnable=True)),
    }
    for game in GAMES:
        found["bots"][game] = {bot["id"]: {} for bot in options[game]["bots"]}

    pencil = client.post("new", game="pencil", rules={"rows": 5})
    found["pencil"] = _routes_of_one_game(client, pencil, moves=list(range(14)))

    solitaire = client.post("new", game="solitaire", deal=2)
    moves = first_legal_moves(Board.deal(2))
    found["solitaire"] = _routes_of_one_game(client, solitaire, moves)
    found["winnable"] = keys(client.post("winnable", record=solitaire["record"] | {"moves": moves}))
    return found


def _routes_of_one_game(client, new, moves):
    """Ask about a game that has just begun, and about the game that these moves finish."""
    begun = new["record"] | {"moves": moves[:2]}
    finished = new["record"] | {"moves": moves}
    first_bot = client.options()[begun["game"]]["bots"][0]["id"]
    return {
        "new": new,
        "view": client.post("view", record=finished),
        "bot": keys(client.post("bot", record=begun, agent=first_bot)),
        "hint": keys(client.post("hint", record=begun)),
        "review": keys(client.post("review", record=finished)),
    }


def first_legal_moves(board):
    """The game in which the first fan that can be played always is."""
    moves = []
    while fans := board.playable():
        moves.append(fans[0])
        board = board.play(fans[0])
    return moves


def seeded_starts():
    """The puzzles and deals that a seed gives."""
    # A deal is passed over if it is not solved in a second, so the solver must be compiled first.
    solve_solitaire(Board.deal(2))

    client = Client()
    found = {"deal": client.post("new", game="solitaire", seed=1)["record"]}
    for game in GAMES:
        for grade in (1, 2, 3, 4):
            new = client.post("new", game=game, puzzle=grade, seed=grade)
            found[f"{game} puzzle {grade}"] = new["record"]
    return found


def guests():
    """A server's own agent answers to its name, and to its number."""
    client = Client(agents=["mine=greedy"])
    record = client.post("new", game="pencil")["record"]
    guest = client.options()["pencil"]["bots"][-1]
    return {
        "offered": {key: guest[key] for key in ("id", "name", "alias", "rules")},
        "by name": keys(client.post("bot", record=record, agent="guest:mine")),
        "by number": keys(client.post("bot", record=record, agent="guest-1")),
    }


PROBES = {"routes": routes, "seeded starts": seeded_starts, "guests": guests}
