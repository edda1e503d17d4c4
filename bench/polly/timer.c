// Runs the nest that its argument names, and prints its CPU time and the sum of its result.
#include "nests.h"

#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

static Matrix out, a, b;

int main(int count, char **arguments) {
  Nest *nest = count == 2 ? (Nest *)dlsym(RTLD_DEFAULT, arguments[1]) : NULL;
  if (!nest)
    return 2;
  for (int i = 0; i < kSize; ++i)
    for (int j = 0; j < kSize; ++j) {
      out[i][j] = 1;
      a[i][j] = (i * 7 + j * 13) % 101 / 128.0;
      b[i][j] = (i * 11 + j * 5) % 89 / 128.0;
    }
  const clock_t start = clock();
  nest(out, a, b, kSize);
  const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
  double sum = 0;
  for (int i = 0; i < kSize; ++i)
    for (int j = 0; j < kSize; ++j)
      sum += out[i][j];
  printf("%f %.17g\n", seconds, sum);
}
