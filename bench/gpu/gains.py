#!/usr/bin/env python3
"""Checks predicted times and gains against the kernels in pairs/.

Each file there has a slow form and, with CURED=1, a twin without that fault. Its `// K:` line lists
the values of its parameter.

    gains.py measure -o times.tsv      on a machine with nvcc and a GPU
    gains.py compare times.tsv         anywhere
"""
import argparse
import csv
import json
import re
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
MIN_GAIN = 1.25
MAX_NO_GAIN = 1.1


def cases() -> list[tuple[Path, str]]:
    return [(path, value) for path in sorted((HERE / "pairs").glob("*.cu"))
            for value in re.findall(r"// K: (.*)", path.read_text())[0].split()]


def measure(arch: str, output: Path) -> None:
    source = f'#include "{HERE / "timer.h"}"\n#include <type_traits>\n'
    calls = ""
    for path, value in cases():
        for cured in (0, 1):
            name = f"{path.stem}_{value}_{cured}"
            source += (f"#define K {value}\n#define CURED {cured}\nnamespace {name} {{\n"
                       f'#include "{path}"\n}}\n#undef K\n#undef CURED\n')
            calls += f"  printTime({name}::launch);\n"
    with tempfile.TemporaryDirectory() as work:
        Path(work, "all.cu").write_text(f"{source}int main() {{\n{calls}}}\n")
        subprocess.run(["nvcc", "-O3", f"-arch={arch}", "all.cu"], cwd=work, check=True)
        times = subprocess.check_output(["./a.out"], cwd=work, text=True).split()
    output.write_text("file\tK\ttime_us\tcured_us\n" + "".join(
        f"{path.name}\t{value}\t{slow}\t{cured}\n"
        for (path, value), slow, cured in zip(cases(), times[::2], times[1::2])))


def predict(lanelint: str, gpu: str, row: dict[str, str]) -> tuple[float, float, bool]:
    """The time, the largest gain, and whether there is a warning."""
    report = json.loads(subprocess.run(
        [lanelint, "report", "--notes", "--no-fixes", "--registers=never", "--format=json",
         f"--gpu={gpu}", str(HERE / "pairs" / row["file"]), "--", f"-DK={row['K']}", "-DCURED=0"],
        capture_output=True, text=True, check=False).stdout)
    findings = report["findings"]
    return (sum(kernel["time_us"] or 0 for kernel in report["kernels"]),
            max((finding["gain"] or 1 for finding in findings), default=1),
            any(finding["level"] != "note" for finding in findings))


def compare(lanelint: str, gpu: str, table: Path) -> None:
    tally: dict[str, list[bool]] = {}
    for row in csv.DictReader(table.read_text().splitlines(), delimiter="\t"):
        time = float(row["time_us"])
        gain = max(time / float(row["cured_us"]), 1)
        said_time, said_gain, warned = predict(lanelint, gpu, row)
        checks = {"time within 1.5 times": 1 / 1.5 <= said_time / time <= 1.5,
                  "gain within 1.25 times": 1 / 1.25 <= said_gain / gain <= 1.25}
        if gain <= MAX_NO_GAIN:
            checks["quiet without a gain"] = not warned
        if gain >= MIN_GAIN:
            checks["warned with a gain"] = warned
        for name, holds in checks.items():
            tally.setdefault(name, []).append(holds)
        print(f"{row['file']:22} {row['K']:>5} {time:9.1f} us {gain:6.2f}x, predicted "
              f"{said_time:9.1f} us {said_gain:6.2f}x{'' if all(checks.values()) else '  miss'}")
    for name, held in tally.items():
        print(f"{name}: {sum(held)} of {len(held)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--gpu", default="sm_90")
    parser.add_argument("--lanelint", default=str(HERE.parent.parent / "build/bin/lanelint"))
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("measure").add_argument("-o", "--output", type=Path, required=True)
    commands.add_parser("compare").add_argument("table", type=Path)
    options = parser.parse_args()
    if options.command == "measure":
        measure(options.gpu, options.output)
    else:
        compare(options.lanelint, options.gpu, options.table)


if __name__ == "__main__":
    main()
