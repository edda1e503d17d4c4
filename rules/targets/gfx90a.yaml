# AMD CDNA 2 (MI200). Its phases are taken to be gfx942's.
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
  sector-bytes: 64
  line-bytes: 64
  finest-bytes: 32
  unaligned: true
shared:
  banks: 32
  bank-bytes: 4
  bytes-per-processor: 65536
  bytes-per-block: 65536
  reserved-per-block: 0
  unit-bytes: 512
  ideal: phases
  phases:
    4: [0-31, 32-63]
    8: [0-15, 16-31, 32-47, 48-63]
    16: ["0-3,20-23", "4-7,16-19", "8-11,28-31", "12-15,24-27",
         "32-35,52-55", "36-39,48-51", "40-43,60-63", "44-47,56-59"]
  store-phases:
    16: [0-7, 8-15, 16-23, 24-31, 32-39, 40-47, 48-55, 56-63]
  load-pairing: []
rates: {board: MI210, processors: 104, gigahertz: 1.7, dram-terabytes: 1.64, l2-megabytes: 8,
        l1-kilobytes: 16, float-lanes: 64, double-lanes: 64}
