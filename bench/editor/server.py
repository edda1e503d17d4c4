"""A language server as an editor drives it, and what its processes use."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

Message = dict[str, Any]


class BenchError(Exception):
    """The measurement cannot go on."""


class Server:
    """Has one file open."""

    def __init__(self, command: list[str], file: Path) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.uri = file.as_uri()
        self.version = 0
        self.send({"id": 0, "method": "initialize", "params": {"capabilities": {
            "textDocument": {"publishDiagnostics": {"relatedInformation": True}}}}})
        while self.receive().get("id") != 0:
            pass

    def send(self, message: Message) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Message:
        assert self.process.stdout
        header = self.process.stdout.readline()
        if not header:
            raise BenchError("the server has ended")
        self.process.stdout.readline()
        message: Message = json.loads(self.process.stdout.read(int(header.split(b":")[1])))
        return message

    def show(self, text: str) -> list[Message]:
        """Opens or changes the file, and returns the diagnostics for that text."""
        self.version += 1
        document = {"uri": self.uri, "version": self.version}
        if self.version == 1:
            self.send({"method": "textDocument/didOpen",
                       "params": {"textDocument": {**document, "languageId": "cpp", "text": text}}})
        else:
            self.send({"method": "textDocument/didChange",
                       "params": {"textDocument": document, "contentChanges": [{"text": text}]}})
        while True:
            message = self.receive()
            if (message.get("method") == "textDocument/publishDiagnostics"
                    and message["params"].get("version") == self.version):
                diagnostics: list[Message] = message["params"]["diagnostics"]
                return diagnostics

    def close(self) -> None:
        self.process.kill()
        self.process.wait()

    def family(self) -> list[Path]:
        """The /proc folders of the server and its workers."""
        folders = [Path("/proc", str(self.process.pid))]
        for stat in Path("/proc").glob("[0-9]*/stat"):
            try:
                if int(fields(stat)[1]) == self.process.pid:
                    folders.append(stat.parent)
            except OSError:
                continue
        return folders

    def cpu_seconds(self) -> tuple[float, float]:
        """Of the server, and of its workers with the compilers that they have run."""
        own, *workers = (sum(map(int, fields(folder / "stat")[11:15])) / os.sysconf("SC_CLK_TCK")
                         for folder in self.family())
        return own, sum(workers)

    def megabytes(self) -> float:
        """The resident sizes, added up. Shared libraries count once for each process."""
        pages = sum(int((folder / "statm").read_text().split()[1]) for folder in self.family())
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def fields(stat: Path) -> list[str]:
    """What follows the program's name in a stat file."""
    return stat.read_text().rpartition(")")[2].split()
