# NVIDIA Blackwell, B200. The memory model is that of sm_90; it was not measured here.
aliases: [sm_103]
warp-size: 32
max-block-threads: 1024
max-block-depth: 64
max-resident-threads: 2048
max-resident-blocks: 32
barriers: 64
max-access-bytes: 16
asynchronous-copies: true
registers: {per-processor: 65536, per-thread: 255, unit: 8, partitions: 4}
peaks: {board: B200, terabytes: 7.7, float-teraflops: 75, double-teraflops: 37}
global:
  max-access-bytes: 32
  sector-bytes: 32
  line-bytes: 128
shared:
  banks: 32
  bank-bytes: 4
  bytes-per-processor: 233472
  reserved-per-block: 1024
  unit-bytes: 128
  phases:
    4: [0-31]
    8: [0-15, 16-31]
    16: [0-7, 8-15, 16-23, 24-31]
  load-pairing: [1, 2]
rates: {board: B200, processors: 148, gigahertz: 1.97, dram-terabytes: 7.7, l2-megabytes: 126,
        l1-kilobytes: 256, float-lanes: 128, double-lanes: 64}
