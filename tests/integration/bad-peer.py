#!/usr/bin/python3
"""Breaks the rules of the collector's protocol, on the private cluster.

bad-peer send FAULT             print the collector's answer to one faulty request
bad-peer versions               send a header of each protocol version
bad-peer idle COUNT             hold that many connections that never send a whole request
bad-peer guess COUNT            keep that many busy with credentials that munge refuses
bad-peer ask COUNT slow|long    send such a query on that many, and read nothing
bad-peer listen ANSWER FILE     stand in for the collector; keep the last credential in FILE

The last four print "ready", and go on until they are ended.
"""

import contextlib
import hashlib
import os
import resource
import select
import signal
import socket
import struct
import subprocess
import sys
from pathlib import Path
from typing import Callable, NamedTuple

PORT = 6821
MUNGE_SOCKET = os.environ["CLUSTER_DIR"] + "/home/munge/socket"
HEADER = struct.Struct("!4sBBHI")
VERSION = 2
RECORD, STORED, REJECTED, ERROR, QUERY, ROWS, END, GREETING, ACCEPTED = range(1, 10)
ALL_JOBS = b"\x08\x01"
FORGED = b"MUNGE:" + b"A" * 200 + b":"


class Frame(NamedTuple):
    kind: int
    credential: bytes = b""
    body: bytes = b""

    def pack(self) -> bytes:
        return header(self.kind, len(self.credential), len(self.body)) + self.credential + self.body


def header(kind: int, credential_size: int, body_size: int, version: int = VERSION) -> bytes:
    return HEADER.pack(b"MPIA", version, kind, credential_size, body_size)


def munge(payload: bytes) -> bytes:
    return subprocess.check_output(["munge", "--socket", MUNGE_SOCKET], input=payload).strip()


def sealed(kind: int, body: bytes, nonce: bytes) -> Frame:
    return Frame(kind, munge(b"MPIA" + bytes([kind]) + hashlib.sha256(body).digest() + nonce), body)


def receive(link: socket.socket) -> Frame:
    *_, kind, credential_size, body_size = HEADER.unpack(link.recv(HEADER.size, socket.MSG_WAITALL))
    size = credential_size + body_size
    rest = link.recv(size, socket.MSG_WAITALL) if size else b""
    return Frame(kind, rest[:credential_size], rest[credential_size:])


def connect() -> tuple[socket.socket, bytes]:
    link = socket.create_connection(("head", PORT))
    return link, receive(link).body


def send(fault: str) -> None:
    link, nonce = connect()
    good = sealed(QUERY, ALL_JOBS, nonce)
    requests: dict[str, Callable[[], bytes]] = {
        "none": good.pack,
        "foreign": lambda: b"GET / HTTP/1.0\r\n\r\n",
        "newer": lambda: header(QUERY, 1, 0, VERSION + 1),
        "unsealed": Frame(RECORD).pack,
        "forged": Frame(RECORD, FORGED).pack,
        "borrowed": lambda: Frame(RECORD, munge(b"")).pack(),
        "retyped": good._replace(kind=RECORD).pack,
        "altered-query": good._replace(body=b"\x08\x02").pack,
        "altered-record": lambda: sealed(RECORD, b"a", nonce)._replace(body=b"b").pack(),
        "repeated": lambda: good.pack() * 2,
        "moved": lambda: sealed(QUERY, ALL_JOBS, connect()[1]).pack(),
        "long-credential": lambda: header(RECORD, 1025, 0),
        "long-record": lambda: header(RECORD, 1, (32 << 20) + 1),
        "long-query": lambda: header(QUERY, 1, (1 << 20) + 1),
        "corrupt-query": lambda: sealed(QUERY, b"\xff", nonce).pack(),
    }
    link.sendall(requests[fault]())
    ends = 2 if fault == "repeated" else 1
    while ends and (frame := receive(link)).kind != ERROR:
        ends -= frame.kind == END
    print(frame.body.decode() if ends else "answered")


def versions() -> None:
    for version in range(256):
        link = connect()[0]
        link.sendall(header(RECORD, 0, 0, version))
        receive(link)


def hold() -> None:
    print("ready", flush=True)
    signal.pause()


def idle(count: str) -> None:
    links = []
    for i in range(int(count)):
        links.append(connect()[0])
        links[-1].send(b"MPIA"[: i % 5])
    hold()


def guess(count: str) -> None:
    def one_guess() -> socket.socket:
        link = socket.create_connection(("head", PORT))
        link.sendall(Frame(RECORD, FORGED).pack())
        return link

    links = [one_guess() for _ in range(int(count))]
    print("ready", flush=True)
    while True:
        for link in select.select(links, [], [])[0]:
            with contextlib.suppress(ConnectionError):
                if link.recv(4096):
                    continue
            links[links.index(link)] = one_guess()
            link.close()


def select_job(job: int) -> bytes:
    return bytes([0x12, 2, 0x08, job])


def slow_query() -> bytes:
    """Job 1 over and over, each time tried against many patterns for its program."""
    pattern = b"*" + b"[!#]*" * 24 + b"#"
    patterns = (b"\x8a\x01" + bytes([len(pattern)]) + pattern) * 2000
    size = bytes(
        len(patterns) >> shift & 0x7F | (0x80 if shift < 14 else 0) for shift in (0, 7, 14)
    )
    return ALL_JOBS + select_job(1) * 150000 + b"\x32" + size + patterns


def ask(count: str, what: str) -> None:
    query = slow_query() if what == "slow" else ALL_JOBS + select_job(127) * 60000
    links = []
    for _ in range(int(count)):
        link, nonce = connect()
        link.sendall(sealed(QUERY, query, nonce).pack())
        links.append(link)
    hold()


def listen(answer: str, file: str) -> None:
    nonce = bytes(16)
    server = socket.create_server(("", PORT))
    print("ready", flush=True)
    while True:
        link = server.accept()[0]
        link.sendall(Frame(GREETING, body=nonce).pack())
        request = receive(link)
        Path(file).write_bytes(request.credential)
        digest = hashlib.sha256(request.body).digest()
        kind, body = (STORED, digest) if request.kind == RECORD else (ACCEPTED, b"")
        answers: dict[str, Callable[[], list[Frame]]] = {
            "sealed": lambda: [sealed(kind, body, nonce)],
            "unsealed": lambda: [Frame(kind, body=body)],
            "only-end": list,
            "other-record": lambda: [sealed(kind, bytes(32), nonce)],
            "other-connection": lambda: [sealed(kind, body, b"x" * 16)],
            "echo": lambda: [request._replace(kind=kind)],
            "escapes": lambda: [Frame(ERROR, body=b"a\n\x1b[2J\xc2\x9b\x9b\xc3\xa9")],
        }
        with contextlib.suppress(ConnectionError):
            link.sendall(b"".join(frame.pack() for frame in [*answers[answer](), Frame(END)]))


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    globals()[sys.argv[1]](*sys.argv[2:])
