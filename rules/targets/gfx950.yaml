# AMD CDNA 4 (MI350). Wide stores are taken to go in runs of lanes, as on gfx942.
aliases: []
unmeasured: true
warp-size: 64
max-block-threads: 1024
max-resident-threads: 2048
max-resident-blocks: 32
max-access-bytes: 16
asynchronous-copies: false
registers: {per-processor: 131072, per-thread: 512, unit: 8, partitions: 4}
global:
  sector-name: cache line
  sector-bytes: 128
  line-bytes: 128
  finest-bytes: 32
  unaligned: true
shared:
  banks: 64
  bank-bytes: 4
  bytes-per-processor: 163840
  bytes-per-block: 163840
  reserved-per-block: 0
  unit-bytes: 1280
  ideal: phases
  phases:
    4: [0-63]
    8: [0-31, 32-63]
    16: ["0-3,12-15,20-27", "4-11,16-19,28-31", "32-35,44-47,52-59", "36-43,48-51,60-63"]
  store-phases:
    16: [0-15, 16-31, 32-47, 48-63]
  load-pairing: []
rates: {board: MI355X, processors: 256, gigahertz: 2.4, dram-terabytes: 8, l2-megabytes: 32,
        l1-kilobytes: 32, float-lanes: 128, double-lanes: 64}
