"""Reads a stack's files from a Swift container, as Heat's `files_container` asks."""

from collections.abc import Collection
from urllib.parse import quote

from orchestrator.cloud.client import Service
from orchestrator.cloud.errors import CloudError, NotFound, brief
from orchestrator.engine.connections import Connections
from orchestrator.engine.runtime import Runtime
from orchestrator.language.bundle import check_file_size
from orchestrator.language.document import decode
from orchestrator.language.limits import Limits, how_to_raise
from orchestrator.language.problems import Problem, TemplateError
from orchestrator.models import Project

MOST_OBJECTS = 1000


def files_in_container(
    runtime: Runtime, project: Project, container: str, unless: Collection[str]
) -> dict[str, str]:
    """The text of each object, by its name. Objects named in `unless` are not read."""
    swift = Connections(runtime, project, "").cloud(project.region).object_store
    try:
        return _read(swift, container, unless, runtime.limits)
    except CloudError as error:
        what = f"The files in the container '{brief(container)}' could not be read."
        cause = "It does not exist." if isinstance(error, NotFound) else brief(str(error))
        raise TemplateError(Problem("missing-file", what, cause)) from None


def _read(
    swift: Service, container: str, unless: Collection[str], limits: Limits
) -> dict[str, str]:
    path = f"/{quote(container, safe='')}"
    listed = swift.get(path, format="json", limit=MOST_OBJECTS + 1) or []
    sizes = {it["name"]: it["bytes"] for it in listed if it["name"] not in unless}
    if len(listed) > MOST_OBJECTS:
        what = f"The container holds more than {MOST_OBJECTS:,} objects."
        raise TemplateError(Problem("too-big", what, "Keep only the stack's files in it."))
    if sum(sizes.values()) > limits.request_bytes:
        what = f"The container's files are larger than {limits.request_bytes:,} bytes in all."
        raise TemplateError(Problem("too-big", what, how_to_raise("request_bytes")))
    files = {}
    for name, size in sizes.items():
        check_file_size(name, size, limits)
        # Swift refuses a range of an empty object.
        content = swift.download(f"{path}/{quote(name)}", size) if size else b""
        if len(content) != size:
            raise CloudError(f"'{name}' changed while it was read, or is made of segments.")
        files[name] = decode(name, content)
    return files
