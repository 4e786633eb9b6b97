"""Reads the invoking user's clouds.yaml, found and merged as `openstack` does it."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from keystoneauth1.exceptions import ClientException
from openstack.config import OpenStackConfig
from openstack.exceptions import SDKException

from dashboard.forms.clouds_file import parse
from orchestrator.cloud.entries import BadEntry, Entry, entry_from


class CloudFiles(OpenStackConfig):
    def _load_yaml_json_file(self, filelist: list[str]) -> Any:
        """Load the first readable file, and raise if it is invalid.

        The SDK would skip it, and might use an entry of the same name from another file.
        """
        for path in filter(Path.is_file, map(Path, filelist)):
            with suppress(PermissionError):  # such as root's, in /etc
                return str(path), parse(str(path), path.read_bytes())
        return None, None


def own_entry(name: str) -> Entry:
    """Read an entry of the user's clouds.yaml.

    This opens any file that the entry names, so use it only from the command line.
    """
    try:
        files = CloudFiles()
        if not files.config_filename:
            places = "this folder or ~/.config/openstack/, or set OS_CLIENT_CONFIG_FILE"
            raise BadEntry(f"There is no readable clouds.yaml. Put one in {places}.")
        if name not in (names := files.get_cloud_names()):
            raise BadEntry(f"{files.config_filename} has no '{name}', only: {', '.join(names)}.")
        written = files.get_one(name, validate=False).config
        ca = Path(path).expanduser().read_bytes() if (path := written.get("cacert")) else b""
    except (OSError, SDKException, ClientException) as error:
        raise BadEntry(str(error)) from None
    except (AttributeError, LookupError, TypeError, ValueError):  # the SDK checks no shapes
        raise BadEntry(f"clouds.yaml is not laid out as clouds: {name}: auth: ...") from None
    return entry_from(written, ca.decode(errors="replace"))
