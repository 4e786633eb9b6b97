from playwright.sync_api import expect

from tests.support.accessibility import faults_of
from tests.support.pages import await_status, editor, follow, press, write
from tests.support.served import PASSWORD
from tests.support.world import hot

SHOP = hot("""
    parameters:
      size: {type: number, default: 1}
      word: {type: string}
      password: {type: string, hidden: true}
    outputs:
      it: {value: {list_join: ["", [<, {get_param: word}, ">"]]}}
    resources:
      net: {type: OS::Heat::None}
      pool:
        type: OS::Heat::ResourceGroup
        properties: {count: {get_param: size}, resource_def: {type: OS::Heat::None}}
""")
CHILD = hot("parameters: {colour: {type: string}}\noutputs: {shade: {value: 1}}")
IN_A_SERVER = "  it:\n    type: OS::Nova::Server\n    properties:\n      "
COMPLETIONS = {
    "condi": "conditions",
    "  it:\n    depen": "depends_on",
    "  it:\n    type: OS::Nova::Ke": "OS::Nova::KeyPair",
    "  it:\n    type: lib/": "lib/child.yaml",
    "  it:\n    type: My::": "My::Child",
    "  it:\n    type: My::Child\n    properties: {col": "colour",
    "  it:\n    depends_on: [ne": "net",
    "  it:\n    depends_on:\n      - ne": "net",
    IN_A_SERVER + "flav": "flavor",
    IN_A_SERVER + "networks:\n        - fixed": "fixed_ip",
    IN_A_SERVER + "name: {str_spl": "str_split",
    IN_A_SERVER + "name: {get_param: wo": "word",
    IN_A_SERVER + "name:\n        get_resource: po": "pool",
    IN_A_SERVER + "name: {get_attr: [ne": "net",
    "  a: {type: lib/child.yaml}\n" + IN_A_SERVER + "name: {get_attr: [a, sh": "shade",
    "  it:\n    type: OS::Heat::ResourceGroup\n    properties:\n      resource_def:\n"
    "        type: My::Child\n        properties:\n          col": "colour",
}


def paste_a_file(page, path, role, text):
    press(page, "Paste a file")
    box = page.locator(".file").last
    box.get_by_label("Path").fill(path)
    box.get_by_label("Kind of file").select_option(role)
    write(box, text)


def sign_in(page):
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")


def test_a_template_is_written_with_help_and_survives_back_a_reload_and_a_lost_session(page):
    follow(page, "New stack")
    expect(editor(page)).to_be_visible()
    new_stack, text = page.url, page.locator("textarea[name=text]")
    paste_a_file(page, "lib/child.yaml", "file", CHILD)
    paste_a_file(page, "env.yaml", "environment", "resource_registry: {My::Child: lib/child.yaml}")

    for typed, offered in COMPLETIONS.items():
        write(page, SHOP + typed[:-1])
        page.keyboard.type(typed[-1])
        expect(page.locator("[aria-selected] .cm-completionLabel"), typed).to_have_text(offered)
    page.get_by_role("option", name="colour").click()
    expect(text).to_have_value(SHOP + typed + "our: ")
    page.keyboard.press("Tab")
    expect(editor(page)).not_to_be_focused()

    write(page, SHOP + "  odd: {type: Nope}")
    press(page, "Continue")
    expect(page.locator("#errors")).to_contain_text("no resource type 'Nope'")
    expect(page.locator(".cm-lintRange-error")).to_have_text("odd: {type: Nope}")
    assert faults_of(page) == []
    page.locator("#errors button").click()
    page.keyboard.press("Delete")
    expect(page.locator("#errors, .cm-lintRange-error, .faults .error")).to_have_count(0)
    expect(page.get_by_text("Draft saved")).to_be_visible()
    page.reload()
    expect(text).to_have_value(SHOP + "  ")

    page.context.clear_cookies()
    write(page, SHOP + "# typed after the session ended")
    press(page, "Continue")
    sign_in(page)
    expect(text).to_have_value(SHOP + "# typed after the session ended")
    expect(page.locator(".cm-editor")).to_have_count(3)

    press(page, "Continue", "Show the plan")
    expect(page.locator(".field-error:visible")).to_have_count(2)
    page.get_by_label("Use an empty value").first.check()
    page.locator("[name=parameter-password]").fill("correct-horse")
    page.get_by_label("Size").fill("-1")
    expect(page.locator(".field-error:visible")).to_have_count(0)
    assert faults_of(page) == []
    press(page, "Show the plan")
    expect(page.locator("#errors")).to_contain_text("at least 0")
    page.get_by_label("Size").fill("2")
    expect(page.locator("#errors")).to_have_count(0)
    expect(page.get_by_text("Draft saved")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Size")).to_have_value("2")
    assert "correct-horse" not in page.content() + str(page.context.storage_state(indexed_db=True))

    page.goto(new_stack)
    assert faults_of(page) == []
    follow(page, "Resume")
    press(page, "Show the plan", "Create template")
    await_status(page, "Create complete")
    expect(page.locator("main")).to_contain_text("<>")

    page.goto(new_stack)
    expect(page.locator("#drafts")).to_have_count(0)
    page.route("**/autosave/", lambda route: route.abort())
    write(page, SHOP)
    page.get_by_role("button", name="Continue").click()  # it leads nowhere
    expect(page.locator("#unsaved")).to_contain_text("Hearth is not answering")
    page.unroute("**/autosave/")
    expect(page.get_by_text("Draft saved")).to_be_visible()
    page.goto(new_stack)
    expect(editor(page)).to_be_visible()
    press(page, "Discard")
    press(page.get_by_role("dialog"), "Discard")
    expect(page.get_by_text("The draft was discarded.")).to_be_visible()
