# NVIDIA Hopper. Checked against an H100's counters.
aliases: []
warp-size: 32
max-block-threads: 1024
max-block-depth: 64
max-resident-threads: 2048
max-resident-blocks: 32
barriers: 64
max-access-bytes: 16
asynchronous-copies: true
registers: {per-processor: 65536, per-thread: 255, unit: 8, partitions: 4}
peaks: {board: H100 SXM, terabytes: 3.35, float-teraflops: 67, double-teraflops: 34}
global:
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
# The time model's rates, as bench/gpu/rates.cu measures them. core/Target.h says what each is.
# Other GPUs list what is published for them, and take the rest from here.
rates:
  board: H100 SXM
  measured: true
  processors: 132
  gigahertz: 1.98
  float-lanes: 128
  issue-efficiency: 0.85
  integer-lanes: 64
  double-lanes: 64
  special-lanes: 16
  l1-lines: 4
  l2-read-bytes: 30.4
  l2-write-bytes: 15.4
  atomic-sectors: 0.33
  l1-request-cycles: 1.1
  l2-line-cycles: 2
  merged-lines: 4.5
  dram-terabytes: 3.35
  dram-efficiency: 0.92
  dram-unit-bytes: 64
  l1-kilobytes: 256
  l2-megabytes: 50
  l2-efficiency: 0.72
  shared-latency: 31
  l1-latency: 54
  l2-latency: 297
  dram-latency: 702
  dram-service: 180
  block-latency: 413
  dispatch-cycles: 1.19
  atomic-cycles: 3.5
  shared-float-atomic-cycles: 10
  launch-microseconds: 2
  copy-microseconds: 6
  host-gigabytes: 45
