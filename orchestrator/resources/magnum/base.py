from ..rest import RestType


class MagnumType(RestType):
    service, service_name = "container_infrastructure_management", "Magnum"
    id_field, listing_suffix = "uuid", "/detail"
    update_method, takes_json_patch = "PATCH", True
