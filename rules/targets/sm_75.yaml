# NVIDIA Turing. The memory model is that of sm_90; it was not measured here.
aliases: []
warp-size: 32
max-block-threads: 1024
max-block-depth: 64
max-resident-threads: 1024
max-resident-blocks: 16
max-access-bytes: 16
asynchronous-copies: false
registers: {per-processor: 65536, per-thread: 255, unit: 8, partitions: 4}
peaks: {board: T4, terabytes: 0.32, float-teraflops: 8.1, double-teraflops: 0.25}
global:
  sector-bytes: 32
  line-bytes: 128
shared:
  banks: 32
  bank-bytes: 4
  bytes-per-processor: 65536
  reserved-per-block: 0
  unit-bytes: 256
  phases:
    4: [0-31]
    8: [0-15, 16-31]
    16: [0-7, 8-15, 16-23, 24-31]
  load-pairing: [1, 2]
rates: {board: T4, processors: 40, gigahertz: 1.59, dram-terabytes: 0.32, l2-megabytes: 4,
        l1-kilobytes: 96, float-lanes: 64, double-lanes: 2}
