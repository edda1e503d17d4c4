// For a file that is compiled with its OpenMP directives ignored. Where _OPENMP is defined, LLVM's
// omp.h has definitions that compile only under such directives.
#pragma push_macro("_OPENMP")
#undef _OPENMP
#include_next <omp.h>
#pragma pop_macro("_OPENMP")
