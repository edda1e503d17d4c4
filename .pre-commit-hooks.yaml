- id: lanelint
  name: lanelint
  description: Finds C, C++ and CUDA code that wastes SIMD lanes or warp lanes.
  entry: lanelint
  language: system
  files: \.(c|cc|cpp|cxx|cu|h|hh|hpp|hxx|cuh)$
  # lanelint spreads the files over the cores itself, and shows a header's findings once.
  require_serial: true
