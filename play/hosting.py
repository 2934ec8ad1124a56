"""Running the server: its socket, and the addresses at which people reach it."""

import errno
import ipaddress
import logging
import re
import socket
from collections.abc import Callable

import psutil
import uvicorn
from fastapi import FastAPI

from ..core.checks import InputError, brief, whole_number
from .levels import Level
from .server import MOVE_TIME, create_app
from .warm_up import WarmUp

_HIGHEST_PORT = 65535
_SECONDS_TO_STOP = 2  # for the requests in progress at Ctrl-C
_HOST = re.compile(r"[\w.:%-]{1,253}", re.ASCII)  # not empty, which would let in the whole network
_LOOPBACKS = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # for the hosts that mean every address


def serve(
    port: int = 8000,
    host: str = "127.0.0.1",
    agents: object = (),
    ready: Callable[[str], None] = print,
    move_time: float | None = MOVE_TIME,
    *,
    network: object = None,
    own_folder: bool = False,
) -> None:
    """Serve the page until Ctrl-C. It opens at once, and says which bots are not ready yet.

    Args:
        port: 0 takes any free one.
        host: the address to listen on. "0.0.0.0" lets in the whole network, with no log-in.
        agents: to offer beside the usual bots: a list of whatever `load` takes, or a dict of them
            by name.
        ready: called with the page's address on this machine, once it can be opened.
        move_time: the seconds that each of `agents` has for a move, or None for no limit.
        network: for checkpoints of your own networks, the class or a list of them.
        own_folder: whether an agent that is named by file works in that file's folder.
    """
    port = whole_number("port", port, 0, _HIGHEST_PORT)
    with _listen(host, port) as listener:
        app = create_app(agents, move_time, network=network, own_folder=own_folder)

        own_host = _LOOPBACKS.get(host, host)
        bound_port = listener.getsockname()[1]
        ready(_page_address(own_host, bound_port))
        _Server(app).run([listener])


def network_addresses(host: str, port: int) -> list[str]:
    """The page's addresses for other devices, such as a phone.

    Args:
        host: the address that the server listens on.
        port: its port.

    Returns:
        The URLs. There are none if `host` is a loopback address.
    """
    family = _family(host)
    *_, socket_address = socket.getaddrinfo(host, port, family)[0]
    bound = ipaddress.ip_address(socket_address[0])
    addresses = _interface_addresses(family) if bound.is_unspecified else [bound]
    return [_page_address(str(address), port) for address in addresses if not address.is_loopback]


class _Server(uvicorn.Server):
    """A server that warms up once it answers.

    It stops the guests before itself, so that no request is left waiting for one.
    """

    def __init__(self, app: FastAPI) -> None:
        config = uvicorn.Config(
            app, log_level="warning", timeout_graceful_shutdown=_SECONDS_TO_STOP
        )
        super().__init__(config)
        self._guests: list[Level] = app.state.guests
        self._warm_up: WarmUp = app.state.warm_up

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._warm_up.start()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._warm_up.stop()
        # A request that still waits for a kernel is cut short, and that is no error to report.
        logging.getLogger("uvicorn.error").setLevel(logging.CRITICAL)
        for guest in self._guests:
            guest.bot.close()
        await super().shutdown(sockets)


def _listen(host: str, port: int) -> socket.socket:
    if not _HOST.fullmatch(host):
        raise InputError(f"host must be an address such as 127.0.0.1, not {brief(host)}")
    try:
        return socket.create_server((host, port), family=_family(host))
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"port {port} is already in use: choose another with --port") from None
        raise InputError(f"cannot listen on {brief(host)}, port {port}: {error.strerror}") from None


def _interface_addresses(
    family: socket.AddressFamily,
) -> list[ipaddress.IPv4Address | ipaddress.IPv6Address]:
    """This machine's addresses in one family, but for the link-local ones."""
    addresses = []
    for interface in psutil.net_if_addrs().values():
        for entry in interface:
            if entry.family == family:
                addresses.append(ipaddress.ip_address(entry.address))
    return [address for address in addresses if not address.is_link_local]


def _family(host: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in host else socket.AF_INET


def _page_address(host: str, port: int) -> str:
    if _family(host) == socket.AF_INET6:
        return f"http://[{host}]:{port}/"
    return f"http://{host}:{port}/"
