#!/usr/bin/env python3
"""Measures lanelint against the compiler, and against itself on more work.

Each figure is the median, over rounds in alternating order, of a ratio of wall times in one round.
"""

import argparse
import json
import shlex
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from runs import Command, alternate, run, show_ratio, show_time

ROOT = Path(__file__).resolve().parents[2]
KERNELS = sorted((ROOT / "bench/gpu/kernels").glob("*.cu"))

# Each is a clean piece and one with a finding and a fix.
LOOPS = """
void scale{0}(float *__restrict out, const float *in, int n) {{
  for (int i = 0; i < n; ++i)
    out[i] = in[i] * {0}.5f;
}}
float sum{0}(const float *a, int n) {{
  float s = {0};
  for (int i = 0; i < n; ++i)
    s += a[i];
  return s;
}}
"""
# The same within one function.
STEPS = """
  for (int i = 0; i < n; ++i)
    out[i] += in[i] * {0}.5f;
  for (int i = 0; i < n; ++i)
    s += in[i + {0}];
"""
LAUNCHES = """
__global__ void scale{0}(float *a, int n) {{
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    a[i] *= {0}.5f;
}}
__global__ void turn{0}(float *a) {{
  __shared__ float tile[32][32];
  tile[threadIdx.y][threadIdx.x] = a[threadIdx.y * 32 + threadIdx.x] + {0};
  __syncthreads();
  a[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}}
void run{0}(float *a, int n) {{
  scale{0}<<<(n + 255) / 256, 256>>>(a, n);
  turn{0}<<<1, dim3(32, 32)>>>(a);
}}
"""


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        self.output = ["-o", str(folder / "out.o")]

    def lint(self, *words: str | Path) -> list[Command]:
        return [Command([str(word) for word in (self.options.lanelint, *words)], self.folder, 1)]

    def against(self, compiles: list[Command], *words: str | Path) -> None:
        cached = self.lint("-j1", "--cache-dir", "cache", *words)
        run(cached)
        costs = alternate({"compiler": compiles,
                           "cold": self.lint("-j1", "--no-cache", *words),
                           "no fixes": self.lint("-j1", "--no-cache", "--no-fixes", *words),
                           "cached": cached}, self.options.rounds)
        for name, title in (("cold", "cold"), ("no fixes", "cold, without fixes"),
                            ("cached", "unchanged")):
            show_time(f"  {title}", costs[name], costs["compiler"])
        show_ratio("  peak memory", [c.megabytes for c in costs["cold"]],
                   [c.megabytes for c in costs["compiler"]], "MB")

    def stb(self) -> None:
        """Debian's stb_image.h with its implementation, against clang++ -O3 -c."""
        # As a system header it would get no findings.
        shutil.copy("/usr/include/stb/stb_image.h", self.folder)
        source = self.folder / "image.cpp"
        source.write_text('#define STB_IMAGE_IMPLEMENTATION\n#include "stb_image.h"\n')
        self.against([Command(["clang++-22", "-O3", "-c", str(source), *self.output])],
                     source, "--", "-O3")

    def eigen(self) -> None:
        """Six Eigen expressions, with Debian's Eigen as a library and as the user's own headers."""
        source = ROOT / "bench/speed/algebra.cpp"
        for flag in ("-isystem", "-I"):
            print(f"  with {flag}")
            flags = ["-O3", "-march=x86-64-v3", flag, "/usr/include/eigen3"]
            self.against([Command(["clang++-22", *flags, "-c", str(source), *self.output])],
                         source, "--", *flags)

    def kernels(self) -> None:
        """Ten small .cu files, against nvcc -c."""
        flags = ["-O3", "-arch=sm_90"]
        self.against([Command(["nvcc", *flags, "-c", str(file), *self.output])
                      for file in KERNELS[:10]], *KERNELS[:10], "--", "nvcc", *flags)

    def project(self) -> None:
        """The files of --database, against their own commands."""
        database = Path(self.options.database).resolve()
        entries = [entry for entry in json.loads(database.read_text())
                   if entry["file"].endswith(self.options.suffix)][::self.options.every]
        compiles = []
        for entry in entries:
            words = entry.get("arguments") or shlex.split(entry["command"])
            if "-o" in words:
                del words[words.index("-o"):words.index("-o") + 2]
            compiles.append(Command([*words, *self.output], Path(entry["directory"])))
        print(f"  {len(entries)} files")
        self.against(compiles, "-p", database,
                     *(Path(entry["directory"], entry["file"]) for entry in entries))

    def generate(self, name: str, suffix: str, files: int, pieces: int) -> Path:
        folder = self.folder / name
        folder.mkdir(exist_ok=True)
        piece = LAUNCHES if suffix == ".cu" else LOOPS
        for file in range(files):
            (folder / f"f{file}{suffix}").write_text(
                "".join(piece.format(file * pieces + index) for index in range(pieces)))
        return folder

    def workers(self) -> None:
        """One worker against two, on 120 generated files."""
        folder = self.generate("workers", ".cpp", 120, 10)
        costs = alternate({jobs: self.lint(jobs, "--no-cache", folder, "--", "-O3")
                           for jobs in ("-j1", "-j2")}, self.options.rounds)
        show_time("  speed-up", costs["-j1"], costs["-j2"])

    def scaling(self) -> None:
        """Ten times the work against once, on generated files."""
        for title, suffix, small, large in (("2000 loops against 200", ".cpp", (1, 100), (1, 1000)),
                                            ("1000 kernels against 100", ".cu", (1, 50), (1, 500)),
                                            ("500 files against 50", ".cpp", (50, 1), (500, 1))):
            costs = alternate(
                {name: self.lint("-j1", "--no-cache", self.generate(title + name, suffix, *size),
                                 "--", "-O3")
                 for name, size in (("small", small), ("large", large))}, self.options.rounds)
            show_time(f"  {title}", costs["large"], costs["small"])

    def function(self) -> None:
        """300 loops in one function against 30."""
        ways = {}
        for loops in (30, 300):
            source = self.folder / f"loops{loops}.cpp"
            steps = "".join(STEPS.format(index) for index in range(loops // 2))
            source.write_text("float all(float *__restrict out, const float *in, int n) {\n"
                              f"  float s = 0;{steps}  return s;\n}}\n")
            ways[str(loops)] = self.lint("-j1", "--no-cache", source, "--", "-O3")
        costs = alternate(ways, self.options.rounds)
        show_time("  300 against 30", costs["300"], costs["30"])

    def headers(self) -> None:
        """A cached run of 400 sources and 400 unused headers, against 100 of each."""
        ways = {}
        for files in (100, 400):
            folder = self.generate(f"headers{files}", ".cpp", files, 1)
            for file in range(files):
                (folder / f"unused{file}.h").write_text(LOOPS.format(file))
            ways[str(files)] = self.lint("--cache-dir", "cache", folder, "--", "-O3")
            run(ways[str(files)])
        costs = alternate(ways, self.options.rounds)
        show_time("  400 against 100", costs["400"], costs["100"])


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part
    for part in (Bench.stb, Bench.eigen, Bench.kernels, Bench.project, Bench.workers, Bench.scaling,
                 Bench.function, Bench.headers)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=list(PARTS))
    parser.add_argument("--lanelint", type=Path, default=ROOT / "build/bin/lanelint")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--database", help="a compile_commands.json, for 'project'")
    parser.add_argument("--suffix", default="", help="take only the files that end so")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth of those")
    options = parser.parse_args()
    if options.rounds < 1 or options.every < 1:
        parser.error("--rounds and --every must be 1 or more")
    if "project" in options.parts and not options.database:
        parser.error("'project' needs --database")
    options.lanelint = options.lanelint.resolve()
    for name in options.parts:
        print(PARTS[name].__doc__, flush=True)
        with tempfile.TemporaryDirectory() as folder:
            PARTS[name](Bench(options, Path(folder)))


if __name__ == "__main__":
    main()
