// The matrices and the nests that polly.py times.
#pragma once

enum { kSize = 700, kPasses = 100 };
typedef double Matrix[kSize][kSize];
typedef void Nest(Matrix out, Matrix a, Matrix b, int n);
