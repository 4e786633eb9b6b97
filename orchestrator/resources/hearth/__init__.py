"""Hearth's own types: the rules by which its autoscaler sizes a group and keeps it healthy."""

from .health import Health
from .schedule import Schedule
from .target import ScalingTarget

TYPES = [Health, Schedule, ScalingTarget]
