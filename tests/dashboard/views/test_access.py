from dashboard.models import Draft


def test_a_draft_is_its_authors_alone(world, member, sign_in):
    member.post(f"/stacks/{world.create('capacity.yaml').id}/retry/")
    page = f"/drafts/{Draft.objects.get().id}/plan/"

    assert member.get(page).status_code == 200
    assert sign_in("member", "grace").get(page).status_code == 404


def test_someone_in_no_project_is_told_so(sign_in):
    assert "not in a project yet" in sign_in(None).get("/").text


def test_a_nested_stacks_address_leads_to_the_page_of_its_resource(world, member):
    stack = world.create("capacity.yaml")

    answer = member.get(f"/stacks/{stack['group'].physical_id}/")

    assert answer.url == f"/stacks/{stack.id}/resources/{stack['group'].id}/"


def test_a_button_that_is_refused_says_why(world, member):
    stack = world.create("capacity.yaml")
    page, group = f"/stacks/{stack.id}/", stack["group"].id

    answers = [
        member.post(f"{page}resume/"),
        member.post(f"{page}resize/", {"resource": group, "size": "many"}),
        member.post(f"{page}signal/", {"resource": group}),
        member.post(f"{page}signal/", {"resource": "gone"}),
    ]

    assert [answer.json()["error"] for answer in answers] == [
        "The stack is not suspended.",
        "Give the size as a whole number.",
        "'group' does not take signals.",
        "The stack no longer has this resource.",
    ]


def test_the_sandboxs_switches_take_effect_and_bad_values_do_not(world, member):
    url = f"/projects/{world.project.id}/sandbox/"
    fields = member.get(url).context["form"].initial | {"builds_fail": True}

    assert member.post(url, fields | {"max_instances": -2}).context["form"].errors
    member.post(url, fields)
    world.create("suspend.yaml")

    assert member.get(url).text.count("No valid host was found") == 2
