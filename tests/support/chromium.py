from .served import PATIENCE


def is_violation(message):
    return "Content Security Policy" in message.text


def new_page(browser, url):
    """A tab with a session of its own. Spinners stand still, since drawing them costs CPU."""
    context = browser.new_context(base_url=url, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE * 1000 / 2)
    return context.new_page()
