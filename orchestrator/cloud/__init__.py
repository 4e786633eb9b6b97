"""The one driver for OpenStack. Only `connection` loads openstacksdk."""
