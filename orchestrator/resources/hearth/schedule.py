import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from croniter import CroniterError, croniter

from orchestrator.language.problems import Unacceptable, closest
from orchestrator.language.values import is_known

from ..base import Properties
from ..schema import Integer, String, seconds
from .base import GROUP, GROUP_EXAMPLE, ScalingRule

_LARGEST_CLOCK_CHANGE = timedelta(hours=2)
_CRON_FIELDS = 5


@dataclass(frozen=True)
class ScheduleRule:
    name: str
    cron: str
    timezone: str
    duration: float
    min_size: int | None = None
    max_size: int | None = None

    def next_start(self, after: datetime) -> datetime:
        """Return the first start after this moment.

        A time that summer time skips starts an hour later on the clock. One that it repeats starts
        only the first time.
        """
        zone = ZoneInfo(self.timezone)
        local, earlier = after.astimezone(zone), (after - _LARGEST_CLOCK_CHANGE).astimezone(zone)
        since = local if local.utcoffset() == earlier.utcoffset() else earlier
        times = croniter(self.cron, since.replace(tzinfo=None))
        while (start := times.get_next(datetime).replace(tzinfo=zone).astimezone(UTC)) <= after:
            pass
        return start

    def is_in_force(self, now: datetime) -> bool:
        return self.next_start(now - timedelta(seconds=self.duration)) <= now


class Schedule(ScalingRule):
    """Raises a group's minimum, or lowers its maximum, for a window of time that recurs."""

    name = "Hearth::Scaling::Schedule"
    properties = {
        **GROUP,
        "cron": String(
            "When the window starts, in cron's five fields.", required=True, in_place=True
        ),
        "timezone": String("Such as Europe/Oslo.", default="UTC", in_place=True),
        "duration": seconds("Seconds that the window lasts.", required=True, min=1, in_place=True),
        "min_size": Integer("The fewest members during the window.", min=0, in_place=True),
        "max_size": Integer("The most members during the window.", min=0, in_place=True),
    }
    example = (
        GROUP_EXAMPLE
        + """
    it:
      type: Hearth::Scaling::Schedule
      properties: {group: {get_resource: web}, cron: 30 7 * * 1-5, duration: 7200, min_size: 3}
    """
    )
    example_change = {"timezone": "Europe/Oslo"}

    def validate(self, properties: Properties) -> None:
        low, high = properties.get("min_size"), properties.get("max_size")
        if low is None and high is None:
            raise Unacceptable("The schedule changes nothing.", "Give 'min_size' or 'max_size'.")
        if low is not None and high is not None and is_known(low, high) and low > high:
            what = f"min_size ({low}) is above max_size ({high})."
            raise Unacceptable(what, "Lower min_size or raise max_size.", at="min_size")
        if is_known(zone := properties["timezone"]) and zone not in _time_zones():
            meant = closest(zone, _time_zones()) or "Europe/Oslo"
            advice = f"Give a name from the IANA database, such as {meant}."
            raise Unacceptable(f"There is no time zone '{zone}'.", advice, at="timezone")
        if is_known(cron := properties["cron"]) and not _is_cron(cron):
            what = f"'{cron}' is no cron expression, or names a day that never comes."
            advice = "Give minute, hour, day, month and weekday, such as '30 7 * * 1-5'."
            raise Unacceptable(what, advice, at="cron")

    def rule(self, name: str, properties: Properties) -> ScheduleRule:
        return ScheduleRule(name, **{key: it for key, it in properties.items() if key != "group"})


_time_zones = cache(available_timezones)


def _is_cron(text: str) -> bool:
    is_random = re.search(r"(?i)\b[rh]\b", text)  # croniter would draw a new time at each reading
    if len(text.split()) != _CRON_FIELDS or is_random:
        return False
    try:
        croniter(text).get_next()
    except CroniterError:
        return False
    return True
