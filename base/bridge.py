"""`bridge.py PORT SOCKET COMMAND...`, in a sandbox: lead a loopback port to a Unix socket, then run COMMAND."""

import os
import socket
import sys
from threading import Thread


def copy(source: socket.socket, target: socket.socket) -> None:
    try:
        while chunk := source.recv(1 << 18):
            target.sendall(chunk)
        target.shutdown(socket.SHUT_WR)
    except OSError:
        pass


def connect(client: socket.socket, path: str) -> None:
    with client, socket.socket(socket.AF_UNIX) as outside:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        outside.connect(path)
        Thread(target=copy, args=(client, outside), daemon=True).start()
        copy(outside, client)


def main() -> None:
    port, path, *command = sys.argv[1:]
    listener = socket.create_server(("127.0.0.1", int(port)))
    if os.fork():
        os.execvp(command[0], command)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # the command's output must end when the command does
    os.dup2(1, 2)
    while True:
        Thread(target=connect, args=(listener.accept()[0], path), daemon=True).start()


if __name__ == "__main__":
    main()
