"""Running calls on a Ray cluster that is already up.

Ray's own joblib backend cannot hand back results as they finish, and runs a single worker at home.
So joblib runs threads, and each thread waits for one Ray task at a time. Ray is optional, and is
imported only when a cluster is asked for.
"""

import importlib.util
import logging
import os
import re
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import TypeVar

from .checks import InputError, brief

Result = TypeVar("Result")

# An IPv6 host may be in square brackets.
_ADDRESS = re.compile(r"(?:ray://)?\[?(?P<host>[\w.:-]+?)\]?:(?P<port>[0-9]{1,5})")
_HIGHEST_PORT = 65535
_SECONDS_TO_ANSWER = 5

# The cluster that we connected to. It stays None if the connection is the caller's own.
_joined_address: str | None = None


def check_cluster(address: str) -> None:
    """Check that Ray is installed and a cluster answers. Ray itself would retry for minutes.

    Args:
        address: HOST:PORT, ray://HOST:PORT, or "auto" for Ray to find the cluster.
    """
    if address == "auto":
        _check_ray_is_installed()
        return

    host, port = _parse_address(address)
    _check_ray_is_installed()
    try:
        socket.create_connection((host, port), _SECONDS_TO_ANSWER).close()
    except (OSError, UnicodeError) as error:
        raise InputError(f"no Ray cluster answers at {address}: {error}") from None

    # With TLS, only Ray has the certificates to ask any further.
    uses_tls = os.environ.get("RAY_USE_TLS", "0").lower() in ("1", "true")
    if not uses_tls and not _speaks_grpc(address):
        raise InputError(f"no Ray cluster answers at {address}: something else is on that port")


@contextmanager
def on_cluster(
    address: str, function: Callable[..., Result]
) -> Iterator[tuple[Callable[..., Result], int]]:
    """Run a function on a cluster. Leaving the block cancels the calls that are still running.

    Args:
        address: the cluster's address, which has passed `check_cluster`.
        function: what to run. Each call takes one of the cluster's CPUs.

    Yields:
        A stand-in for `function`, which waits for its result; and the cluster's number of CPUs.
    """
    ray = _connect(address)
    remote_function = ray.remote(num_cpus=1)(function)
    running_tasks = set()

    def call(*arguments: object) -> Result:
        task = remote_function.remote(*arguments)
        running_tasks.add(task)
        try:
            return ray.get(task)
        except ray.exceptions.RayTaskError as error:
            raise error.cause from error  # the function's own exception, as if it had run here
        except ray.exceptions.RayError as error:
            raise ChildProcessError(f"a Ray worker was lost: {error}") from error
        finally:
            running_tasks.discard(task)

    cpus = int(ray.cluster_resources().get("CPU", 1))
    try:
        yield call, cpus
    finally:
        for task in list(running_tasks):
            ray.cancel(task, force=True)


def leave_cluster() -> None:
    """Close our connection, which ends the workers that ran our calls.

    A connection that the caller opened is theirs to close.
    """
    global _joined_address
    if _joined_address is not None:
        _joined_address = None
        importlib.import_module("ray").shutdown()


def _connect(address: str) -> ModuleType:
    """Return the `ray` module, connected.

    Our connection stays open for the next job. One that the caller opened is used as it is.
    """
    global _joined_address
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    ray = importlib.import_module("ray")
    if _joined_address != address:
        leave_cluster()
    if ray.is_initialized():
        return ray

    _joined_address = None  # the caller may have shut our connection down
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, RuntimeError, ImportError, ray.exceptions.RayError) as error:
        raise InputError(f"cannot join the Ray cluster at {address}: {error}") from error
    _joined_address = address
    return ray


def _parse_address(address: object) -> tuple[str, int]:
    """The host and the port."""
    match = _ADDRESS.fullmatch(address) if isinstance(address, str) else None
    if match is None or not 1 <= int(match["port"]) <= _HIGHEST_PORT:
        raise InputError(
            f"a Ray address is HOST:PORT, ray://HOST:PORT or auto, not {brief(address)}"
        )
    return match["host"], int(match["port"])


def _check_ray_is_installed() -> None:
    if importlib.util.find_spec("ray") is None:
        raise InputError("Ray is not installed: pip install 'blackhole-rl[ray]'")


def _speaks_grpc(address: str) -> bool:
    import grpc

    target = address.removeprefix("ray://")
    with grpc.insecure_channel(target, [("grpc.enable_http_proxy", 0)]) as channel:
        try:
            grpc.channel_ready_future(channel).result(_SECONDS_TO_ANSWER)
        except grpc.FutureTimeoutError:
            return False
    return True
