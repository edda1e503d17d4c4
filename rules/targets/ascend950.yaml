# Huawei Ascend 950, whose vector core runs one block at a time. Shared memory is its unified buffer.
# No unit of coalescing is documented, so figures count lines of the L2 cache. Accesses of 16 bytes
# are taken to go in two halves.
aliases: []
unmeasured: true
warp-size: 32
max-block-threads: 2048
vector-cores: 64
max-resident-threads: 2048
max-resident-blocks: 1
max-access-bytes: 16
asynchronous-copies: false
registers: {per-processor: 32768, per-thread: 127, unit: 1, partitions: 1}
global:
  sector-name: cache line
  sector-bytes: 128
  line-bytes: 128
  finest-bytes: 32
shared:
  banks: 32
  bank-bytes: 8
  # Of the 256 KiB, the runtime keeps 8 and the data cache at least 32.
  bytes-per-processor: 221184
  reserved-per-block: 0
  unit-bytes: 32
  ideal: phases
  phases:
    8: [0-31]
    16: [0-15, 16-31]
  load-pairing: []
