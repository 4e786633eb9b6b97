"""The clouds.yaml of whoever runs a command, found and merged as `openstack` does it."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from keystoneauth1.exceptions import ClientException
from openstack.config import OpenStackConfig
from openstack.exceptions import SDKException

from dashboard.forms.clouds_file import parse
from orchestrator.cloud.entries import Entry, Unusable, entry_from


class _Files(OpenStackConfig):
    def _load_yaml_json_file(self, filelist: list[str]) -> Any:
        """The SDK's own skips a faulty file, and would take another file's entry of that name."""
        for path in filter(Path.is_file, map(Path, filelist)):
            with suppress(PermissionError):  # such as root's, in /etc
                return str(path), parse(str(path), path.read_bytes())
        return None, None


def own_entry(name: str) -> Entry:
    """It opens whatever the file names, so it is for the command line alone."""
    try:
        files = _Files()
        if not files.config_filename:
            places = "this folder or ~/.config/openstack/, or set OS_CLIENT_CONFIG_FILE"
            raise Unusable(f"There is no readable clouds.yaml. Put one in {places}.")
        if name not in (names := files.get_cloud_names()):
            raise Unusable(f"{files.config_filename} has no '{name}', only: {', '.join(names)}.")
        written = files.get_one(name, validate=False).config
        ca = Path(path).expanduser().read_bytes() if (path := written.get("cacert")) else b""
    except (OSError, SDKException, ClientException) as error:
        raise Unusable(str(error)) from None
    except (AttributeError, LookupError, TypeError, ValueError):  # the SDK checks no shapes
        raise Unusable(f"clouds.yaml is not laid out as clouds: {name}: auth: ...") from None
    return entry_from(written, ca.decode(errors="replace"))
