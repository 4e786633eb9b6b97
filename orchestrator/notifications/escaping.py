"""Makes text from a template or a cloud harmless in any chat or mail.

Escaping for a format is not enough: Mattermost and Discord render mentions and Markdown in what
Apprise sends as plain text. So the characters that could mean something become look-alikes.
"""

import re

_LOOKALIKES = str.maketrans(
    {
        "@": "(at)",
        "<": "\N{SINGLE LEFT-POINTING ANGLE QUOTATION MARK}",
        ">": "\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}",
        "[": "(",
        "]": ")",
        "`": "'",
        "*": "\N{ASTERISK OPERATOR}",
        "~": "\N{TILDE OPERATOR}",
        "|": "\N{BROKEN BAR}",
        "\\": "\N{SET MINUS}",
        "#": "\N{MUSIC SHARP SIGN}",
    }
)
_DOT = "\N{ONE DOT LEADER}"
_IN_CONTEXT = (
    (re.compile(r"(?<![^\W_])_|_(?![^\W_])"), "\N{MODIFIER LETTER LOW MACRON}"),  # not in web_tier
    (re.compile(r"&(?=\w+;)"), "& "),  # an HTML entity
    (re.compile(r":(?=//)"), "(:)"),
    (re.compile(r"(?<=\w)\.(?=[^\W\d]{2})"), _DOT),  # a chat turns a bare host name into a link
    (re.compile(r"(?<=\d)\.(?=\d+\.\d+\.\d)"), _DOT),  # and some an IP address
)


def inert(text: str) -> str:
    """Return the text as one line with no mention, markup or link."""
    printable = "".join(it if it.isprintable() else " " for it in text)
    line = " ".join(printable.split()).translate(_LOOKALIKES)
    for pattern, replacement in _IN_CONTEXT:
        line = pattern.sub(replacement, line)
    return line
