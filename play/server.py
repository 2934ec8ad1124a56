"""The web server. It keeps no games: each request carries its own record. docs/play.md lists the routes."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypedDict

import anyio
from fastapi import Depends, FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..envs.pencil.rules import ROWS
from ..envs.record import Record
from ..envs.registry import described_game
from .coach.base import Hint, Review, Winnable
from .coach.pencil import FIRST_SEAT
from .guests import guest_levels
from .levels import LEVELS, Level, find_level
from .puzzles import PENCIL_PUZZLES, SOLITAIRE_PUZZLES
from .requests import AboutGame, BotTurn, NewGame
from .tables import View, table_for

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_MEDIA_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}
MOVE_TIME = 30.0
_SECONDS_BETWEEN_LOOKS = 0.05
Posted = Annotated[AboutGame, Depends(AboutGame.read)]


class BotMove(TypedDict):
    move: int
    proved: bool | None


class OfferedBot(TypedDict):
    id: str
    name: str
    about: str
    alias: str | None
    rules: list[dict[str, Any]]


def create_app(agents: Sequence[str] = (), move_time: float | None = MOVE_TIME) -> FastAPI:
    """The page and its routes.

    Args:
        agents: specs of agents to offer beside the usual bots, each perhaps labelled as NAME=SPEC.
        move_time: the seconds that each of those has for a move, or None for no limit.

    Returns:
        An ASGI app, which keeps no games.
    """
    guests = guest_levels(agents, move_time)
    levels = [*LEVELS, *guests]
    app = FastAPI(openapi_url=None)  # its documentation pages would load scripts from elsewhere
    app.state.guests = guests
    post = partial(app.post, response_model=None)

    @app.get("/api/options")
    def options() -> Any:
        return {
            "pencil": {
                "rows": ROWS,
                "first_seat": FIRST_SEAT,
                "bots": _offered(levels, "pencil"),
                "puzzles": PENCIL_PUZZLES,
            },
            "solitaire": {"bots": _offered(levels, "solitaire"), "puzzles": SOLITAIRE_PUZZLES},
        }

    @post("/api/new")
    def new(body: Annotated[NewGame, Depends(NewGame.read)]) -> View:
        table = table_for(described_game(dict(body)))
        record = table.start(body.deal, body.board, body.winnable, body.puzzle, body.seed)
        view = table.view(record)
        view["notes"] = table.notes(record)
        return view

    @post("/api/view")
    def view(body: Posted) -> View:
        return table_for(body.record.game).view(body.record)

    @post("/api/bot")
    async def bot(body: Annotated[BotTurn, Depends(BotTurn.read)], request: Request) -> BotMove:
        return await _move_in_turn(
            find_level(levels, body.agent, body.record.game), body.record, request
        )

    @post("/api/hint")
    def hint(body: Posted) -> Hint:
        return table_for(body.record.game).coach.hint(body.record)

    @post("/api/review")
    def review(body: Posted) -> Review:
        return table_for(body.record.game).coach.review(body.record)

    @post("/api/winnable")
    def winnable(body: Posted) -> Winnable:
        return table_for(body.record.game).coach.winnable(body.record)

    app.add_middleware(_with_headers)
    for kind in (ValueError, HTTPException, ClientDisconnect):
        app.add_exception_handler(kind, _refuse)
    app.mount("/", _PageFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


class _PageFiles(StaticFiles):
    """Sets each file's type itself, since some systems call .js plain text, which browsers then refuse to run."""

    def file_response(self, full_path: Any, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(full_path, *arguments, **options)
        response.headers["Content-Type"] = _MEDIA_TYPES.get(
            Path(full_path).suffix, "application/octet-stream"
        )
        return response


def _with_headers(app: ASGIApp) -> ASGIApp:
    """Plain ASGI, because FastAPI's own kind of middleware hides from routes that a client has left."""

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await app(scope, receive, send_with_headers)

    return respond


async def _move_in_turn(level: Level, record: Record, request: Request) -> BotMove:
    """A bot makes one move at a time. Requests wait without holding a thread, and those abandoned are dropped."""
    while not level.busy.acquire(blocking=False):
        await anyio.sleep(_SECONDS_BETWEEN_LOOKS)
        if await request.is_disconnected():
            raise ClientDisconnect
    try:
        move = await anyio.to_thread.run_sync(level.bot.move, record, abandon_on_cancel=True)
        return {"move": move, "proved": level.proved}
    finally:
        level.busy.release()


def _offered(levels: list[Level], name: str) -> list[OfferedBot]:
    rules = ([game.rules for game in level.games if game.name == name] for level in levels)
    return [
        {
            "id": level.id,
            "name": level.name,
            "about": level.about,
            "alias": level.alias,
            "rules": played,
        }
        for level, played in zip(levels, rules, strict=True)
        if played
    ]


def _refuse(request: Request, error: Exception) -> Response:
    status, cause = (
        (error.status_code, error.detail) if isinstance(error, HTTPException) else (400, str(error))
    )
    return Response(json.dumps({"error": cause}), status, media_type="application/json")
