import shutil

from .served import PATIENCE

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# The headless shell takes half the CPU of the whole browser.
PROGRAMS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]


def find():
    return next(filter(None, map(shutil.which, PROGRAMS)), None)


def is_violation(message):
    return "Content Security Policy" in message.text


def launch(playwright):
    return playwright.chromium.launch(executable_path=find(), args=[*QUIET, "--disable-gpu"])


def new_page(browser, url):
    """A tab with a session of its own. Spinners stand still, since drawing them costs CPU."""
    context = browser.new_context(base_url=url, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE * 1000 / 2)
    return context.new_page()
