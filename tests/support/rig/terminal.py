"""A client's own interface, on a pseudo-terminal."""

import os
import re
import select
import time

from support.rig.clients import BIN

TIMEOUT_SECONDS = 120
ENTER, ESCAPE = "\r", "\x1b"
_LAYOUT = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\s")


def _resize(terminal, width):
    import termios  # Late: tests that run on Windows import the rig too.

    termios.tcsetwinsize(terminal, (60, width))


class Terminal:
    """The client ends with the rig."""

    def __init__(self, rig, *arguments):
        self._keyboard, screen = os.openpty()
        _resize(screen, 200)
        self.client = rig.start(
            ["env", "TERM=xterm-256color", "setsid", "--ctty", BIN / rig.host, *arguments],
            stdin=screen,
            stdout=screen,
            stderr=screen,
        )
        os.close(screen)
        self._repaints, self._painted, self._width = rig.client.paints_only_changes, time.monotonic(), 200
        self._printed = b""

    def shows(self, text):
        """Since the last key. Spaces are ignored: interfaces often move the cursor instead."""
        return _LAYOUT.sub("", text) in _LAYOUT.sub("", self._printed.decode(errors="replace"))

    def wait(self, condition):
        """For a text on the screen, or a function to return true."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not (self.shows(condition) if isinstance(condition, str) else condition()):
            assert time.monotonic() < deadline, _LAYOUT.sub(" ", self._printed.decode(errors="replace"))[-4000:]
            if self._repaints and isinstance(condition, str) and time.monotonic() > self._painted + 3:
                self._repaint()
            if select.select([self._keyboard], [], [], 0.2)[0]:
                self._printed += os.read(self._keyboard, 1 << 16)

    def _repaint(self):
        self._painted, self._width = time.monotonic(), self._width ^ 1
        _resize(self._keyboard, self._width)

    def press(self, keys, after_seconds=1):
        self.settle(after_seconds)
        self._printed = b""
        os.write(self._keyboard, keys.encode())

    def send(self, text):
        self.press(text)
        self.wait(text)
        self.press(ENTER)

    def settle(self, seconds=1):
        """Keys that come too soon are taken for a paste, or miss a dialog that is still opening."""
        until = time.monotonic() + seconds
        self.wait(lambda: time.monotonic() > until)
