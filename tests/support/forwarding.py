"""A server for a pod, clients for its forwarded port, and a view of the processes behind that port."""

import contextlib
import random
import socket
import zlib
from pathlib import Path

from .pods import with_machine

PORT = 7000
BLOCK = random.Random(1).randbytes(2**20 + 1)
# The first line of a connection says what to do. Each block differs from the last, so that a lost one shows.
SERVER = f"""
import random, socket, socketserver, struct, zlib
BLOCK = random.Random(1).randbytes(2**20 + 1)

class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        verb, *size = self.rfile.readline().split() or [b""]
        left, checksum = int(size[0]) if size else 0, 0
        if verb == b"name":
            self.wfile.write(socket.gethostname().encode() + b"\\n")
        while verb == b"echo" and (data := self.rfile.read1(65536)):
            self.wfile.write(data)
        for number in range(left if verb == b"give" else 0):
            self.wfile.write(BLOCK[number:] + BLOCK[:number])
        while verb == b"take" and left and (data := self.rfile.read1(2**18)):
            left, checksum = left - len(data), zlib.crc32(data, checksum)
        if verb == b"take":
            self.wfile.write(b"%d\\n" % checksum)

class Server(socketserver.ThreadingTCPServer):
    request_queue_size = 1024

Server(("127.0.0.1", {PORT}), Handler).serve_forever()
"""


def serving_pod(node):
    """The spec of a pod that is ready once it runs the server."""
    listens = {"command": ["/bin/sh", "-c", f"grep -qi ':{PORT:04x} ' /proc/net/tcp"]}
    probe = {"exec": listens, "periodSeconds": 1, "timeoutSeconds": 30, "failureThreshold": 120}
    ports = [{"name": "app", "containerPort": PORT}]
    return with_machine(node, command=["python3", "-c", SERVER], ports=ports, startupProbe=probe)


def connect(port, request):
    sock = socket.create_connection(("127.0.0.1", port), 60)
    sock.sendall(f"{request}\n".encode())
    return sock


def line_from(sock):
    with sock.makefile() as file:
        return file.readline().strip()


def name_behind(port):
    with connect(port, "name") as sock:
        return line_from(sock)


def is_open(port):
    """Without connecting to it, since the port may be someone else's by now."""
    return bool(listeners(port))


def upload(port, blocks):
    """Whether that many MiB arrive intact."""
    checksum = 0
    with connect(port, f"take {blocks * len(BLOCK)}") as sock:
        for block in _blocks(blocks):
            sock.sendall(block)
            checksum = zlib.crc32(block, checksum)
        return line_from(sock) == str(checksum)


def download(port, blocks):
    with connect(port, f"give {blocks}") as sock:
        return arrive(sock, blocks)


def arrive(sock, blocks):
    with sock.makefile("rb") as file:
        return all(file.read(len(block)) == block for block in _blocks(blocks))


def _blocks(count):
    return (BLOCK[number:] + BLOCK[:number] for number in range(count))


def listeners(port):
    """The address, as the kernel spells it, and the inode of each socket that listens on the port."""
    tables = (path for path in map(Path, ("/proc/net/tcp", "/proc/net/tcp6")) if path.exists())
    rows = (line.split() for table in tables for line in table.read_text().splitlines()[1:])
    return {row[1].partition(":")[0]: row[9] for row in rows if row[1].endswith(f":{port:04X}") and row[3] == "0A"}


def owner_of(port):
    """The folder in /proc of the process that listens."""
    [inode] = listeners(port).values()
    for file in Path("/proc").glob("[0-9]*/fd/*"):
        with contextlib.suppress(OSError):
            if str(file.readlink()) == f"socket:[{inode}]":
                return file.parent.parent
    raise AssertionError(f"No process listens on {port}.")


def peak_megabytes(process):
    return int((process / "status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def processes_with(text):
    """Those whose environment holds the text."""
    found = set()
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if text.encode() in (process / "environ").read_bytes():
                found.add(process)
    return found
