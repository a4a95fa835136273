"""`terminal.py COMMAND... TEXT` runs Copilot in a terminal, types the text, and ends when the parent has answered.

Each step waits for a sign from Copilot. A pause proves nothing, since on a busy machine Copilot may not have run.
"""

import fcntl
import os
import pty
import re
import select
import struct
import sys
import termios
import time
from pathlib import Path

PATIENCE = 150
"""Seconds for the whole run. It ends before the enclosure's limit, so that a failure shows the screen."""


class Terminal:
    def __init__(self, command):
        process, self._descriptor = pty.fork()
        if not process:
            os.execve(command[0], command, os.environ | {"TERM": "xterm-256color"})
        fcntl.ioctl(self._descriptor, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 160, 0, 0))
        self._drawn, self._deadline = b"", time.monotonic() + PATIENCE

    @property
    def text(self):
        """What has been drawn since the last keys, without spaces."""
        return re.sub(r"\x1b[\[\]][^a-zA-Z]*[a-zA-Z]|\s", "", self._drawn.decode(errors="replace"))

    def type(self, keys):
        self._drawn = b""
        os.write(self._descriptor, keys.encode())

    def wait_for(self, what, has_happened):
        """Read the screen until `has_happened()`. Exit with its text if that takes too long."""
        while not has_happened():
            if time.monotonic() > self._deadline or "Unknowncommand" in self.text:
                sys.exit(f"waited in vain for {what}: {self.text[-1500:]}")
            if select.select([self._descriptor], [], [], 0.2)[0]:
                self._drawn += os.read(self._descriptor, 65536)


def answers():
    """How many of Copilot's logs hold the scripted parent's last words. On the screen, a spinner may split them."""
    logs = Path.home().glob(".copilot/session-state/*/events.jsonl")
    return sum(b'"content":"Done."' in log.read_bytes() for log in logs)


if __name__ == "__main__":
    *command, typed = sys.argv[1:]
    name, _, request = typed.partition(" ")
    earlier, terminal = answers(), Terminal(command)
    terminal.wait_for("the prompt", lambda: "/commands" in terminal.text)
    # The prompt takes keys before the skills have loaded. Once they have, its menu completes the name.
    terminal.type(name[:-1])
    terminal.wait_for(f"{name} in the menu", lambda: name in terminal.text)
    terminal.type(f"{name[-1]} \x1b[200~{request}\x1b[201~")  # pasted, so that a line break does not send it
    terminal.wait_for("the request", lambda: "@files" in terminal.text)
    terminal.type("\r")
    terminal.wait_for("the answer", lambda: answers() > earlier)
    print(terminal.text[-500:])
