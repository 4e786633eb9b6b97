import subprocess

from tests.support.remote import Remote
from tests.support.served import HEARTH, PATIENCE, User


def complaint(process, command, **settings):
    environment = process.environment | settings
    ended = subprocess.run(
        [HEARTH, command], env=environment, capture_output=True, text=True, timeout=PATIENCE
    )
    (line,) = ended.stderr.splitlines()
    assert ended.returncode == 1
    return line


def test_a_bad_setting_or_an_absent_server_gets_one_line_without_the_password(new_cluster):
    process, postgres, redis = new_cluster.new_process(), new_cluster.postgres, new_cluster.redis
    wrong = postgres.url.replace(postgres.password, "hunter2")
    lines = {
        "Set HEARTH_SECRET_KEY": complaint(process, "web", HEARTH_SECRET_KEY=""),
        "50 characters": complaint(process, "web", HEARTH_SECRET_KEY="hunter2"),
        "Write HEARTH_DATABASE_URL": complaint(process, "web", HEARTH_DATABASE_URL="hunter2"),
        "Write HEARTH_REDIS_URL": complaint(process, "web", HEARTH_REDIS_URL="redis://:hunter2"),
        "authentication failed": complaint(process, "worker", HEARTH_DATABASE_URL=wrong),
    }
    postgres.stop()
    lines["refused. Check HEARTH_DATABASE_URL"] = complaint(process, "web")
    redis.stop()
    lines["refused. Check HEARTH_REDIS_URL"] = complaint(process, "worker")

    for expected, line in lines.items():
        assert expected in line
        assert not any(it in line for it in ("hunter2", postgres.password, redis.password))


def test_a_key_from_the_environment_is_rotated_once_every_process_has_stopped(new_cluster):
    server, other, key = new_cluster.new_process(), new_cluster.new_process(), "n" * 50
    server.start()
    page = (user := User(server)).run_example("web_tier")
    user.settled(page)
    assert "Stop every web process" in complaint(other, "rotate-key", HEARTH_NEW_SECRET_KEY=key)
    server.stop()
    assert "Set HEARTH_NEW_SECRET_KEY" in complaint(other, "rotate-key")

    rotating = other.environment | {"HEARTH_NEW_SECRET_KEY": key}
    for _ in range(2):  # as after one that was cut short
        subprocess.run([HEARTH, "rotate-key"], env=rotating, check=True, timeout=PATIENCE)

    assert "another secret key" in complaint(other, "worker")
    server.environment["HEARTH_SECRET_KEY"] = key
    server.start()
    api = Remote(server.url)
    (stack,) = api.ask("GET", api.stacks)["stacks"]
    api.ask("PATCH", f"{api.stacks}/{stack['stack_name']}/{stack['id']}", {"tags": "rotated"})
    assert set(api.settled().values()) == {"UPDATE_COMPLETE"}
