"""Run by `unshare` in new namespaces: opens the model's port on loopback, hands it to the test, then runs the client.

A socket stays in the network namespace where it was made, so the test answers a client that can reach nothing else.
"""

import fcntl
import socket
import struct
import subprocess
import sys

PORT = 8377
SIOCSIFFLAGS, IFF_UP = 0x8914, 0x1

if __name__ == "__main__":
    with socket.socket(fileno=int(sys.argv[1])) as channel, socket.socket() as listener:
        fcntl.ioctl(listener, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
        listener.bind(("127.0.0.1", PORT))
        listener.listen(64)
        socket.send_fds(channel, [b"."], [listener.fileno()])
    sys.exit(subprocess.call(sys.argv[2:]))
