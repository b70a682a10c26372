import os
import pickle
import random
import time
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from verify.runner import chunk_map, load_module, sharing
from verify.runner.sharing import Answer, SharedMap


@pytest.fixture(autouse=True)
def eager(monkeypatch):
    monkeypatch.setattr(sharing, "_SECONDS_BEFORE_SHARING", 0)
    monkeypatch.setattr(sharing, "_SMALLEST_SHARED_SECONDS", 0)


class Helpers:
    """Answers each loan at once, later, never or with a failure, as `fates` says."""

    def __init__(self, count, fates):
        self.count, self.fates, self.held, self.made = count, iter(fates), {}, 0

    def __call__(self, offer):
        self.held |= offer.calls
        results = {}
        for ticket in list(self.held):
            fate = next(self.fates, "never")
            if fate in ("now", "fail"):
                call = pickle.loads(self.held.pop(ticket))
                results[ticket] = None
                if fate == "now":
                    with suppress(ZeroDivisionError):
                        results[ticket] = pickle.dumps(call(None))
                    self.made += 1
        return Answer(results, self.count, len(self.held))


@given(
    st.integers(0, 3),
    st.lists(st.sampled_from(["now"] * 6 + ["later"] * 6 + ["fail"]), max_size=200),
    st.lists(st.integers(0, 40), max_size=4),
)
def test_results_keep_their_order_whatever_the_helpers_do(count, fates, sizes):
    shared = SharedMap(Helpers(count, fates))
    for power, size in enumerate(sizes):
        found = shared(lambda chunk, power=power: (chunk, power), range(size))
        assert list(found) == [(chunk, power) for chunk in range(size)]


def test_a_fast_helper_does_not_run_far_ahead_of_the_reader():
    helpers = Helpers(1, ["now"] * 1000)
    found = SharedMap(helpers)(abs, range(10**6))
    assert [next(found) for _ in range(50)] == list(range(50))
    assert 25 <= helpers.made <= 50 + 16


@pytest.mark.parametrize("earlier", [0, 5])  # After a first call, quick chunks go in bundles.
@pytest.mark.parametrize("fate", ["now", "never"])
def test_an_exception_comes_at_its_turn(earlier, fate):
    shared = SharedMap(Helpers(1, [fate] * 1000))
    list(shared(abs, range(earlier)))
    found = shared(lambda chunk: 1 // (chunk - 35), range(80))
    assert len([next(found) for _ in range(35)]) == 35
    with pytest.raises(ZeroDivisionError):
        next(found)


def test_work_that_cannot_be_pickled_stays_at_home():
    source = (number for number in range(5))
    assert list(SharedMap(Helpers(2, []))(lambda _: next(source), range(5))) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("own", [np.random.default_rng(0), np.random, random.Random(0), random])
def test_work_with_a_generator_of_its_own_stays_at_home(own):
    helpers = Helpers(2, ["now"] * 1000)
    assert len(set(SharedMap(helpers)(lambda _: own.random(), range(50)))) == 50
    assert helpers.made == 0


def test_a_users_function_runs_on_another_process(write):
    write("helper.py", "import os\nwhere = os.getpid")
    file = write("work.py", "def work(chunk):\n    import helper\n    return chunk, helper.where()")
    work = load_module(file).work

    def slowly(chunk):
        time.sleep(0.02)
        return work(chunk)

    with chunk_map(2, files=[file]) as map_chunks:
        for index, (chunk, process) in enumerate(map_chunks(slowly, range(3000))):
            assert chunk == index
            if process != os.getpid():
                break
    with pytest.raises(ProcessLookupError):
        os.kill(process, 0)
