"""Lending the terminal to a child in another process group, so that it can ask for a password."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

if sys.platform != "win32":
    import termios


@contextmanager
def on_loan() -> Iterator[Callable[[int], None]]:
    """Yield a function that names the group which may have the terminal until the block ends.

    Call it from the main thread, before the child starts.
    """
    try:
        loan = _Loan(os.open("/dev/tty", os.O_RDWR))
    except OSError:  # there is none, or this is Windows, whose console is shared anyway
        yield lambda _: None
        return

    def end(number: int, _: object) -> None:
        loan.take_back()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    # A group that touches the terminal from the background is stopped, which sends SIGCHLD.
    before = {signal.SIGCHLD: signal.signal(signal.SIGCHLD, loan.lend)}
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            before[number] = signal.signal(number, end)
    try:
        yield loan.offer
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        loan.take_back()
        os.close(loan.terminal)


class _Loan:
    def __init__(self, terminal: int) -> None:
        self.terminal = terminal
        self._modes = termios.tcgetattr(terminal)
        self._group: int | None = None
        self._is_wanted = self._is_lent = False

    def offer(self, group: int) -> None:
        self._group = group
        if self._is_wanted:
            self.lend()

    def lend(self, *_: object) -> None:
        self._is_wanted = True
        with suppress(OSError):  # the group has ended
            if self._group and os.tcgetpgrp(self.terminal) == os.getpgrp():
                self._is_lent = True
                os.tcsetpgrp(self.terminal, self._group)
            if self._group and self._is_lent:
                os.killpg(self._group, signal.SIGCONT)

    def take_back(self) -> None:
        """Return to the foreground, with the echo that a killed prompt may have left off."""
        self._group = None
        if self._is_lent:
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTTOU})
            with suppress(OSError, termios.error):  # the terminal has been closed
                os.tcsetpgrp(self.terminal, os.getpgrp())
                termios.tcsetattr(self.terminal, termios.TCSANOW, self._modes)
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
