# The smaller chips of AMD RDNA 3 and 3.5, which have two thirds of the registers.
like: gfx1100
aliases: [gfx1103, gfx1150, gfx1152, gfx1153]
registers: {per-processor: 131072, per-thread: 256, unit: 16, partitions: 4}
rates: {board: RX 7600, processors: 32, gigahertz: 2.66, dram-terabytes: 0.29, l2-megabytes: 32,
        l1-kilobytes: 32, float-lanes: 64, double-lanes: 2}
