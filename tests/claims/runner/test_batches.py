"""Checks on executors: the same results as without one, or `unknown` for those that are lost."""

import json
import os
import signal
import threading
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from xml.etree import ElementTree

import psutil
import pytest

import bl_verify
from bl_verify.claims.runner import batches, cluster
from bl_verify.claims.runner.checks import Check
from bl_verify.claims.runner.execution import within
from bl_verify.claims.runner.processes import Processes
from tests.folders import RELEASED

FILE = RELEASED / "format_1.bl"
# Each kind of item is still there. This one takes as long as all the others.
QUICK = "not unexpecting"
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


def timeless(data):
    return [entry | {"seconds": None} for entry in data["results"]]


@pytest.fixture(scope="module")
def expected():
    return timeless(bl_verify.check(FILE, select=QUICK).to_dict())


@pytest.fixture
def dask():
    distributed = pytest.importorskip("distributed")
    local = {
        "host": "127.0.0.1",
        "protocol": "tcp",
        "processes": False,
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as started:
        yield started


def test_processes_give_the_same_results_in_the_same_order(run, expected):
    outcome = run("check", FILE, "-k", QUICK, "--jobs", 2, "--format", "json")
    assert timeless(json.loads(outcome.stdout)) == expected


def test_any_executor_will_do(expected):
    with ThreadPoolExecutor(3) as threads:
        assert timeless(bl_verify.check(FILE, select=QUICK, executor=threads).to_dict()) == expected


def test_a_dask_cluster(run, dask, expected):
    outcome = run(
        "check", FILE, "-k", QUICK, "--scheduler", dask.scheduler_address, "--format=json"
    )
    assert dask.scheduler.n_tasks == len(expected)
    assert timeless(json.loads(outcome.stdout)) == expected


def test_a_bad_scheduler_address_is_bad_input(run):
    pytest.importorskip("distributed")
    outcome = run("check", FILE, "--scheduler", "nonsense://")
    assert outcome.exit_code == 2
    assert "no Dask scheduler" in outcome.stderr


class Unreliable(Executor):
    """Does `mishap` to the future of each of its first tasks, and runs the others at once."""

    def __init__(self, mishap, times=1000):
        self.mishap, self.times = mishap, times

    def submit(self, fn, *args):
        future, self.times = Future(), self.times - 1
        if self.times >= 0:
            self.mishap(future)
        else:
            future.set_result(fn(*args))
        return future


def refuse(future):
    raise RuntimeError("cannot schedule new futures after shutdown")


MISHAPS = {
    "it broke": lambda future: future.set_exception(BrokenExecutor("it broke")),
    "OSError: no route": lambda future: future.set_exception(OSError("no route")),
    "CancelledError": Future.cancel,
    "after shutdown": refuse,
}


@pytest.mark.parametrize("cause", MISHAPS)
def test_a_lost_check_is_tried_again(cause, expected):
    results = bl_verify.check(FILE, select="everywhere", executor=Unreliable(MISHAPS[cause], 2))
    assert timeless(results.to_dict()) == expected[:4]


@pytest.mark.parametrize("cause", [*MISHAPS, "no worker answered"])
def test_what_stays_lost_is_unknown(cause, expected, tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "_GRACE_SECONDS", 0)
    executor = Unreliable(MISHAPS.get(cause, lambda future: None))
    results = bl_verify.check(
        FILE, select=QUICK, executor=executor, timeout=0.01, junit=tmp_path / "j.xml"
    )
    assert results.exit_code == 3
    assert all(result.verdict == "unknown" and cause in result.reason for result in results)
    keys = ("name", "kind", "logic", "file", "sizes")
    found = [[getattr(result, key) for key in keys] for result in results]
    assert found == [[entry.get(key) for key in keys] for entry in expected]
    assert ElementTree.parse(tmp_path / "j.xml").getroot().get("errors") == str(len(expected))


def test_each_check_of_a_lost_batch_gets_its_own_result(tmp_path):
    path = tmp_path / "a.bl"
    path.write_text("".join(f"claim c{k} in Godel: show {k % 2}\n" for k in range(201)))
    results = bl_verify.check(path, executor=Unreliable(MISHAPS["it broke"], 3))
    assert [(r.name, r.ok) for r in results] == [(f"c{k}", k % 2 == 1) for k in range(201)]


def test_busy_threads_are_waited_for(monkeypatch):
    monkeypatch.setattr(batches, "_GRACE_SECONDS", -40)
    with ThreadPoolExecutor(1) as thread:
        thread.submit(threading.Event().wait, 0.2)
        assert bl_verify.check(FILE, select="weakening", executor=thread)


def test_a_checks_own_exception_is_no_loss():
    check = Check("root", "BL", None, int.from_bytes)
    with Processes(1) as pool, pytest.raises(TypeError) as raised:
        batches.run_on(pool, [check], within(20), 20, None)
    assert "self.decide(timeout)" in raised.value.__notes__[0]


@posix
def test_a_killed_worker_is_replaced(expected):
    with Processes(1) as pool:
        pool.submit(signal.raise_signal, signal.SIGKILL)
        results = bl_verify.check(FILE, select="everywhere", executor=pool)
        with pytest.raises(BrokenExecutor, match="exited with code 7"):
            pool.submit(os._exit, 7).result()
        pool.submit(print, "no answer", flush=True).result()
        worker = pool.submit(os.getpid).result()
    assert timeless(results.to_dict()) == expected[:4]
    assert not psutil.pid_exists(worker)


@pytest.mark.parametrize("cause", ["had no worker for", "scheduler was lost"])
def test_a_cluster_that_stops(dask, monkeypatch, cause):
    def stop(*_):
        if "scheduler" in cause:
            dask.close()

    monkeypatch.setattr(cluster, "_NO_WORKER_SECONDS", 1 if "worker" in cause else 30)
    dask.scale(0)
    dask.sync(dask._correct_state)
    with cluster.Cluster(dask.scheduler_address) as executor:
        results = bl_verify.check(FILE, select="everywhere", executor=executor, progress=stop)
    assert results.exit_code == 3 and all(cause in result.reason for result in results)
