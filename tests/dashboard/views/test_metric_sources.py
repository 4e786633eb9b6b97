from tests.support.http_stub import answering, vector


def test_an_administrator_adds_tests_and_removes_a_source(world, sign_in, member):
    admin, path = sign_in(None, "root", is_superuser=True), f"/projects/{world.project.id}/metrics/"
    answers = [(503, {}), (200, vector())]

    with answering(lambda _: answers.pop(0)) as stub:
        refused = admin.post(path, {"name": "metric-storage", "url": stub.url})
        assert (refused.status_code, list(refused.context["form"].errors)) == (400, ["name"])
        added = admin.post(path, {"name": "prom.eu", "url": stub.url}, follow=True).text
        assert ("Stored the metric source" in added, "HTTP 503" in added) == (True, True)
        assert "answers queries" in admin.post(f"{path}prom.eu/test/", follow=True).text

    seen = member.get(path).text
    assert ("prom.eu" in seen, stub.url in seen, stub.url in added) == (True, False, True)
    admin.post(f"{path}prom.eu/remove/")
    assert "prom.eu" not in member.get(path).text
