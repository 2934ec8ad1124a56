"""The JSON that the server's routes take."""

from typing import Annotated, Self

from fastapi import HTTPException, Request
from pydantic import BaseModel, PlainValidator, StrictBool, StrictInt, ValidationError

from ..core.checks import InputError
from ..envs.record import Record

_MOST_KB = 128


class Body(BaseModel):
    """The body of a request. A subclass's fields are the keys of its JSON."""

    @classmethod
    async def read(cls, request: Request) -> Self:
        """Read the request as JSON, whatever its content type.

        Raises:
            InputError: if it does not fit the fields. The message names the first fault.
            HTTPException: if it is too long.
        """
        data = b""
        async for chunk in request.stream():
            data += chunk
            if len(data) > _MOST_KB * 1024:
                raise HTTPException(413, f"the request is over {_MOST_KB} KB")
        try:
            return cls.model_validate_json(data)
        except ValidationError as error:
            raise _first_cause(error) from None


def _first_cause(error: ValidationError) -> Exception:
    """The error to raise for the first fault that pydantic found."""
    fault = error.errors()[0]
    if not fault["loc"]:
        return InputError("the request must be a JSON object")

    # Pydantic wraps any ValueError from our own reader. Unwrapped, a bug there stays a bug.
    wrapped = fault.get("ctx", {}).get("error")
    if isinstance(wrapped, Exception):
        return wrapped
    field = fault["loc"][0]
    return InputError(f"{field}: {fault['msg']}")


def _read_record(document: object) -> Record:
    """`Record.from_json` with one argument, since pydantic would fill a second."""
    return Record.from_json(document)


class NewGame(Body):
    """A game, its rules, and the arguments of `PlayableGame.start`."""

    game: str
    rules: dict[str, object] = {}
    deal: object = None  # a number, or its digits
    board: str | None = None
    winnable: StrictBool = False
    puzzle: StrictInt | None = None
    seed: StrictInt | None = None


class AboutGame(Body):
    """A question about a game, which carries the whole of it."""

    record: Annotated[Record, PlainValidator(_read_record)]


class BotTurn(AboutGame):
    """A request for a bot's move."""

    agent: str  # the id of a level


class AboutMove(AboutGame):
    """A request to explain a game's last position. The other fields are `Coach.explain`'s."""

    move: StrictInt | None = None
    better: StrictInt | None = None
