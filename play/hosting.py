"""Running the server: its socket, and the addresses at which people reach it."""

import errno
import ipaddress
import re
import socket
from collections.abc import Callable, Sequence
from typing import cast

import psutil
import uvicorn
from fastapi import FastAPI

from ..core.checks import InputError, brief, whole_number
from .levels import LEVELS, USUAL_GAMES
from .server import MOVE_TIME, create_app
from .tables import table_for


def serve(
    port: int = 8000,
    host: str = "127.0.0.1",
    agents: Sequence[str] = (),
    ready: Callable[[str], None] = print,
    move_time: float | None = MOVE_TIME,
) -> None:
    """Serve the page until Ctrl-C.

    Args:
        port: 0 takes any free one.
        host: the address to listen on. "0.0.0.0" lets in the whole network, with no log-in.
        agents: specs of agents to offer beside the usual bots, each perhaps labelled as NAME=SPEC.
        ready: called with the page's address on this machine, once it can be opened.
        move_time: the seconds that each of `agents` has for a move, or None for no limit.
    """
    with _listen(host, whole_number("port", port, 0, 65535)) as listener:
        app = create_app(agents, move_time)
        _warm_up()
        ready(
            _page_address(
                {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), listener.getsockname()[1]
            )
        )
        _Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)).run(
            [listener]
        )


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Stop the guests first, so that no request is left waiting for one."""
        for guest in cast(FastAPI, self.config.app).state.guests:
            guest.bot.close()
        await super().shutdown(sockets)


def network_addresses(host: str, port: int) -> list[str]:
    """The page's addresses for other devices, such as a phone. There are none if `host` is a loopback address."""
    family, *_, (bound, *_) = socket.getaddrinfo(
        host, port, socket.AF_INET6 if ":" in host else socket.AF_INET
    )[0]
    found = [ipaddress.ip_address(bound)]
    if found[0].is_unspecified:
        interfaces = psutil.net_if_addrs().values()
        found = [
            ipaddress.ip_address(each.address)
            for own in interfaces
            for each in own
            if each.family == family
        ]
        found = [address for address in found if not address.is_link_local]
    return [_page_address(str(address), port) for address in found if not address.is_loopback]


def _page_address(host: str, port: int) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"


def _listen(host: str, port: int) -> socket.socket:
    if not re.fullmatch(
        r"[\w.:%-]{1,253}", host, re.ASCII
    ):  # an empty one would let in the whole network
        raise InputError(f"host must be an address such as 127.0.0.1, not {brief(host)}")
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"port {port} is already in use: choose another with --port") from None
        raise InputError(f"cannot listen on {brief(host)}, port {port}: {error.strerror}") from None


def _warm_up() -> None:
    """So that no first move waits for a kernel or a network to load."""
    for level in LEVELS:
        for game in set(level.games) & set(USUAL_GAMES):
            with level.busy:
                level.bot.move(table_for(game).sample())
