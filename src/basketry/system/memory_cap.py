"""Holds a helper process to a limit on its memory. It imports little, to start quickly."""

import signal
import sys
from contextlib import suppress

if sys.platform == "win32":
    import ctypes
    from functools import cache

    ABORTED = 0xC0000409
    """The status of a process that has aborted, as Rust does when it gets no memory."""

    _EXTENDED_LIMITS, _LIMITS_PROCESS_MEMORY = 9, 0x100

    class _JobLimits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with its other fields as padding."""

        _fields_ = (
            ("times", ctypes.c_int64 * 2),
            ("flags", ctypes.c_uint32),
            ("working_set", ctypes.c_size_t * 2),
            ("processes", ctypes.c_uint32),
            ("affinity", ctypes.c_size_t),
            ("classes", ctypes.c_uint32 * 2),
            ("counters", ctypes.c_uint64 * 6),
            ("process_memory", ctypes.c_size_t),
            ("other_memory", ctypes.c_size_t * 3),
        )

    def cap_own_memory(most: int) -> None:
        limits = _JobLimits(flags=_LIMITS_PROCESS_MEMORY, process_memory=most)
        ctypes.windll.kernel32.SetInformationJobObject(
            _own_job(), _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
        )

    @cache
    def _own_job() -> ctypes.c_void_p:
        system, this_process = ctypes.windll.kernel32, ctypes.c_void_p(-1)
        job = ctypes.c_void_p(system.CreateJobObjectW(None, None))
        system.AssignProcessToJobObject(job, this_process)
        return job

else:
    import resource

    ABORTED = -signal.SIGABRT

    def cap_own_memory(most: int) -> None:
        """An abort at the cap leaves no core dump."""
        for kind, limit in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_AS, most)):
            with suppress(ValueError, OSError):  # the hard limit is lower still, or this is macOS
                resource.setrlimit(kind, (limit, resource.getrlimit(kind)[1]))
