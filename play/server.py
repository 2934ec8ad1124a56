"""The web server. It keeps no games: each request carries its own record.

Bad input gets a 4xx that names the cause. Any other error is a bug: it gets a 500, and uvicorn
logs its traceback. docs/play.md lists the routes.
"""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import anyio
from fastapi import Depends, FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..core.checks import InputError, whole_number
from ..core.files import PathLike
from ..envs.pencil.rules import ROWS
from ..envs.record import Record
from ..envs.registry import described_game
from .bots import guest_bots
from .coach.base import Hint, Review, Winnable
from .coach.pencil import FIRST_SEAT
from .guests import guest_levels
from .levels import LEVELS, Level, find_level
from .playable import make_playable
from .puzzles import PENCIL_PUZZLES, SOLITAIRE_PUZZLES
from .replies import (
    BotMove,
    Explained,
    OfferedBot,
    Options,
    PencilOptions,
    Refusal,
    SolitaireOptions,
    Status,
    View,
)
from .requests import AboutGame, AboutMove, BotTurn, NewGame
from .warm_up import WarmUp

MOVE_TIME = 30.0  # the seconds that a guest has for a move, by default
_SECONDS_BETWEEN_LOOKS = 0.05  # at a busy bot, to see whether it is free

_PAGE_FOLDER = Path(__file__).with_name("static")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_MEDIA_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}

# A route's parameter of one of these types is given the request's body.
_NewGameBody = Annotated[NewGame, Depends(NewGame.read)]
_AboutGameBody = Annotated[AboutGame, Depends(AboutGame.read)]
_AboutMoveBody = Annotated[AboutMove, Depends(AboutMove.read)]
_BotTurnBody = Annotated[BotTurn, Depends(BotTurn.read)]


def create_app(
    agents: object = (),
    move_time: float | None = MOVE_TIME,
    *,
    network: object = None,
    own_folder: bool = False,
) -> FastAPI:
    """The page and its routes.

    Args:
        agents: to offer beside the usual bots: a list of whatever `load` takes, or a dict of them
            by name.
        move_time: the seconds that each of those has for a move, or None for no limit.
        network: for checkpoints of your own networks, the class or a list of them.
        own_folder: whether an agent that is named by file works in that file's folder.

    Returns:
        An ASGI app, which keeps no games.
    """
    guests = guest_levels(guest_bots(agents, move_time, network, own_folder))
    app = FastAPI(openapi_url=None)  # its documentation pages would load scripts from elsewhere
    app.state.guests = guests  # for whoever runs the app, to stop them at the end
    app.state.warm_up = WarmUp()  # and to start this, or else first requests do its work

    _add_routes(app, [*LEVELS, *guests])
    app.mount("/", _PageFiles(directory=_PAGE_FOLDER, html=True))
    app.add_middleware(_with_headers)
    for kind in (InputError, HTTPException, ClientDisconnect):
        app.add_exception_handler(kind, _refuse)
    return app


