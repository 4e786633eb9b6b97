from typing import Any

from django import forms

from orchestrator.cloud.entries import BadEntry, Entry, entry_from

from .clouds_file import parse
from .widgets import PRIVATE, WriteOnlyTextarea


class CloudForm(forms.Form):
    file = forms.FileField(label="Upload clouds.yaml", required=False)
    text = forms.CharField(
        label="Or paste it",
        required=False,
        strip=False,
        widget=WriteOnlyTextarea({"rows": 7, **PRIVATE}),
        help_text="It must hold the password or secret.",
    )
    cloud = forms.CharField(label="Entry", required=False, help_text="If the file has several.")
    project = forms.CharField(
        required=False,
        max_length=64,
        help_text="By default, named after the entry. One that you name moves"
        " to the entry's tenant, if it has no stacks.",
    )
    ca = forms.FileField(
        label="CA certificate", required=False, help_text="The file that cacert names, if any."
    )

    def entry(self) -> tuple[str, Entry]:
        """The chosen entry's name and content. Raises `BadEntry`."""
        entries, name = self._entries(), self.cleaned_data["cloud"]
        if not name and len(entries) == 1:
            (name,) = entries
        if name not in entries:
            raise BadEntry(f"Name one of the file's entries: {', '.join(entries)[:300]}.")
        upload = self.cleaned_data["ca"]
        entry = entry_from(entries[name], upload.read().decode(errors="replace") if upload else "")
        if entries[name].get("cacert") and not entry.keys() & {"ca", "verify"}:
            raise BadEntry("The entry names a CA file. Upload that too: Hearth opens no paths.")
        return name, entry

    def _entries(self) -> dict[str, Any]:
        upload, text = self.cleaned_data["file"], self.cleaned_data["text"]
        if bool(upload) == bool(text.strip()):
            raise BadEntry("Either upload a clouds.yaml or paste one.")
        match parse("clouds.yaml", upload.read() if upload else text.encode()):
            case {"clouds": dict(entries)} if entries:
                return entries
        raise BadEntry("The file has no entries under 'clouds'.")
