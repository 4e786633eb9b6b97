from playwright.sync_api import expect

from tests.support.accessibility import faults_of
from tests.support.pages import await_status, choose, confirm, create, follow, press, write
from tests.support.templates import template, volume


def test_a_volume_is_saved_removed_with_a_backup_and_restored(page):
    listed = page.locator("#snapshots")
    create(page, template(disk=volume()))
    await_status(page, "Create complete")
    choose(page, "Snapshots")
    page.get_by_label("Name, if you want one").fill("monday")
    press(page, "Take a snapshot")
    expect(listed.locator(".badge")).to_have_text("Complete")

    follow(page.locator("h1"), "template")
    press(page, "Update")
    write(page, template())
    press(page, "Continue", "Show the plan")
    page.get_by_label("Back up each volume first").check()
    page.wait_for_url("**back_up=on")
    press(page, "Apply the update")
    confirm(page, "Apply and destroy")
    await_status(page, "Update complete")

    choose(page, "Snapshots")
    expect(page.locator("#kept")).to_contain_text("disk")
    assert faults_of(page) == []
    press(page, "Plan a restore of monday")
    expect(page.locator("#changes")).to_contain_text("restored from the backup")
    press(page, "Apply")
    await_status(page, "Restore complete")

    choose(page, "Snapshots")
    press(page, "Delete monday")
    confirm(page, "Delete the snapshot")
    expect(listed).to_have_text("No snapshot has been taken.")
