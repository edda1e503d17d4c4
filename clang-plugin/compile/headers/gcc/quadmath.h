// Clang may be installed without this header. Most of GCC's others do not suit it.
#include __LANELINT_GCC_quadmath
