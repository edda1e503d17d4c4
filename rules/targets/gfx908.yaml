# AMD CDNA 1 (MI100), with 10 waves on each SIMD. Its accumulation registers are a file apart.
like: gfx90a
aliases: []
max-resident-threads: 2560
max-resident-blocks: 40
registers: {per-processor: 65536, per-thread: 256, unit: 4, partitions: 4}
rates: {board: MI100, processors: 120, gigahertz: 1.5, dram-terabytes: 1.23, l2-megabytes: 8,
        l1-kilobytes: 16, float-lanes: 64, double-lanes: 32}
