"""Builds kernels with nvcc and reads their per-line memory traffic from Nsight Compute."""

import csv
import os
import re
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from common import BenchError, Row, find_program, run

DRIVER = Path(__file__).resolve().with_name("driver.cu")

# The operations of each memory opcode. LDGSTS copies from global to shared memory.
OPERATIONS = {
    **dict.fromkeys(["LD", "LDG", "LDS", "LDSM"], {"global": "load", "shared": "load"}),
    **dict.fromkeys(["ST", "STG", "STS", "STSM"], {"global": "store", "shared": "store"}),
    **dict.fromkeys(["ATOM", "ATOMG", "ATOMS", "RED", "REDG"],
                    {"global": "atomic", "shared": "atomic"}),
    "LDGSTS": {"global": "load", "shared": "store"},
}
# Each of these columns has a twin whose name ends in " Ideal".
COST_COLUMNS = {"global": "L2 Theoretical Sectors Global", "shared": "L1 Wavefronts Shared"}
OPCODE = re.compile(r"\s*(?:@!?\w+\s+)?(\w+)")


class Instruction(NamedTuple):
    line: int
    cells: dict[str, str]

    @property
    def opcode(self) -> str:
        match = OPCODE.match(self.cells["Source"])
        return match[1] if match else ""

    def count(self, column: str) -> int:
        """Reads a counter; one that does not apply to the instruction is zero."""
        text = self.cells.get(column, "").replace(",", "")
        return int(text) if text.isdigit() else 0


def instructions_in(source_view: str, file_name: str) -> list[Instruction]:
    """Returns each SASS instruction of a file once, at its innermost line in that file.

    The view repeats an inlined instruction under every line of its call chain and does not say
    which is innermost. The earliest is, provided that functions are defined above their callers.
    """
    found: dict[tuple[str, str], Instruction] = {}
    header: list[str] = []
    in_file, function, line = False, "", 0
    for text in source_view.splitlines():
        # One reader a line keeps a stray quote in source text from swallowing later rows.
        record = next(csv.reader([text]))
        match record:
            case ["File Path" | "File Name", path, *_]:
                in_file = Path(path).name == file_name
            case ["Function Name", name, *_]:
                function = name
            case ["Line No", *_]:
                header = record
            case [number, *_] if number.isdigit():
                line = int(number)
            case ["", _, address, *_] if in_file and address.startswith("0x"):
                known = found.get((function, address))
                if known is None or line < known.line:
                    # Two columns are called "Source"; the later, which is kept, holds the SASS.
                    found[function, address] = Instruction(line, dict(zip(header, record)))
    return list(found.values())


def rows_in(source_view: str, file_name: str) -> Iterator[Row]:
    """Sums the CSV of the `cuda,sass` source view by line, memory space and operation."""
    groups: dict[tuple[int, str, str], list[Instruction]] = defaultdict(list)
    for instruction in instructions_in(source_view, file_name):
        for space, op in OPERATIONS.get(instruction.opcode, {}).items():
            if instruction.count(f"{COST_COLUMNS[space]} Ideal"):
                groups[instruction.line, space, op].append(instruction)
    for (line, space, op), group in groups.items():
        issued = sum(i.count("Instructions Executed") for i in group)
        threads = sum(i.count("Predicated-On Thread Instructions Executed") for i in group)
        yield Row(file_name, line, space, op,
                  bytes=max(i.count("Access Size") for i in group) // 8,
                  instructions=issued,
                  lanes=threads / issued,
                  actual=sum(i.count(COST_COLUMNS[space]) for i in group),
                  ideal=sum(i.count(f"{COST_COLUMNS[space]} Ideal") for i in group))


def build(nvcc: str, kernels: Sequence[Path], arch: str, work: Path) -> list[Path]:
    """Links each kernel with the driver and returns the programs."""
    compiler = [nvcc, "-std=c++17", f"-arch={arch}", "-O3", "-lineinfo"]
    driver = work / "driver.o"
    run([*compiler, "-c", DRIVER, "-o", driver], "compiling the driver")

    def link(kernel: Path) -> Path:
        program = work / kernel.stem
        run([*compiler, kernel, driver, "-o", program], f"compiling {kernel.name}")
        return program

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(link, kernels))


def profile(ncu: str, program: Path) -> str:
    """Runs a program under the profiler and returns its source view as CSV."""
    report = f"{program}.ncu-rep"
    run([ncu, "--clock-control", "none", "--section", "SourceCounters", "--import-source", "yes",
         "-o", report, program], f"profiling {program.name}")
    return run([ncu, "-i", report, "--page", "source", "--print-source", "cuda,sass", "--csv"],
               f"reading the profile of {program.name}")


def measure(kernels: Sequence[Path], arch: str, raw: Path | None) -> list[Row]:
    """Measures the kernels. The profiler's own CSV files go to the directory `raw`, if given."""
    nvcc = find_program("nvcc", "install the CUDA toolkit and add it to PATH")
    ncu = find_program("ncu", "install Nsight Compute and add it to PATH")
    if len({kernel.stem for kernel in kernels}) < len(kernels):
        raise BenchError("two kernels have the same file name")
    if raw:
        raw.mkdir(parents=True, exist_ok=True)
    rows: list[Row] = []
    with tempfile.TemporaryDirectory() as work:
        # The GPU's counters serve one profiler at a time.
        for kernel, program in zip(kernels, build(nvcc, kernels, arch, Path(work))):
            source_view = profile(ncu, program)
            if raw:
                (raw / f"{kernel.stem}.csv").write_text(source_view, encoding="utf-8")
            found = list(rows_in(source_view, kernel.name))
            print(f"{kernel.name}: {len(found)} rows", file=sys.stderr)
            rows += found
    if silent := {kernel.name for kernel in kernels} - {row.file for row in rows}:
        raise BenchError(f"ncu reported no memory access in {', '.join(sorted(silent))}")
    return rows
