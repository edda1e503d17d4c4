// What the shuffles of every stand-in are built on.
#pragma once

namespace __lanelint {
// Applies a shuffle to each 32-bit word of a value.
template <class T, class Shuffle> LANELINT_GPU T byWords(T value, Shuffle shuffle) {
  int words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
#pragma unroll
  for (int &word : words)
    word = shuffle(word);
  __builtin_memcpy((void *)&value, words, sizeof(T));
  return value;
}
} // namespace __lanelint
