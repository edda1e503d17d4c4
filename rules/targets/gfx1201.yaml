# AMD RDNA 4 with 32-lane waves; the processor is a pair of compute units.
aliases: [gfx1200]
unmeasured: true
warp-size: 32
max-block-threads: 1024
max-resident-threads: 2048
max-resident-blocks: 32
max-access-bytes: 16
asynchronous-copies: false
registers: {per-processor: 196608, per-thread: 256, unit: 24, partitions: 4}
global:
  sector-name: cache line
  sector-bytes: 128
  line-bytes: 128
  finest-bytes: 32
  unaligned: true
shared:
  banks: 32
  bank-bytes: 4
  bytes-per-processor: 131072
  bytes-per-block: 65536
  reserved-per-block: 0
  unit-bytes: 512
  ideal: phases
  phases:
    4: [0-31]
    8: [0-15, 16-31]
    16: [0-7, 8-15, 16-23, 24-31]
  load-pairing: []
rates: {board: RX 9070 XT, processors: 64, gigahertz: 2.97, dram-terabytes: 0.64, l2-megabytes: 64,
        l1-kilobytes: 32, float-lanes: 64, double-lanes: 2}
