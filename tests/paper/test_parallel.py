"""Threads, and a real Dask cluster of two worker processes, against a serial run."""

import os
import threading
import time

import pytest
from joblib import cpu_count, parallel_config

import activitygrammar as ag
from activitygrammar.base.parallel import Workers
from activitygrammar.model.corpus import Corpus
from activitygrammar.model.search import search
from activitygrammar.paper.description_length import PaperScorer
from activitygrammar.paper.noise import paper_corpus

# Functions for the cluster are local, so they travel by value: workers cannot import this file.


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with cluster.get_client() as client:
        client.wait_for_workers(2, timeout=120)
        yield client


def test_all_cores_work_at_once_by_default():
    everyone = threading.Barrier(cpu_count(), timeout=60)
    arrivals = Workers(everyone).map(lambda barrier, _: barrier.wait(), range(cpu_count()))
    assert sorted(arrivals) == list(range(cpu_count()))


@pytest.mark.parametrize("jobs", [1, 3])
def test_joblib_sets_the_number_of_threads(jobs):
    def meet(barrier, _):
        barrier.wait()
        return threading.get_ident()

    with parallel_config(n_jobs=jobs):
        threads = Workers(threading.Barrier(jobs, timeout=60)).map(meet, range(3))
    assert len(set(threads)) == jobs


def test_an_error_reaches_the_caller(client):
    def refuse(shared, item):
        raise ag.InputError(f"no {item}")

    with pytest.raises(ag.InputError, match="no 0"):
        Workers(None).map(refuse, range(2))


def test_nested_work_and_items_that_look_like_tasks(client):
    def inner(base, item):
        return Workers(base).map(pow, item[1])

    assert Workers(2).map(inner, [(len, [1, 2]), (len, [3, 4])]) == [[2, 4], [8, 16]]


def test_each_worker_receives_the_shared_object_once_and_lets_it_go(client, tmp_path):
    def arrive():
        with (tmp_path / str(os.getpid())).open("a") as log:
            log.write("x")

    class Parcel:
        def __reduce__(self):
            return arrive, ()

    def where(parcel, item):
        time.sleep(0.02)
        return os.getpid()

    def held():
        plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
        return sum("activitygrammar" in name for names in plugins.values() for name in names)

    before, workers = held(), Workers(Parcel())
    used = {pid for _ in range(3) for pid in workers.map(where, range(20))}
    assert len(used) == 2 and os.getpid() not in used
    assert [(tmp_path / str(pid)).read_text() for pid in used] == ["x", "x"]
    assert held() == before + 2
    del workers
    assert held() == before


@pytest.mark.parametrize("method", ["paper", "channel"])
def test_learning_on_the_cluster_gives_the_serial_model(cluster, method):
    with parallel_config(n_jobs=1):
        serial = ag.learn(paper_corpus("c2"), method=method)
    with cluster.get_client() as client:
        before = client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)
        model = ag.learn(paper_corpus("c2"), method=method)
        assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > before
    assert model.search == serial.search and str(model) == str(serial)
    assert model.full_grammar == serial.full_grammar


def test_a_worker_lost_midway_changes_nothing(client, tmp_path):
    corpus = Corpus.of(paper_corpus("c2"))
    scorer, died, parent = PaperScorer(corpus), tmp_path / "died", os.getpid()

    def bits(subset):
        if subset == {"chair", "door", "table"} and os.getpid() != parent and not died.exists():
            died.touch()
            os._exit(1)
        return scorer.bits(subset)

    found = search(corpus.alphabet, bits)
    assert died.exists()
    assert len(found.scores) == 64
    assert found.scores == {subset: scorer.bits(subset) for subset in found.scores}
