"""Compares lanelint's predictions with a table of measurements."""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from common import BenchError, Row, find_program

TOLERANCE = 0.10


class Place(NamedTuple):
    file: str
    line: int
    space: str
    op: str


def predict(lanelint: str, kernels: Sequence[Path], gpu: str) -> dict[Place, float]:
    """Returns the predicted actual/ideal of each place, weighting accesses by their requests."""
    program = find_program(lanelint, "build it, or name it with --lanelint")
    done = subprocess.run(
        [program, "report", "--format=json", "--no-fixes", *kernels,
         "--", "-std=c++17", "-O3", f"--cuda-gpu-arch={gpu}"],
        capture_output=True, text=True, errors="replace", check=False)
    # Findings make the status nonzero, so the output alone tells whether the run worked.
    try:
        report = json.loads(done.stdout)
        files, accesses = report["files"], report["accesses"]
    except (KeyError, TypeError, ValueError) as error:
        raise BenchError(f"lanelint printed no report (status {done.returncode}):\n"
                         f"{done.stderr.strip()}") from error
    for file in files:
        if file["status"] != "analyzed":
            print(f"{file['path']}: {file['status']}: {file.get('reason')}", file=sys.stderr)

    actual: dict[Place, float] = defaultdict(float)
    ideal: dict[Place, float] = defaultdict(float)
    for access in accesses:
        if access["actual"] is not None:
            place = Place(Path(access["file"]).name, access["line"], access["space"], access["op"])
            actual[place] += access["actual"] * access["requests"]
            ideal[place] += access["ideal"] * access["requests"]
    return {place: actual[place] / total for place, total in ideal.items() if total}


def compare(rows: Sequence[Row], lanelint: str, directory: Path, gpu: str) -> float:
    """Prints each miss and the tally, and returns the share of rows within the tolerance."""
    kernels = sorted({directory / row.file for row in rows})
    for kernel in kernels:
        if not kernel.is_file():
            raise BenchError(f"cannot find {kernel}; name its directory with --kernels")
    predictions = predict(lanelint, kernels, gpu)
    hits = 0
    for row in rows:
        place = Place(row.file, row.line, row.space, row.op)
        # nvcc attributes some loads to the next line, which uses the value.
        ratio = predictions.get(place, predictions.get(place._replace(line=row.line - 1)))
        if ratio is not None and abs(ratio / row.ratio - 1) <= TOLERANCE:
            hits += 1
        else:
            predicted = "nothing" if ratio is None else f"{ratio:.2f}"
            print(f"{row.file}:{row.line}: {row.space} {row.op}: "
                  f"measured {row.ratio:.2f}, predicted {predicted}")
    share = hits / len(rows)
    print(f"within {TOLERANCE:.0%}: {hits}/{len(rows)} ({share:.1%})")
    return share
