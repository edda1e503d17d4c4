# NVIDIA Volta. The memory model is that of sm_90; it was not measured here.
aliases: [sm_72]
warp-size: 32
max-block-threads: 1024
max-block-depth: 64
max-resident-threads: 2048
max-resident-blocks: 32
max-access-bytes: 16
asynchronous-copies: false
registers: {per-processor: 65536, per-thread: 255, unit: 8, partitions: 4}
peaks: {board: V100 SXM2, terabytes: 0.9, float-teraflops: 15.7, double-teraflops: 7.8}
global:
  sector-bytes: 32
  line-bytes: 128
shared:
  banks: 32
  bank-bytes: 4
  bytes-per-processor: 98304
  reserved-per-block: 0
  unit-bytes: 256
  phases:
    4: [0-31]
    8: [0-15, 16-31]
    16: [0-7, 8-15, 16-23, 24-31]
  load-pairing: [1, 2]
rates: {board: V100 SXM2, processors: 80, gigahertz: 1.53, dram-terabytes: 0.9, l2-megabytes: 6,
        l1-kilobytes: 128, float-lanes: 64, double-lanes: 32}
