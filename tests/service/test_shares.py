"""The rule by which keys share a process."""

import asyncio
from contextlib import suppress

import pytest

from topicwire.service.errors import Overloaded
from topicwire.service.process.shares import ASKER, Places, Room, Turns


def fill(room, asker):
    """How many it gets."""
    count = 0
    with suppress(Overloaded):
        while True:
            room.take(asker, 1)
            count += 1
    return count


def test_greedy_keys_leave_room_for_the_next_and_end_up_with_equal_parts():
    room = Room(1000, "things")
    held = {asker: fill(room, asker) for asker in "abcde"}
    assert held["a"] == 1000 and min(held.values()) > 50 and room.total < 2000
    for _ in range(1000):
        for asker in held:
            room.give_back(asker, 1)
            held[asker] += fill(room, asker) - 1
    assert max(held.values()) - min(held.values()) <= 2
    assert fill(room, "f") > 100


@pytest.mark.anyio
async def test_a_key_waits_behind_no_others_line_and_callers_who_give_up_keep_no_place():
    turns, served, go_on = Turns(2, reserve=1), [], asyncio.Event()

    async def ask(asker):
        ASKER.set(asker)
        async with turns.turn():
            served.append(asker)
            await go_on.wait()

    tasks = [asyncio.create_task(ask(asker)) for asker in "aaaaaaaabbcc"]
    await asyncio.sleep(0)
    assert served == list("aab")
    tasks[2].cancel()
    tasks[0].cancel()  # Its place goes to the key that has none.
    await asyncio.wait([tasks[0], tasks[2]])
    await asyncio.sleep(0)
    assert served == list("aabc")
    go_on.set()
    await asyncio.gather(*tasks, return_exceptions=True)
    assert (len(served), turns.total) == (11, 0)


def test_a_place_that_comes_free_is_kept_for_the_key_that_has_asked_longest():
    places = Places(1, reserve=1, patience=3600)
    assert [places.try_to_take(asker) for asker in "aabbc"] == [True, False, True, False, False]
    places.give_back("a")
    assert places.try_to_take("a")  # It has asked since before the others.
    assert not places.try_to_take("a")
    places.give_back("a")
    assert [places.try_to_take(asker) for asker in "abc"] == [False, False, True]


def test_a_key_that_no_longer_asks_holds_up_nobody_and_a_limit_of_none_has_no_reserve():
    places = Places(1, reserve=0, patience=0)
    assert [places.try_to_take(asker) for asker in "ab"] == [True, False]
    places.give_back("a")
    assert places.try_to_take("c")
    assert not Places(0, reserve=1, patience=0).try_to_take("a")
