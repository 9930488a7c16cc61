"""The pace of requests, which all threads share, so that together they stay within a rate."""

import threading
import time

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 30.0  # seconds
_LONGEST_ASKED_PAUSE = 300.0

#: Seconds between two requests, once the server has said "too fast". Pauses meet a lower rate.
_FIRST_GAP, _LONGEST_GAP = 0.05, 1.0
_SLOWDOWN, _RECOVERY = 1.5, 0.95  # of the gap, with each such failure and with each reply


class Throttle:
    """Spaces requests out. A failure pauses all of them, for longer if it is repeated."""

    def __init__(self, per_minute: float | None) -> None:
        self._least_gap = self._gap = 60 / per_minute if per_minute else 0.0
        self._next_start = self._slowed_at = 0.0
        self._lock = threading.Lock()
        self.stopped = threading.Event()
        self.failures = 0  # pauses since the last reply

    def wait(self) -> float | None:
        """Wait for a turn and return its time, or None once the throttle is stopped."""
        while not self.stopped.is_set():
            with self._lock:
                now = time.monotonic()
                if (delay := self._next_start - now) <= 0:
                    self._next_start = now + self._gap
                    return now
            self.stopped.wait(delay)
        return None

    def succeeded(self) -> None:
        """Speed up a little."""
        with self._lock:
            self.failures, self._gap = 0, max(self._gap * _RECOVERY, self._least_gap)

    def failed(self, started: float, retry_after: float = 0, too_fast: bool = False) -> None:
        """Pause, but only once for all the requests that were in flight together."""
        with self._lock:
            now, pause = time.monotonic(), min(retry_after, _LONGEST_ASKED_PAUSE)
            if started >= self._slowed_at:
                pause = max(pause, min(FIRST_PAUSE * 2**self.failures, LONGEST_PAUSE))
                if too_fast:
                    self._gap = max(min(_SLOWDOWN * self._gap, _LONGEST_GAP), _FIRST_GAP, self._gap)
                self._slowed_at, self.failures = now, self.failures + 1
            self._next_start = max(self._next_start, now + pause)
