# NVIDIA Ampere, A100. The memory model is that of sm_90; it was not measured here.
aliases: []
warp-size: 32
max-block-threads: 1024
max-block-depth: 64
max-resident-threads: 2048
max-resident-blocks: 32
max-access-bytes: 16
asynchronous-copies: true
registers: {per-processor: 65536, per-thread: 255, unit: 8, partitions: 4}
peaks: {board: A100 80GB SXM, terabytes: 2.04, float-teraflops: 19.5, double-teraflops: 9.7}
global:
  sector-bytes: 32
  line-bytes: 128
shared:
  banks: 32
  bank-bytes: 4
  bytes-per-processor: 167936
  reserved-per-block: 1024
  unit-bytes: 128
  phases:
    4: [0-31]
    8: [0-15, 16-31]
    16: [0-7, 8-15, 16-23, 24-31]
  load-pairing: [1, 2]
rates: {board: A100 80GB SXM, processors: 108, gigahertz: 1.41, dram-terabytes: 2.04, l2-megabytes: 40,
        l1-kilobytes: 192, float-lanes: 64, double-lanes: 32}
