"""A time is a number of microseconds since 1970, on the clock by which it was written."""

from datetime import UTC, date, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

import numpy as np

from basketry.model.arrays import Int64s, to_arrow, to_numpy
from basketry.model.errors import InputError, quoted

NO_TIME = int(np.iinfo(np.int64).min)
DAY = 86_400_000_000

_EPOCH = datetime(1970, 1, 1)
_SECOND, _SECONDS_A_DAY = timedelta(seconds=1), 86_400
_SECONDS_IN_ANY_ZONE = np.array(["0001-01-03", "9999-12-29"], "datetime64[s]").view(np.int64)


def microseconds_of(moment: date) -> int:
    """Takes a date, or a time as it is written."""
    if not isinstance(moment, datetime):
        moment = datetime(moment.year, moment.month, moment.day)
    return (moment.replace(tzinfo=None) - _EPOCH) // datetime.resolution


def time_text(time: int) -> str:
    moment = _EPOCH + int(time) * datetime.resolution
    return moment.isoformat(" ", "seconds") if time % DAY else moment.date().isoformat()


def utc_offsets(seconds: Int64s, zone_name: str) -> Int64s:
    """How many seconds a zone's clocks are ahead of UTC, at each of these seconds since 1970."""
    zone, epoch = _zone(zone_name), _EPOCH.replace(tzinfo=UTC)

    def at_each(moments: Int64s) -> Int64s:
        local = ((epoch + second * _SECOND).astimezone(zone) for second in moments.tolist())
        return np.array([(time.utcoffset() or timedelta()) // _SECOND for time in local], np.int64)

    # Only on a day when the clocks change is each time looked up.
    seconds = seconds.clip(*_SECONDS_IN_ANY_ZONE)
    days = to_arrow(seconds // _SECONDS_A_DAY).dictionary_encode()
    starts, day = to_numpy(days.dictionary) * _SECONDS_A_DAY, to_numpy(days.indices)
    at_start = at_each(starts)
    offsets, changes = at_start[day], (at_start != at_each(starts + _SECONDS_A_DAY))[day]
    offsets[changes] = at_each(seconds[changes])
    return offsets


def _zone(name: str) -> tzinfo | None:
    """Arrow names a zone as `Asia/Tokyo` or as `+09:00`."""
    try:
        return datetime.strptime(name, "%z").tzinfo if name[0] in "+-" else ZoneInfo(name)
    except (KeyError, ValueError):
        raise InputError(
            f"A column's time zone, {quoted(name)}, is not known. If it is a real one, "
            "`pip install --upgrade tzdata` adds it."
        ) from None
