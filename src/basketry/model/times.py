"""A time is a number of microseconds since 1970, on the clock by which it was written."""

from datetime import date, datetime

import numpy as np

NO_TIME = int(np.iinfo(np.int64).min)
DAY = 86_400_000_000

_EPOCH = datetime(1970, 1, 1)


def microseconds_of(moment: date) -> int:
    """Takes a date, or a time as it is written."""
    if not isinstance(moment, datetime):
        moment = datetime(moment.year, moment.month, moment.day)
    return (moment.replace(tzinfo=None) - _EPOCH) // datetime.resolution


def time_text(time: int) -> str:
    moment = _EPOCH + int(time) * datetime.resolution
    return moment.isoformat(" ", "seconds") if time % DAY else moment.date().isoformat()
