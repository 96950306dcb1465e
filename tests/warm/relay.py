"""python relay.py SOCKET ARGUMENTS...: has regscore run in a fork. See program.py."""

import json
import os
import socket
import sys

_, address, *arguments = sys.argv
command = {"arguments": arguments, "env": dict(os.environ), "cwd": os.path.realpath(".")}

with socket.socket(socket.AF_UNIX) as connection:
    connection.connect(address)
    socket.send_fds(connection, [b" "], [0, 1, 2])
    connection.sendall(json.dumps(command).encode())
    connection.shutdown(socket.SHUT_WR)
    sys.exit(int(connection.recv(16)))
