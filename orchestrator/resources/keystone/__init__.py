"""The OS::Keystone types."""

from .actors import Group, User
from .assignments import GroupRoleAssignment, Role, UserRoleAssignment
from .catalog import Endpoint, Region, Service
from .projects import Domain, Project

TYPES = [
    *(Domain, Project, User, Group),
    *(Role, UserRoleAssignment, GroupRoleAssignment),
    *(Region, Service, Endpoint),
]
