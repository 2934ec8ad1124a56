import importlib.util
import json
import os
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from blackhole_rl.core.workers import Workers

needs_ray = pytest.mark.skipif(
    not importlib.util.find_spec("ray"), reason="Ray is absent: pip install -e '.[ray]'"
)

# The cluster's owner starts it, and runs the jobs in another process that knows only the address.
CLUSTER = """
import subprocess, sys, ray

folder, jobs = sys.argv[1:]
cluster = ray.init(
    "local",
    num_cpus=2,
    num_gpus=0,
    resources={"TPU": 0},
    include_dashboard=False,
    object_store_memory=80 * 2**20,
    _node_ip_address="127.0.0.1",
    _temp_dir=folder,
)
try:
    address = cluster.address_info["gcs_address"]
    subprocess.run([sys.executable, "-c", jobs, address], check=True, timeout=400)
finally:
    ray.shutdown()
"""
JOBS = """
import json, sys, pathlib, ray
from blackhole_rl.core.jobs import run_chunks
from blackhole_rl.core.workers import Workers
from blackhole_rl.evaluation import tournament

def task_id(chunk):
    return ray.get_runtime_context().get_task_id()

address = sys.argv[1]
found = {"address": address}
found["tasks"] = list(run_chunks(task_id, range(40), Workers(1, address)))
try:
    list(run_chunks(int, ["1", "x"], Workers(2, address)))
except ValueError as error:
    found["error"] = str(error)
agents = ["random", "mine.py:first"]
for name, options in {"here": {}, "there": {"ray": address, "workers": 2}}.items():
    tournament("pencil", agents, games=120, analysis=False, out=name, **options)
    found[name] = json.loads(pathlib.Path(name, "results.json").read_text())["games"]
pathlib.Path("found.json").write_text(json.dumps(found))
"""


@needs_ray
@pytest.mark.slow
def test_a_real_cluster_gives_the_same_games(tmp_path):
    (tmp_path / "mine.py").write_text("def first(observation, mask):\n    return mask.argmax()\n")
    # Unless it finds this file at home, Ray asks the cloud metadata addresses where it is, even
    # with statistics off.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}\n")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
    environment["HOME"] = str(tmp_path)
    environment["RAY_USAGE_STATS_ENABLED"] = "0"
    # On any system: be 127.0.0.1, and look for no outward address.
    environment["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    environment["no_proxy"] = "127.0.0.1,localhost"
    # Not under tmp_path, since a socket's path has a limit.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as short_path:
        command = [sys.executable, "-c", CLUSTER, short_path, JOBS]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=500)
    found = json.loads(Path(tmp_path, "found.json").read_text())
    assert found["address"].startswith("127.0.0.1:")
    assert len(set(found["tasks"]) - {None}) == 40
    assert found["error"] == "invalid literal for int() with base 10: 'x'"
    assert len(found["here"]) == 120
    assert found["there"] == found["here"]


@needs_ray
def test_a_port_with_no_ray_behind_it_is_refused(monkeypatch):
    monkeypatch.setattr("blackhole_rl.core.cluster._SECONDS_TO_ANSWER", 0.5)
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{server.getsockname()[1]}"
        with pytest.raises(ValueError, match=f"no Ray cluster answers at {address}"):
            Workers(2, address)
        server.listen()
        with pytest.raises(ValueError, match="something else is on that port"):
            Workers(2, address)


@needs_ray
@pytest.mark.parametrize("scheme", ["", "ray://"])
def test_a_port_that_speaks_grpc_is_accepted(scheme):
    import grpc

    server = grpc.server(ThreadPoolExecutor(1))
    address = f"{scheme}127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    try:
        assert Workers(2, address).ray == address
    finally:
        server.stop(None).wait()


@pytest.mark.parametrize("address", ["", "local", "127.0.0.1", "127.0.0.1:99999", 6379])
def test_what_is_not_an_address_is_refused(address):
    with pytest.raises(ValueError, match="HOST:PORT"):
        Workers(2, address)


def test_without_ray_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(ValueError, match=r"blackhole-rl\[ray\]"):
        Workers(2, "auto")
