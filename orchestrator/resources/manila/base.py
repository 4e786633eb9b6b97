from ..rest import InText, RestType
from ..schema import String

NAME = String("Its name.", in_place=True)
DESCRIPTION = String("What it is for.", in_place=True)


class ManilaType(RestType):
    service, service_name = "shared_file_system", "Manila"
    marker = InText("description")
    listing_suffix = "/detail"
