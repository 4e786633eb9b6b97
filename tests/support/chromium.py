import shutil

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def find():
    return next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )


def is_violation(message):
    return "Content Security Policy" in message.text


def launch(playwright):
    return playwright.chromium.launch(executable_path=find(), args=QUIET)
