"""Checks the open page on a phone and on a desk, in light and in dark."""

from itertools import product

from axe_playwright_python.sync_playwright import Axe


def faults_of(page):
    axe, faults = Axe(), []
    page.wait_for_load_state()
    for width, scheme in product((390, 1440), ("dark", "light")):
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(color_scheme=scheme)
        if page.evaluate("document.documentElement.scrollWidth") > width:
            faults.append((width, "it scrolls sideways"))
        if (width == 390) == (scheme == "dark"):  # each width and each scheme once
            faults += [
                (width, it["id"], it["nodes"][0]["html"])
                for it in axe.run(page).response["violations"]
                if it["impact"] in ("serious", "critical")
            ]
    return faults
