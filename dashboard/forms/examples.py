"""The bundled examples. `NAME.yaml` is one, and the folder `NAME/` holds its other files."""

from dataclasses import dataclass
from functools import cache

from django.conf import settings

from orchestrator.language.bundle import Bundle, Source


@dataclass(frozen=True)
class Example:
    name: str
    description: str
    source: Source


@cache
def examples() -> dict[str, Example]:
    found, folder = {}, settings.HEARTH_EXAMPLES
    for template in folder.glob("*.yaml"):
        paths = [template, *folder.glob(f"{template.stem}/*")]
        files = {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}
        source = Source(template.name, files)
        description = Bundle(source, settings.HEARTH_LIMITS).main.description
        found[template.stem] = Example(template.stem, description, source)
    # Those with child templates have the most to show, so they come first.
    return dict(sorted(found.items(), key=lambda it: (-len(it[1].source.files), it[0])))