def _add_routes(app: FastAPI, levels: list[Level]) -> None:
    # With a response model, FastAPI would drop the keys that each game adds to a `View`.

    @app.get("/api/options", response_model=None)
    def options() -> Options:
        return _options(levels)

    @app.get("/api/status", response_model=None)
    async def status() -> Status:
        return Status(preparing=app.state.warm_up.preparing())

    @app.post("/api/new", response_model=None)
    def new(body: _NewGameBody) -> View:
        game = described_game({"game": body.game, "rules": body.rules})
        playable = make_playable(game)
        record = playable.start(
            deal=body.deal,
            board=body.board,
            winnable=body.winnable,
            puzzle=body.puzzle,
            seed=body.seed,
        )
        reply = playable.view(record)
        reply["notes"] = playable.notes(record)
        return reply

    @app.post("/api/view", response_model=None)
    def view(body: _AboutGameBody) -> View:
        return make_playable(body.record.game).view(body.record)

    @app.post("/api/bot", response_model=None)
    async def bot(body: _BotTurnBody, request: Request) -> BotMove:
        level = find_level(levels, body.agent, body.record.game)
        move = await _move_in_turn(level, body.record, request)
        return BotMove(move=move, proved=level.proved)

    @app.post("/api/hint", response_model=None)
    def hint(body: _AboutGameBody) -> Hint:
        return make_playable(body.record.game).coach.hint(body.record)

    @app.post("/api/review", response_model=None)
    def review(body: _AboutGameBody) -> Review:
        return make_playable(body.record.game).coach.review(body.record)

    @app.post("/api/explain", response_model=None)
    def explain(body: _AboutMoveBody) -> Explained:
        record = body.record
        if body.move is not None:
            move = whole_number("a move", body.move, 0, record.game.actions - 1)
            record.play(move).positions()  # refuses an illegal move
        coach = make_playable(record.game).coach
        return Explained(explanation=coach.explain(record, body.move, body.better))

    @app.post("/api/winnable", response_model=None)
    def winnable(body: _AboutGameBody) -> Winnable:
        return make_playable(body.record.game).coach.winnable(body.record)


def _options(levels: list[Level]) -> Options:
    pencil = PencilOptions(
        rows=ROWS,
        first_seat=FIRST_SEAT,
        bots=_offered_bots(levels, "pencil"),
        puzzles=PENCIL_PUZZLES,
    )
    solitaire = SolitaireOptions(bots=_offered_bots(levels, "solitaire"), puzzles=SOLITAIRE_PUZZLES)
    return Options(pencil=pencil, solitaire=solitaire)


def _offered_bots(levels: list[Level], game_name: str) -> list[OfferedBot]:
    """The levels that play this game under any of its rules."""
    offered = []
    for level in levels:
        rules: list[Mapping[str, object]] = [
            game.rules for game in level.games if game.name == game_name
        ]
        if rules:
            bot = OfferedBot(
                id=level.id, name=level.name, about=level.about, alias=level.alias, rules=rules
            )
            offered.append(bot)
    return offered


async def _move_in_turn(level: Level, record: Record, request: Request) -> int:
    """The level's move, once it is free: a bot makes one move at a time.

    A request waits without holding a thread, and is dropped if its client leaves meanwhile.
    """
    while not level.busy.acquire(blocking=False):
        await anyio.sleep(_SECONDS_BETWEEN_LOOKS)
        if await request.is_disconnected():
            raise ClientDisconnect
    try:
        return await anyio.to_thread.run_sync(level.bot.move, record, abandon_on_cancel=True)
    finally:
        level.busy.release()


def _refuse(request: Request, error: Exception) -> Response:
    """Answer a bad request with a 4xx that names the cause."""
    if isinstance(error, HTTPException):
        status = error.status_code
        refusal = Refusal(error=error.detail)
    else:
        status = 400
        refusal = Refusal(error=str(error))
    # Not a JSONResponse, which fails on a cause that holds half of a surrogate pair.
    return Response(json.dumps(refusal), status, media_type="application/json")


class _PageFiles(StaticFiles):
    """Serves the page's files, each with a type of our own choosing.

    Some systems call .js plain text, which browsers then refuse to run.
    """

    def file_response(
        self,
        full_path: PathLike,
        stat_result: os.stat_result,
        scope: Scope,
        status_code: int = 200,
    ) -> Response:
        response = super().file_response(full_path, stat_result, scope, status_code)
        suffix = Path(full_path).suffix
        response.headers["Content-Type"] = _MEDIA_TYPES.get(suffix, "application/octet-stream")
        return response


def _with_headers(app: ASGIApp) -> ASGIApp:
    """Middleware that adds `_HEADERS` to each response.

    It is plain ASGI, because FastAPI's own kind hides from routes that a client has left.
    """

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await app(scope, receive, send_with_headers)

    return respond
