#!/usr/bin/env python3
"""Checks lanelint's sectors and wavefronts against Nsight Compute's.

'measure' needs an NVIDIA GPU, nvcc and ncu. 'compare' needs only lanelint and the table.
The exit status is 0 on success, 1 when the share is below --min, and 2 on any error.
"""

import argparse
import sys
from pathlib import Path

from common import BenchError, read_table, write_table
from compare import compare
from measure import measure

HERE = Path(__file__).resolve().parent
KERNELS = HERE / "kernels"
LANELINT = HERE.parent.parent / "build" / "bin" / "lanelint"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)

    add = commands.add_parser("measure", help="profile kernels and write a table").add_argument
    add("kernels", nargs="*", type=Path, help="files that define launch() (default: kernels/*.cu)")
    add("-o", dest="table", metavar="FILE.tsv", type=Path, required=True, help="the table to write")
    add("--arch", default="sm_90", help="the architecture to build for (default: %(default)s)")
    add("--raw", metavar="DIR", type=Path, help="also keep ncu's CSV for each kernel here")

    add = commands.add_parser("compare", help="compare lanelint with a table").add_argument
    add("table", metavar="FILE.tsv", type=Path, help="a table that 'measure' wrote")
    add("--lanelint", metavar="PATH", default=str(LANELINT), help="default: build/bin/lanelint")
    add("--kernels", metavar="DIR", type=Path, default=KERNELS, help="where the measured files are")
    add("--gpu", default="sm_90", help="the architecture to predict for (default: %(default)s)")
    add("--min", metavar="SHARE", type=float, default=0.98,
        help="the share of rows that must be within 10%% (default: %(default)s)")
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    try:
        if options.command == "measure":
            if not options.table.parent.is_dir():
                raise BenchError(f"{options.table.parent} is not a directory")
            kernels = options.kernels or sorted(KERNELS.glob("*.cu"))
            write_table(options.table, measure(kernels, options.arch, options.raw))
            return 0
        share = compare(read_table(options.table), options.lanelint, options.kernels, options.gpu)
        return 0 if share >= options.min else 1
    except (BenchError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
