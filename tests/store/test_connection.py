import asyncio

import pytest

from topicwire.store.redis.connection import Store


@pytest.mark.anyio
@pytest.mark.parametrize("steps", range(1, 6))
async def test_a_command_cancelled_at_any_step_is_cancelled(redis_url, steps):
    """If it were not, the loop that sent it would outlive SIGTERM."""
    store = Store(redis_url)
    await store.call("PING")
    waiting = asyncio.create_task(store.call("BLPOP", "nothing", 0.05))
    for _ in range(steps):
        await asyncio.sleep(0)
    was_running = waiting.cancel()
    await asyncio.wait([waiting])
    await store.close()
    assert waiting.cancelled() == was_running
