#!/usr/bin/env python3
"""Times lanelint-clangd from an edit to its diagnostics, against a full compile of the file,
and follows the memory of the server and its workers.

    latency.py [OPTIONS] FILE -- COMPILER [FLAGS]

Every edit makes a text that the server has not seen. The compiles are spread among the edits, so
both meet the same load. The exit status is 0 on success and 2 on any error.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from server import BenchError, Message, Server

CLANGD = Path(__file__).resolve().parents[2] / "build" / "bin" / "lanelint-clangd"
# The worker precompiles a file's headers when it meets them for the second time.
WARM_UP = 2
# lanelint-clangd publishes without the engine's answer after this many seconds.
PATIENCE = 10
# Indexing happens once, and would compete with the first edits. Other checks are not lanelint's.
CONFIG = "{Index: {StandardLibrary: false}, Diagnostics: {ClangTidy: {Remove: '*'}}}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("file", type=Path)
    add("command", nargs="+", help="the compiler and its flags, without the file, -c and -o")
    add("--edit", nargs=2, metavar=("OLD", "NEW"),
        help="replace the first OLD with NEW, where @ stands for the number of the edit "
             "(default: add a function at the end)")
    add("--edits", type=int, default=200, help="default: %(default)s")
    add("--compiles", type=int, default=5, help="default: %(default)s")
    add("--clangd", type=Path, default=CLANGD, help="the server (default: the build's)")
    options = parser.parse_args()
    if not 1 <= options.compiles <= options.edits:
        parser.error("there must be at least one compile, and as many edits")
    return options


def edited(text: str, edit: list[str] | None, number: int) -> str:
    if edit is None:
        return f"{text}\nint lanelint_edit(void) {{ return {number}; }}\n"
    old, new = edit
    if old not in text or "@" not in new:
        raise BenchError("OLD must be in the file, and NEW must have an @")
    return text.replace(old, new.replace("@", str(number)), 1)


def findings_in(diagnostics: list[Message]) -> int:
    codes = [str(diagnostic.get("code")) for diagnostic in diagnostics]
    for code, diagnostic in zip(codes, diagnostics):
        if code == "lanelint-not-analyzed" or (diagnostic["severity"] == 1
                                               and not code.startswith("lanelint-")):
            raise BenchError(diagnostic["message"])
    return sum(code.startswith("lanelint-") for code in codes)


def time_compile(command: list[str]) -> tuple[float, float]:
    """Wall and CPU seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    start = time.perf_counter()
    subprocess.run(command, check=True)
    wall = time.perf_counter() - start
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(options: argparse.Namespace, server: Server, command: list[str]) -> None:
    text = options.file.read_text()
    findings_in(server.show(text))
    for number in range(WARM_UP):
        server.show(edited(text, options.edit, number + 1))

    compiles: list[tuple[float, float]] = []
    waits: list[float] = []
    sizes: list[float] = []
    before = server.cpu_seconds()
    for number in range(options.edits):
        if number * options.compiles >= len(compiles) * options.edits:
            compiles.append(time_compile(command))
        start = time.perf_counter()
        findings = findings_in(server.show(edited(text, options.edit, number + WARM_UP + 1)))
        waits.append(time.perf_counter() - start)
        sizes.append(server.megabytes())
    own, workers = ((now - then) / options.edits for now, then in zip(server.cpu_seconds(), before))
    cpu = own + workers
    if late := sum(wait >= PATIENCE for wait in waits):
        print(f"late:    {late} edits may have been published before the engine's answer")

    wait = statistics.median(waits)
    compile_wall, compile_cpu = (statistics.median(column) for column in zip(*compiles))
    print(f"compile: {compile_wall:.3f} s, {compile_cpu:.3f} s of CPU (medians of {len(compiles)})")
    print(f"edit:    {wait:.3f} s (median of {len(waits)}, slowest {max(waits):.3f} s), "
          f"{cpu:.3f} s of CPU (mean; {own:.3f} s in clangd), {findings} findings")
    print(f"ratio:   {wait / compile_wall:.2f}, {cpu / compile_cpu:.2f} in CPU time")
    marks = sorted({max(1, options.edits * part // 4) for part in range(5)})
    print("memory:  " + ", ".join(f"{sizes[mark - 1]:.0f} MB at edit {mark}" for mark in marks))
    print(f"load:    {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


def main() -> int:
    options = parse_arguments()
    file = options.file.resolve()
    try:
        with tempfile.TemporaryDirectory() as folder:
            command = [*options.command, "-c", str(file), "-o", f"{folder}/out.o"]
            Path(folder, "compile_commands.json").write_text(json.dumps(
                [{"directory": os.getcwd(), "file": str(file), "arguments": command}]))
            Path(folder, "clangd").mkdir()
            Path(folder, "clangd", "config.yaml").write_text(CONFIG)
            server = Server(["env", f"XDG_CONFIG_HOME={folder}", str(options.clangd),
                             "--log=error", "--background-index=false", "--pch-storage=memory",
                             f"--compile-commands-dir={folder}"], file)
            try:
                measure(options, server, command)
            finally:
                server.close()
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        print(f"latency.py: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
