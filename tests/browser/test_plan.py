from playwright.sync_api import expect

from tests.support.pages import await_status, confirm, follow, press, write
from tests.support.world import hot

SHOP = hot("""
    parameters:
      release: {type: string, default: "1.0"}
      workers: {type: number, default: 2}
      password: {type: string, hidden: true, default: Zq7-first}
    resources:
      boot:
        type: OS::Heat::SoftwareConfig
        properties:
          config:
            str_replace:
              template: "#!/bin/sh\\ninstall shop-RELEASE\\nstart shop"
              params: {RELEASE: {get_param: release}}
      login: {type: OS::Heat::Value, properties: {value: {get_param: password}}}
      web:
        type: OS::Heat::ResourceGroup
        properties:
          count: {get_param: workers}
          resource_def:
            type: OS::Nova::Server
            properties:
              image: cirros
              flavor: m1.tiny
              user_data_format: RAW
              user_data: {get_resource: boot}
""")


def test_a_plan_tells_what_changes_why_and_at_what_cost_and_a_stale_one_is_made_again(page):
    def change(path, verb):
        return page.locator(f'#changes > [data-path="{path}"]').filter(has_text=verb)

    follow(page, "New stack")
    write(page, SHOP)
    press(page, "Continue", "Show the plan")
    expect(page.locator("#quota")).to_contain_text("Needs 2 more servers, 10 left")
    servers = change("web > *", "Add")
    expect(servers.get_by_text("m1.tiny")).to_be_hidden()
    servers.get_by_text("4 properties").press("Enter")
    expect(servers.get_by_text("m1.tiny")).to_be_visible()
    press(page, "Create template")
    await_status(page, "Create complete")

    press(page, "Update", "Continue")
    page.get_by_label("release").fill("2.0")
    page.get_by_label("workers").fill("9")
    page.get_by_label("password").fill("Zq7-second")
    press(page, "Show the plan")

    boot, servers = change("boot", "Replace"), change("web > *", "May replace")
    expect(boot.locator("del")).to_have_text("install shop-1.0")
    expect(boot.locator("ins")).to_have_text("install shop-2.0")
    expect(boot).to_contain_text("Forces replacement")
    expect(servers.locator(".members li")).to_have_count(2)
    for words in ("May lose the server", "known after apply", "Follows from replacing boot"):
        expect(servers).to_contain_text(words)
    expect(page.locator("#losses")).to_contain_text("This may destroy 2 servers.")
    expect(page.locator("#quota")).to_contain_text("Needs up to 9 more servers, 8 left")
    expect(change("login", "Change").locator("ins")).to_have_text("******")
    assert "Zq7" not in page.content()

    other = page.context.new_page()
    other.goto(page.url.replace("/plan/", "/parameters/"))
    other.get_by_label("workers").fill("3")
    press(other, "Show the plan")
    expect(other.locator("#quota")).to_be_visible()
    other.close()
    press(page, "Apply the update")
    confirm(page, "Apply and destroy")
    expect(page.get_by_text("Nothing was done. This is the new plan.")).to_be_visible()
    expect(page.locator("#quota")).to_contain_text("Needs up to 3 more servers, 8 left")
    press(page, "Apply the update")
    confirm(page, "Apply and destroy")
    await_status(page, "Update complete")
