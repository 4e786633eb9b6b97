"""Takes commands and configuration from the manual, so that the tests run what it says."""

import re
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def code_block(page, containing):
    blocks = re.findall(r"(?s)```\w+\n(.*?)```", (CHECKOUT / "docs" / page).read_text())
    (block,) = (it for it in blocks if containing in it)
    return block


def adapt(text, replacements):
    for example, own in replacements.items():
        assert example in text
        text = text.replace(example, str(own))
    return text
