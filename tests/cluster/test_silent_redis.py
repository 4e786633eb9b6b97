import asyncio
import socket

from dashboard.processes.cluster import redis
from dashboard.site.cluster import redis_layer
from tests.support.served import PATIENCE


def test_pages_do_not_queue_up_behind_a_redis_that_hangs(caplog):
    async def open_pages(layer):
        async def join(number):
            receiving.append(
                asyncio.create_task(layer.receive(channel := await layer.new_channel()))
            )
            await layer.group_add(f"stack.{number}", channel)

        receiving = []
        await asyncio.wait_for(asyncio.gather(*map(join, range(100))), PATIENCE)
        assert not any(it.done() for it in receiving)
        for task in receiving:
            task.cancel()
        await asyncio.wait(receiving)
        await layer.flush()

    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings = redis_layer(f"redis://127.0.0.1:{silent.getsockname()[1]}/0")
        asyncio.run(open_pages(redis.Layer(**settings["CONFIG"])))

    assert caplog.text.count("Redis is not answering") == 1
