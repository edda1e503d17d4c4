"""Runs commands in alternating order, and compares their times and memory."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Command:
    words: list[str]
    folder: Path = field(default_factory=Path.cwd)
    # lanelint exits with 1 when it has findings.
    highest_status: int = 0


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


Costs = dict[str, list[Cost]]


def run(commands: list[Command]) -> Cost:
    """The wall time of all, and the peak memory of the largest process."""
    start = time.perf_counter()
    kilobytes = 0
    for command in commands:
        with tempfile.TemporaryFile() as log:
            try:
                child = subprocess.Popen(command.words, cwd=command.folder, stdout=log, stderr=log)
            except OSError as error:
                sys.exit(f"cannot run {command.words[0]}: {error.strerror}")
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
            log.seek(0)
            output = log.read().decode(errors="replace")
        if not 0 <= child.returncode <= command.highest_status:
            sys.exit(f"{' '.join(command.words)} failed:\n{output[-2000:]}")
        if "not tried within the limits" in output:
            print("note: some fixes were not tried within the limits", file=sys.stderr)
        kilobytes = max(kilobytes, usage.ru_maxrss)
    return Cost(time.perf_counter() - start, kilobytes / 1024)


def alternate(ways: dict[str, list[Command]], rounds: int) -> Costs:
    costs: Costs = {name: [] for name in ways}
    for index in range(rounds):
        for name in list(ways)[::1 if index % 2 == 0 else -1]:
            costs[name].append(run(ways[name]))
    return costs


def show_ratio(title: str, ours: list[float], theirs: list[float], unit: str) -> None:
    ratios = [own / other for own, other in zip(ours, theirs)]
    print(f"{title:44}{statistics.median(ratios):7.3f} ({min(ratios):.3f} to {max(ratios):.3f})   "
          f"{statistics.median(ours):.2f} {unit} against {statistics.median(theirs):.2f} {unit}",
          flush=True)


def show_time(title: str, ours: list[Cost], theirs: list[Cost]) -> None:
    show_ratio(title, [c.seconds for c in ours], [c.seconds for c in theirs], "s")
