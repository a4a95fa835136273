"""`terminal.py COMMAND... TEXT` runs Copilot in a terminal, types the text, and ends when Copilot has done."""

import fcntl
import os
import pty
import re
import select
import struct
import sys
import termios


def read_screen(terminal, quiet):
    """What is drawn until nothing has been for `quiet` seconds. While Copilot works, it draws a spinner."""
    seen = b""
    while select.select([terminal], [], [], quiet)[0]:
        seen += os.read(terminal, 65536)
    text = re.sub(r"\x1b[\[\]][^a-zA-Z]*[a-zA-Z]|\s", "", seen.decode(errors="replace"))
    print(text[-500:])
    return text


if __name__ == "__main__":
    *command, typed = sys.argv[1:]
    process, terminal = pty.fork()
    if not process:
        os.execve(command[0], command, os.environ | {"TERM": "xterm-256color"})
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 160, 0, 0))
    screen = ""
    while "/commands" not in screen:
        screen += read_screen(terminal, 0.5)
    read_screen(terminal, 2)
    name, _, request = typed.partition(" ")
    os.write(terminal, f"{name} \x1b[200~{request}\x1b[201~".encode())  # pasted, so that a line break does not send it
    read_screen(terminal, 1)
    os.write(terminal, b"\r")
    read_screen(terminal, 4)
