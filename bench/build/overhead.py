#!/usr/bin/env python3
"""Measures what the pass plugin adds to the compile of one file.

Each round compiles the file in every way, in an order that alternates. A figure is the median over
the rounds of the ratio to that round's plain compile, in CPU time with that of child processes.
"""

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PLAIN = "plain"
PLUGIN = "plugin"


@dataclass(frozen=True)
class Compile:
    seconds: float
    code: bytes
    messages: str


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compile_once(command: list[str], output: Path) -> Compile:
    start = cpu_seconds()
    try:
        done = subprocess.run([*command, "-c", "-o", str(output)], capture_output=True, text=True,
                              errors="replace", check=False)
    except OSError as error:
        sys.exit(f"cannot run {command[0]}: {error.strerror}")
    seconds = cpu_seconds() - start
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return Compile(seconds, output.read_bytes(), done.stderr)


def measure(commands: dict[str, list[str]], rounds: int) -> dict[str, list[Compile]]:
    results: dict[str, list[Compile]] = {name: [] for name in commands}
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "out.o"
        # This one warms the file cache, and shows whether there is anything to measure.
        messages = compile_once(commands[PLUGIN], output).messages
        if "not analyzed" in messages or "nothing was analyzed" in messages \
                or "it does nothing" in messages:
            sys.exit(f"the plugin did not do its work:\n{messages}")
        for index in range(rounds):
            for name in list(commands)[::1 if index % 2 == 0 else -1]:
                results[name].append(compile_once(commands[name], output))
    return results


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler", default="clang-22")
    parser.add_argument("--plugin", type=Path, default=ROOT / "build/lib/lanelint-passes.so")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--breakdown", action="store_true",
                        help="also time the flags that go with the plugin, without it")
    parser.add_argument("--limit", type=float, help="fail if the ratio is above this")
    parser.add_argument("file")
    parser.add_argument("flags", nargs=argparse.REMAINDER, help="for the compiler")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be 1 or more")
    return options


def main() -> int:
    options = parse_arguments()
    plain = [options.compiler, *options.flags, options.file]
    # As lanelint_enable has them.
    located = [*plain, "-Rpass=lanelint", "-fno-discard-value-names"]
    commands = {PLAIN: plain, PLUGIN: [*located, f"-fpass-plugin={options.plugin}"]}
    if options.breakdown:
        commands["its flags alone"] = located
    results = measure(commands, options.rounds)

    medians = {}
    for name, runs in results.items():
        ratios = [run.seconds / base.seconds for run, base in zip(runs, results[PLAIN])]
        medians[name] = statistics.median(ratios)
        print(f"{name:16}{statistics.median(run.seconds for run in runs):7.2f} s   "
              f"ratio {medians[name]:.3f} ({min(ratios):.3f} to {max(ratios):.3f})")
    last = results[PLUGIN][-1]
    same = last.code == results[PLAIN][-1].code
    print(f"{last.messages.count('[lanelint-')} findings; the object files are "
          f"{'the same' if same else 'different'}")
    return 1 if options.limit is not None and medians[PLUGIN] > options.limit else 0


if __name__ == "__main__":
    sys.exit(main())
