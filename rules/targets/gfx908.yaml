# AMD CDNA 1 (MI100), with 10 waves on each SIMD. Its accumulation registers are a file apart.
like: gfx90a
aliases: []
max-resident-threads: 2560
max-resident-blocks: 40
registers: {per-processor: 65536, per-thread: 256, unit: 4, partitions: 4}
