#!/usr/bin/env python3
"""Times the nests of nests.c as they are, under Polly, and after lanelint's fixes."""

import argparse
import math
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
FLAGS = ["-O3", "-march=x86-64-v3"]
ROUNDS = 5


def build(source: Path, flags: list[str], program: Path) -> Path:
    subprocess.run(["clang-22", *FLAGS, *flags, "-D_GNU_SOURCE", "-rdynamic", source,
                    HERE / "timer.c", "-o", program], check=True)
    return program


def measure(nest: str, programs: list[Path]) -> list[float]:
    """The best time of each program. All must give the result of the first."""
    best = [math.inf] * len(programs)
    results: list[float] = []
    for _ in range(ROUNDS):
        for index, program in enumerate(programs):
            seconds, result = map(float, subprocess.check_output([program, nest]).split())
            results.append(result)
            if not math.isclose(result, results[0], rel_tol=1e-9):
                sys.exit(f"{nest} gives {result} in {program.name}, and not {results[0]}")
            best[index] = min(best[index], seconds)
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lanelint", type=Path, default=HERE.parents[1] / "build/bin/lanelint")
    lanelint = parser.parse_args().lanelint.resolve()
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        for file in ("nests.c", "nests.h"):
            shutil.copy(HERE / file, work)
        if subprocess.run([lanelint, "--fix", "--unsafe-fixes", "nests.c", "--", *FLAGS],
                          cwd=work, check=False).returncode > 1:
            sys.exit("lanelint failed")
        programs = [build(HERE / "nests.c", [], work / "plain"),
                    build(HERE / "nests.c", ["-mllvm", "-polly"], work / "polly"),
                    build(work / "nests.c", [], work / "fixed")]
        print(f"{'nest':20} {'Polly':>6} {'fixed':>6} {'fixed / Polly':>14}")
        ratios = []
        for nest in re.findall(r"^void (\w+)", (HERE / "nests.c").read_text(), re.M):
            plain, polly, fixed = measure(nest, programs)
            ratios.append(polly / fixed)
            print(f"{nest:20} {plain / polly:6.1f} {plain / fixed:6.1f} {polly / fixed:14.2f}")
        print(f"least {min(ratios):.2f}, geometric mean {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
