"""Hearth's time beside Heat's, as bars in an SVG."""

from collections.abc import Mapping

WIDTH, LABELS, LONGEST_BAR, ROW, TOP = 720, 160, 440, 38, 40
COLOURS = {"Hearth": "#c2410c", "Heat": "#8b95a3"}


def draw(times: Mapping[str, tuple[float, float]]) -> str:
    longest = max(map(max, times.values()))
    parts = []
    for place, (name, colour) in enumerate(COLOURS.items()):
        parts += [_bar(LABELS + 90 * place, 12, 13, colour, name)]
    for place, (name, (ours, theirs)) in enumerate(times.items()):
        top = TOP + place * ROW
        parts.append(f'<text x="{LABELS - 10}" y="{top + 19}" text-anchor="end">{name}</text>')
        texts = (f"{ours:.2g} s, {theirs / ours:.0f} times as fast", f"{theirs:.3g} s")
        bars = zip((top, top + 15), (ours, theirs), COLOURS.values(), texts, strict=True)
        for y, seconds, colour, text in bars:
            parts.append(_bar(LABELS, y, max(1, LONGEST_BAR * seconds / longest), colour, text))
    size = f'width="{WIDTH}" height="{TOP + ROW * len(times)}"'
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    )
    return "\n".join([opening, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])


def _bar(x: int, y: int, length: float, colour: str, text: str) -> str:
    bar = f'<rect x="{x}" y="{y}" width="{length:.1f}" height="13" fill="{colour}"/>'
    return f'{bar}<text x="{x + length + 6:.1f}" y="{y + 11}">{text}</text>'
