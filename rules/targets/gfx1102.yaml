# The smaller chips of AMD RDNA 3 and 3.5, which have two thirds of the registers.
like: gfx1100
aliases: [gfx1103, gfx1150, gfx1152, gfx1153]
registers: {per-processor: 131072, per-thread: 256, unit: 16, partitions: 4}
