"""Starts the program, as `senticli` or `python -m senticli`."""

import os
import signal
import sys

_INTERRUPTED = 130  # the exit status after Ctrl-C


def main() -> None:
    """Run the program. Ctrl-C ends it quietly, also while it is still importing."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own keeps 45 MB more
    presses = []

    def interrupt(number: int, frame: object) -> None:
        presses.append(number)
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    try:
        from senticli.cli import app

        app.main()
    except KeyboardInterrupt, Exception:
        # A compiled module that is interrupted while it loads raises an error of its own.
        if not presses:
            raise
        sys.exit(_INTERRUPTED)


if __name__ == "__main__":
    main()
