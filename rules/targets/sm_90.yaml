# NVIDIA Hopper. Checked against an H100's counters.
aliases: []
measured: true
warp-size: 32
max-block-threads: 1024
max-resident-threads: 2048
max-resident-blocks: 32
max-access-bytes: 16
global:
  sector-bytes: 32
shared:
  banks: 32
  bank-bytes: 4
  bytes-per-processor: 233472
  reserved-per-block: 1024
  phases:
    4: [0-31]
    8: [0-15, 16-31]
    16: [0-7, 8-15, 16-23, 24-31]
  load-pairing: [1, 2]
