# NVIDIA Blackwell, GB20x. The memory model is that of sm_90; it was not measured here.
aliases: [sm_121]
warp-size: 32
max-block-threads: 1024
max-block-depth: 64
max-resident-threads: 1536
max-resident-blocks: 24
barriers: 24
max-access-bytes: 16
asynchronous-copies: true
registers: {per-processor: 65536, per-thread: 255, unit: 8, partitions: 4}
peaks: {board: RTX 5090, terabytes: 1.79, float-teraflops: 104.8, double-teraflops: 1.64}
global:
  max-access-bytes: 32
  sector-bytes: 32
  line-bytes: 128
shared:
  banks: 32
  bank-bytes: 4
  bytes-per-processor: 102400
  reserved-per-block: 1024
  unit-bytes: 128
  phases:
    4: [0-31]
    8: [0-15, 16-31]
    16: [0-7, 8-15, 16-23, 24-31]
  load-pairing: [1, 2]
rates: {board: RTX 5090, processors: 170, gigahertz: 2.41, dram-terabytes: 1.79, l2-megabytes: 96,
        l1-kilobytes: 128, float-lanes: 128, double-lanes: 2}
