"""The table of measurements and the process helpers that both subcommands use."""

import csv
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple


class BenchError(Exception):
    """A failure that the user can act on; it is printed without a traceback."""


class Row(NamedTuple):
    """Totals over the instructions of one source line, memory space and operation."""

    file: str
    line: int
    space: str
    op: str
    bytes: int  # Of the widest instruction.
    instructions: int
    lanes: float  # Mean active lanes an instruction.
    actual: int
    ideal: int

    @property
    def ratio(self) -> float:
        return self.actual / self.ideal


def write_table(path: Path, rows: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
        writer.writerow([*Row._fields, "ratio"])
        for row in sorted(rows):
            writer.writerow([*row._replace(lanes=round(row.lanes, 1)), f"{row.ratio:.2f}"])


def read_table(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as stream:
        try:
            rows = [
                Row(r["file"], int(r["line"]), r["space"], r["op"], int(r["bytes"]),
                    int(r["instructions"]), float(r["lanes"]), int(r["actual"]), int(r["ideal"]))
                for r in csv.DictReader(stream, delimiter="\t")
            ]
        except (KeyError, TypeError, ValueError) as error:
            raise BenchError(f"{path} is not a table of measurements: {error!r}") from error
    if not rows:
        raise BenchError(f"{path} has no measurements")
    if any(row.actual <= 0 or row.ideal <= 0 for row in rows):
        raise BenchError(f"{path} has a row whose 'actual' or 'ideal' is not positive")
    return rows


def find_program(name: str, remedy: str) -> str:
    found = shutil.which(name)
    if found is None:
        raise BenchError(f"cannot find {name}; {remedy}")
    return found


def run(command: Sequence[str | Path], purpose: str) -> str:
    """Returns the standard output of a command that must succeed."""
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode != 0:
        output = (done.stdout + done.stderr).strip()
        raise BenchError(f"{purpose} failed with status {done.returncode}:\n{output}")
    return done.stdout
