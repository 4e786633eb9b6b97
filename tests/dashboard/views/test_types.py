from html import unescape

from orchestrator.resources.reference import attributes_of, current
from orchestrator.resources.registry import installed_types


def found(client, query):
    return [it["name"] for it in client.get("/types/", {"q": query}).context["types"]]


def test_every_type_has_a_page_with_all_its_properties_and_attributes(member):
    assert sorted(found(member, "")) == sorted(installed_types())
    for name, kind in installed_types().items():
        text = member.get(f"/types/{name}/").text
        names = [*current(kind.properties), *attributes_of(kind)]
        assert [it for it in names if f"<b>{it}</b>" not in text] == [], name


def test_a_page_tells_the_rules_and_what_a_change_costs(member):
    page = unescape(member.get("/types/OS::Nova::Server/").text)

    def row(name):
        return page.partition(f'<li id="{name}"')[2].partition("</li>")[0]

    assert "A change replaces it" in row("key_name")
    assert "A change erases its data" in row("image")
    assert "required" in row("flavor")
    assert "A change" not in row("flavor")
    assert "One of: RESIZE, REPLACE." in row("flavor_update_policy")
    assert "at least 1" in row("block_device_mapping_v2[].ephemeral_size")
    assert member.get("/types/OS::Nova::Toaster/").status_code == 404


def test_a_search_looks_at_names_properties_and_attributes(member):
    assert found(member, "cinder attach") == ["OS::Cinder::Volume", "OS::Cinder::VolumeAttachment"]
    assert found(member, "LB_ALGORITHM") == ["OS::Octavia::Pool"]
    assert "OS::Heat::ScalingPolicy" in found(member, "alarm_url")
    assert found(member, "<toaster>") == []
