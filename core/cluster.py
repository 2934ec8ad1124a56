"""Running calls on a Ray cluster that is already up.

Ray's own joblib backend cannot hand back results as they finish, and runs a single worker at home. So joblib's threads
each wait for one Ray task instead.
"""

import importlib.util
import logging
import os
import re
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from .checks import InputError, brief

_ADDRESS = re.compile(r"(?:ray://)?\[?([\w.:-]+?)\]?:([0-9]{1,5})")
_SECONDS_TO_ANSWER = 5
_joined: list[str] = []  # the cluster that we connected to, as against one that the caller did


def check_cluster(address: str) -> None:
    """Fail in seconds where Ray would retry for minutes."""
    found = _ADDRESS.fullmatch(address) if isinstance(address, str) else None
    if address != "auto" and not (found and 0 < int(found[2]) < 2**16):
        raise InputError(
            f"a Ray address is HOST:PORT, ray://HOST:PORT or auto, not {brief(address)}"
        )
    if importlib.util.find_spec("ray") is None:
        raise InputError("Ray is not installed: pip install 'blackhole-rl[ray]'")
    if not found:
        return
    import grpc

    try:
        socket.create_connection((found[1], int(found[2])), _SECONDS_TO_ANSWER).close()
        if os.environ.get("RAY_USE_TLS", "0").lower() not in (
            "1",
            "true",
        ):  # or only Ray has the certificates
            with grpc.insecure_channel(
                address.removeprefix("ray://"), [("grpc.enable_http_proxy", 0)]
            ) as channel:
                grpc.channel_ready_future(channel).result(_SECONDS_TO_ANSWER)
    except (OSError, UnicodeError) as error:
        raise InputError(f"no Ray cluster answers at {address}: {error}") from None
    except grpc.FutureTimeoutError:
        raise InputError(
            f"no Ray cluster answers at {address}: something else is on that port"
        ) from None


@contextmanager
def on_cluster(
    address: str, function: Callable[..., Any]
) -> Iterator[tuple[Callable[..., Any], int]]:
    """Yield a stand-in for `function` that runs on the cluster, and the cluster's CPUs. Leaving cancels its calls."""
    ray = _connect(address)
    remote, running = ray.remote(num_cpus=1)(function), set()

    def call(*arguments: Any) -> Any:
        running.add(task := remote.remote(*arguments))
        try:
            return ray.get(task)
        except ray.exceptions.RayTaskError as error:
            raise error.cause from error
        except ray.exceptions.RayError as error:
            raise ChildProcessError(f"a Ray worker was lost: {error}") from error
        finally:
            running.discard(task)

    try:
        yield call, int(ray.cluster_resources().get("CPU", 1))
    finally:
        for task in list(running):
            ray.cancel(task, force=True)


def _connect(address: str) -> Any:
    """The connection stays open for the next job. One that the caller opened is used as it is."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    ray = importlib.import_module("ray")
    if _joined != [address]:
        leave_cluster()
    if not ray.is_initialized():
        _joined.clear()
        try:
            ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
        except (OSError, RuntimeError, ImportError, ray.exceptions.RayError) as error:
            raise InputError(f"cannot join the Ray cluster at {address}: {error}") from error
        _joined.append(address)
    return ray


def leave_cluster() -> None:
    """Close our connection, which ends the workers that ran our calls. The caller's own is theirs to close."""
    if _joined:
        _joined.clear()
        importlib.import_module("ray").shutdown()
