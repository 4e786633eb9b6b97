from tests.support.served import eventually


def test_a_suspend_during_a_scale_out_suspends_the_new_member_too(user):
    page = user.run_example("suspend")
    user.settled(page)

    user.post(f"{page}signal/", resource=user.resource(page, "grow")["id"])
    eventually(lambda: "BUILD" in user.servers())
    user.post(f"{page}suspend/")

    assert user.settled(page)["stack"]["condition"] == "suspended"
    assert user.servers() == ["SUSPENDED"] * 3

    user.post(f"{page}resume/")
    user.settled(page)
    assert user.servers() == ["ACTIVE"] * 3
