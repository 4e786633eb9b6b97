from hashlib import sha256

import pytest
from playwright.sync_api import expect

from tests.support.pages import await_status, editor, follow, press
from tests.support.world import hot

FILES = {
    "shop.yaml": hot("""
        parameters:
          image: {type: string, constraints: [custom_constraint: glance.image]}
          size: {type: string}
        resources:
          web:
            type: lib/web.yaml
            properties: {image: {get_param: image}, size: {get_param: size}}
    """),
    "lib/web.yaml": hot("""
        parameters: {image: {type: string}, size: {type: string}}
        resources:
          server:
            type: OS::Nova::Server
            properties:
              image: {get_param: image}
              user_data: {get_file: boot.sh}
              flavour: {get_param: size}
    """).rstrip(),
    "lib/boot.sh": "echo hello\n",
    "env/small.yaml": "parameters: {size: m1.small}\n",
    "README.md": "How to run the shop.\n",
    ".git/old.yaml": hot(""),
}


def drop(page, path):
    """As from a file manager. Playwright has no call for that, but Chromium's own protocol does."""
    data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 200, "data": data})


def test_a_folder_is_dropped_mended_in_the_editor_and_filled_in_from_the_cloud(page, tmp_path):
    for name, text in FILES.items():
        (path := tmp_path / "shop" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    follow(page, "New stack")
    expect(editor(page)).to_be_visible()

    drop(page, tmp_path / "shop")

    expect(page.locator("#guesses li")).to_have_text(
        [
            "shop.yaml is the main template.",
            "Applied as environments: env/small.yaml.",
            "Left out, since no template names them: README.md.",
        ]
    )
    child = page.locator('.file:has([value="lib/web.yaml"])')
    expect(child.locator(".faults")).to_contain_text("Did you mean 'flavor'?")
    expect(child.locator(".cm-lintRange-error")).to_have_text("flavour: {get_param: size}")
    press(child, "Line 10")
    page.keyboard.type("flavor: {get_param: size}")
    expect(child.locator(".faults li")).to_have_count(0)
    expect(child.locator(".cm-lintRange-error")).to_have_count(0)

    press(page, "Continue")
    expect(page.get_by_label("size")).to_have_value("m1.small")
    page.get_by_label("Choose from the cloud").select_option("debian")
    press(page, "Show the plan", "Create shop")
    await_status(page, "Create complete")

    (tmp_path / "shop/lib/web.yaml").write_text(FILES["lib/web.yaml"].replace("flavour", "flavor"))
    (tmp_path / "shop/lib/boot.sh").write_text("echo goodbye\n")
    press(page, "Update")
    expect(editor(page)).to_be_visible()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a folder").press("Enter")
    chooser.value.set_files(tmp_path / "shop")
    expect(page.locator("#guesses")).to_be_visible()
    press(page, "Continue")
    expect(page.get_by_label("image")).to_have_value("debian")
    press(page, "Show the plan")
    expect(page.locator("#changes ins")).to_have_text("echo goodbye")

    follow(page, "Types")
    page.get_by_label("Search the types").fill("flavor_update")
    page.keyboard.press("Enter")
    expect(page.get_by_text("1 type for")).to_be_visible()
    follow(page, "OS::Nova::Server")
    expect(page.locator("#flavor")).to_contain_text("required")


@pytest.mark.parametrize("is_dropped", [True, False])
def test_odd_files_keep_their_bytes_from_the_folder_through_an_update(page, tmp_path, is_dropped):
    files = {
        "odd.yaml": hot("""
            parameters: {password: {type: string, hidden: true}, word: {type: string}}
            resources:
              it:
                type: OS::Heat::Value
                properties: {value: [get_file: .config/app.ini, get_file: "bob's, too.sh"]}
            outputs:
              sum: {value: {digest: [sha256, {list_join: ["", {get_attr: [it, value]}]}]}}
        """),
        "env.yaml": "parameters:\r\n  password: correct-horse\r\n  word: one\r\n",
        ".config/app.ini": "\r\n[a]\rb\n",
        "bob's, too.sh": "echo\r\n",
        ".config/private.ini": "never sent",
    }
    for name, text in files.items():
        (path := tmp_path / "odd" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    follow(page, "New stack")
    expect(editor(page)).to_be_visible()
    if is_dropped:
        drop(page, tmp_path / "odd")
    else:
        page.locator("#folder").set_input_files(tmp_path / "odd")
    expect(page.locator("#guesses li")).to_have_count(2)
    press(page, "Continue", "Show the plan", "Create odd")
    await_status(page, "Create complete")
    digest = sha256((files[".config/app.ini"] + files["bob's, too.sh"]).encode()).hexdigest()
    expect(page.locator("main")).to_contain_text(digest)

    press(page, "Update")
    assert "correct-horse" not in page.content()
    press(page, "Continue")
    page.get_by_label("Word", exact=True).fill("two")
    press(page, "Show the plan")

    expect(page.locator("#parameters")).to_contain_text("word")
    expect(page.locator("#changes")).to_have_text("No resource will change.")
