"""The bodies that the server's routes take."""

from typing import Annotated, Any, Self

from fastapi import HTTPException, Request
from pydantic import BaseModel, PlainValidator, StrictBool, StrictInt, ValidationError

from ..core.checks import InputError
from ..envs.record import Record

_MOST_BYTES = 2**17


class Body(BaseModel):
    @classmethod
    async def read(cls, request: Request) -> Self:
        """The request's JSON, whatever its content type. Raises a ValueError that names the first fault in it."""
        data = b""
        async for chunk in request.stream():
            if len(data := data + chunk) > _MOST_BYTES:
                raise HTTPException(413, f"the request is over {_MOST_BYTES // 1024} KB")
        try:
            return cls.model_validate_json(data)
        except ValidationError as error:
            fault = error.errors()[0]
            if not fault["loc"]:
                raise InputError("the request must be a JSON object") from None
            raise InputError(
                fault.get("ctx", {}).get("error", f"{fault['loc'][0]}: {fault['msg']}")
            ) from None


class NewGame(Body):
    game: str
    rules: dict[str, Any] = {}
    deal: Any = None  # a number, or its digits
    board: str | None = None
    winnable: StrictBool = False
    puzzle: StrictInt | None = None
    seed: StrictInt | None = None


class AboutGame(Body):
    record: Annotated[Record, PlainValidator(lambda sent: Record.from_json(sent))]


class BotTurn(AboutGame):
    agent: str
