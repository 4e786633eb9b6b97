"""Shortens the file:/// addresses in what a page shows of a stack that a Heat client made."""

from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any

from orchestrator.language.file_names import LOCAL, common_folder, shortened
from orchestrator.models import Revision
from orchestrator.models.stacks import latest_revision


class FileNames:
    """It reads the stack's files only once it meets such an address."""

    def __init__(self, root_id: str) -> None:
        self._root_id = root_id

    @cached_property
    def folder(self) -> str:
        revision = latest_revision.one(self._root_id)
        return _folder_of(revision.id, revision.created_at)

    def shorten(self, value: Any) -> Any:
        """Shorten the addresses in a text, or in the texts of a list or map."""
        if isinstance(value, dict):
            return {key: self.shorten(it) for key, it in value.items()}
        if isinstance(value, list):
            return [self.shorten(it) for it in value]
        is_address = isinstance(value, str) and value.startswith(LOCAL)
        return shortened(value, self.folder) if is_address else value


@lru_cache(maxsize=256)
def _folder_of(revision_id: int, created_at: datetime) -> str:
    """A revision never changes. Its time is in the key because a restored backup reuses ids."""
    return common_folder(Revision.objects.get(id=revision_id).source.files)
