import json
import os
import signal
import threading
import time
from pathlib import Path

import pytest

from verify import InputError, run
from verify.report.files import to_json

distributed = pytest.importorskip("distributed")

CLAIMS = """
from pathlib import Path
from verify import Paper
paper = Paper("Draft")
BIAS = float((Path(__file__).parent / "bias.txt").read_text())

@paper.sampler(within=(0, 1))
def coin(rng, size):
    import helper
    helper.pause(__file__)
    return rng.random(size) < BIAS

@paper.sampler(within=(0, 1))
def broken(rng):
    raise ValueError("broken")

paper.claim("true", "E[coin()] <= 0.31")
paper.claim("false", "E[coin()] <= 0.29")
paper.claim("tight", "P(coin() == 1) <= 0.3", draws=10**6)
paper.claim("broken", "E[broken()] <= 1/2")
"""
# The first draw on the cluster names its Dask worker, and waits there to be killed.
HELPER = """
import os, time
def pause(file):
    if not file.startswith({home!r}) and not os.path.exists({mark!r}):
        with open({mark!r}, "w") as mark:
            print(os.getppid(), file=mark)
        time.sleep(600)
    time.sleep(0.01)
"""


def checksum(results):
    return json.loads(to_json(results))["checksum"]


def test_one_worker_two_workers_and_a_failing_cluster_agree(write, tmp_path):
    mark = tmp_path / "mark"
    write("draft/claims.py", CLAIMS)
    write("draft/bias.txt", "0.3")
    write("draft/helper.py", HELPER.format(home=str(tmp_path / "draft"), mark=str(mark)))
    alone = run("draft", jobs=1, seed=3)
    verdicts = {claim.id: claim.verdict for claim in alone.claims}
    assert (verdicts["true"], verdicts["false"]) == ("supported", "refuted")
    assert "claims.py:14" in alone.claims[-1].reason
    assert checksum(run("draft", jobs=2, seed=3)) == checksum(alone)

    killed = []

    def kill_a_worker(own):
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline and not (mark.exists() and mark.read_text()):
            time.sleep(0.05)
        victim = int(Path(mark).read_text().split()[0])
        if victim in own:
            os.kill(victim, signal.SIGKILL)
            killed.append(victim)

    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        own = {nanny.pid for nanny in cluster.workers.values()}
        killer = threading.Thread(target=kill_a_worker, args=(own,))
        killer.start()
        remote = run("draft", scheduler=cluster.scheduler_address, seed=3)
        killer.join()
    assert len(killed) == 1
    assert checksum(remote) == checksum(alone)


def test_an_address_that_is_not_one_is_explained(write):
    write("a.py", "from verify import Paper\npaper = Paper('A')\npaper.claim('a', '1 < 2')")
    with pytest.raises(InputError, match="No Dask scheduler answers at 'nonsense://'"):
        run("a.py", scheduler="nonsense://")
