from playwright.sync_api import expect

from tests.support.pages import await_status, expect_same_as_a_new_tab, group
from tests.support.remote import SERVERS
from tests.support.served import eventually

ON_RECORD = """
    SELECT physical_id FROM orchestrator_resource
    WHERE type_name = 'OS::Nova::Server' AND deleted_at IS NULL
"""


def test_fifty_stacks_outlive_workers_a_web_process_redis_and_postgres(cluster, page):
    api, postgres, redis, webs, workers = (
        getattr(cluster, name) for name in ("api", "postgres", "redis", "webs", "workers")
    )

    def mid_build():
        eventually(lambda: "BUILD" in api.servers().values())

    def kill_and_replace(worker):
        mid_build()
        cluster.kill(worker)
        cluster.run(worker)

    api.servers()  # the project's cloud is set up on first use
    postgres.ask("UPDATE sandbox.sandbox_tenant SET max_instances = 99, max_cores = 99 RETURNING 1")
    stacks = [api.start("stack0", SERVERS)]
    page.goto(f"/stacks/{stacks[0].rpartition('/')[2]}/")
    page.evaluate("window.wasNeverReloaded = true")

    stacks += [api.start(f"stack{number}", SERVERS) for number in range(1, 25)]
    kill_and_replace(workers[0])
    cluster.kill(webs[0])
    expect(page.locator("#live")).to_have_text("Offline")
    api.url = webs[1].url
    stacks += [api.start(f"stack{number}", SERVERS) for number in range(25, 45)]
    cluster.run(webs[0])

    redis.stop()
    stacks += [api.start(f"stack{number}", SERVERS) for number in range(45, 50)]
    api.resize(stacks[0], 2)
    cluster.finish_commands()
    expect(group(page, "group")).to_contain_text("2 complete")
    redis.start()

    for stack in stacks[:15]:
        api.resize(stack, 3)
    mid_build()
    postgres.stop()
    refusal = api.send("DELETE", stacks[0])
    assert (refusal.status_code, refusal.json()["error"]["type"]) == (503, "ServiceUnavailable")
    postgres.start()

    for stack in stacks[35:]:
        api.ask("DELETE", stack)
    api.resize(stacks[0], 4)
    kill_and_replace(workers[1])
    cluster.finish_commands()

    updated = {f"stack{number}": "UPDATE_COMPLETE" for number in range(15)}
    assert api.settled() == updated | {f"stack{it}": "CREATE_COMPLETE" for it in range(15, 35)}
    assert [api.output(stack, "size") for stack in stacks[:35]] == [4] + [3] * 14 + [1] * 20
    assert api.servers() == {server: "ACTIVE" for (server,) in postgres.ask(ON_RECORD)}
    assert len(api.servers()) == 4 + 3 * 14 + 20

    await_status(page, "Update complete")
    expect(group(page, "group")).to_contain_text("4 complete")
    expect(page.locator("#live")).to_have_text("Live")
    assert page.evaluate("window.wasNeverReloaded")
    eventually(lambda: redis.ask("PUBSUB CHANNELS *stack*"))  # the page listens for rings again
    eventually(lambda: redis.ask("INFO clients")["blocked_clients"] == 2)  # and workers for wakes
    expect_same_as_a_new_tab(page)
