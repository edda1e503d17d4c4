- id: lanelint
  name: lanelint
  description: Finds C, C++ and GPU code that wastes SIMD lanes or warp lanes.
  entry: lanelint
  language: system
  files: (?i)\.(c|cc|cp|cpp|cxx|c\+\+|cppm|ccm|cxxm|c\+\+m|ixx|mpp|cu|hip|cl|asc|h|hh|hpp|hxx|h\+\+|cuh|inl|ipp|tpp|tcc|txx)$
  # lanelint spreads the files over the cores itself, and shows a header's findings once.
  require_serial: true
