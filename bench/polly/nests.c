// Dense nests as they are first written down.
#include "nests.h"

void product(Matrix out, Matrix a, Matrix b, int n) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      out[i][j] = 0;
      for (int k = 0; k < n; ++k)
        out[i][j] += a[i][k] * b[k][j];
    }
}

void product_by_columns(Matrix out, Matrix a, Matrix b, int n) {
  for (int j = 0; j < n; ++j)
    for (int k = 0; k < n; ++k)
      for (int i = 0; i < n; ++i)
        out[i][j] += a[i][k] * b[k][j];
}

void row_distances(Matrix out, Matrix a, Matrix b, int n) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      for (int k = 0; k < n; ++k)
        out[i][j] += (a[i][k] - b[j][k]) * (a[i][k] - b[j][k]);
}

void lower_gram(Matrix out, Matrix a, Matrix b, int n) {
  for (int i = 0; i < n; ++i)
    for (int k = 0; k < n; ++k)
      for (int j = 0; j <= i; ++j)
        out[i][j] += a[i][k] * a[j][k];
}

void column_moments(Matrix out, Matrix a, Matrix b, int n) {
  for (int i = 0; i < n; ++i)
    for (int j = i; j < n; ++j) {
      double sum = 0;
      for (int k = 0; k < n; ++k)
        sum += a[k][i] * a[k][j];
      out[i][j] = sum / n;
    }
}

void solve_rows(Matrix out, Matrix a, Matrix b, int n) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      double rest = b[i][j];
      for (int k = 0; k < j; ++k)
        rest -= out[i][k] * a[k][j];
      out[i][j] = rest / (a[j][j] + n);
    }
}

void factor_in_place(Matrix out, Matrix a, Matrix b, int n) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < i; ++j) {
      for (int k = 0; k < j; ++k)
        out[i][j] -= out[i][k] * out[j][k];
      out[i][j] /= a[j][j] + n;
    }
}

void two_projections(Matrix out, Matrix a, Matrix b, int n) {
  for (int pass = 0; pass < kPasses; ++pass)
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j) {
        out[0][i] += a[i][j] * b[pass][j];
        out[1][i] += a[i][j] * a[i][j];
      }
}

void column_filter(Matrix out, Matrix a, Matrix b, int n) {
  for (int pass = 0; pass < kPasses; ++pass)
    for (int x = 0; x < n; ++x) {
      double level = 0;
      for (int y = 0; y < n; ++y) {
        level = 0.75 * level + a[y][x];
        out[y][x] += level;
      }
    }
}

void transposed_product(Matrix out, Matrix a, Matrix b, int n) {
  for (int pass = 0; pass < kPasses; ++pass)
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j)
        out[pass][i] += a[j][i] * b[pass][j];
}
