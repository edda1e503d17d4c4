# NVIDIA Blackwell, Jetson Thor. The memory model is that of sm_90; it was not measured here.
aliases: [sm_101]
warp-size: 32
max-block-threads: 1024
max-block-depth: 64
max-resident-threads: 1536
max-resident-blocks: 24
barriers: 24
max-access-bytes: 16
asynchronous-copies: true
registers: {per-processor: 65536, per-thread: 255, unit: 8, partitions: 4}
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
