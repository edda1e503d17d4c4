#!/usr/bin/env python3
"""Times each rule's bad example against its good one, and prints how much faster that is.

The figure is the median of five alternating pairs. The simd rules need clang++-22 and AVX2, and
the simt rules nvcc and a GPU.
"""

import argparse
import fnmatch
import re
import statistics
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

HERE = Path(__file__).resolve().parent
RULES = HERE.parent.parent / "rules"
CPU = ["clang++-22", "-O3", "-march=x86-64-v3", "-x", "c++"]
GPU = ["nvcc", "-O3", "-arch=native", "-x", "cu"]


def build(rule: Path, kind: str, folder: Path) -> Path:
    example = re.search(rf"^{kind}: \|\n((?:(?:  .*)?\n)+)", rule.read_text(), re.MULTILINE)
    if example is None:
        raise ValueError(f"{rule} has no {kind} example")
    source = folder / f"{rule.stem}-{kind}.cpp"
    source.write_text(textwrap.dedent(example[1])
                      + f'#include "{HERE / "calls.h"}"\n#include "{HERE / "harness.cpp"}"\n')
    program = source.with_suffix("")
    subprocess.run([*(GPU if rule.stem.startswith("simt") else CPU), "-std=c++17",
                    "-D" + rule.stem.replace("-", "_"), "-D" + kind.upper(), str(source),
                    "-o", str(program)], check=True)
    return program


def seconds(program: Path) -> float:
    return float(subprocess.run([program], check=True, capture_output=True, text=True).stdout)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rules", help="a glob, such as 'simd-*'")
    pattern = parser.parse_args().rules
    calls = (HERE / "calls.h").read_text()
    rules = [rule for rule in sorted(RULES.glob("*.yaml"))
             if fnmatch.fnmatch(rule.stem, pattern) and rule.stem.replace("-", "_") in calls]
    try:
        if not rules:
            raise ValueError(f"no rule about speed matches '{pattern}'")
        with tempfile.TemporaryDirectory() as folder:
            for rule in rules:
                bad, good = (build(rule, kind, Path(folder)) for kind in ("bad", "good"))
                ratio = statistics.median(seconds(bad) / seconds(good) for _ in range(5))
                print(f"{rule.stem}\t{ratio:.1f}", flush=True)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
