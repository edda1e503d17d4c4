#include "tests/clang-plugin/rewrites/gpu/KernelRuns.h"

#include <llvm/ADT/StringExtras.h>

namespace lanelint {

using llvm::StringRef;

namespace {

constexpr StringRef kDriver = R"(
#include <stdio.h>
#include <string.h>
enum { kRoom = 512, kLength = 96 * 96 + 2 * kRoom };
static float inputs[3][kLength], outputs[3][kLength];
static void check(const char *name, void (*kernel)(float *, float *, float *, int)) {
  static const int sizes[] = {0, 1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 31, 33, 40, 64, 67, 80};
  unsigned long long hash = 0;
  for (unsigned s = 0; s < sizeof sizes / sizeof *sizes; ++s) {
    memcpy(outputs, inputs, sizeof inputs);
    kernel(outputs[0] + kRoom + s, outputs[1] + kRoom + 3 * s, outputs[2] + kRoom + s, sizes[s]);
    for (int i = 0; i < 3 * kLength; ++i) {
      float value = outputs[i / kLength][i % kLength];
      unsigned bits = 1;
      if (value == value && (AWKWARD || value != 0))
        memcpy(&bits, &value, sizeof bits);
      hash = (hash ^ bits) * 1099511628211u + (hash >> 40);
    }
  }
  printf("%s %llx\n", name, hash);
}
static void fill(void) {
  unsigned long long state = 1;
  for (int i = 0; i < 3 * kLength; ++i) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    float value = (float)((int)(state >> 60) - 8);
    if (AWKWARD)
      value = (state >> 40) % 300 == 0 ? __builtin_nanf("") : value * (state >> 59 & 1 ? 0.137f : -0.137f);
    inputs[i / kLength][i % kLength] = value;
  }
}
)";

} // namespace

std::map<std::string, std::string> KernelRuns::kernelsOf(StringRef source) {
  std::map<std::string, std::string> kernels;
  std::string name;
  while (!source.empty()) {
    const StringRef line = takeLine(source);
    if (line.starts_with("void "))
      name = line.drop_front(StringRef("void ").size()).split('(').first;
    if (!name.empty())
      kernels[name] += line.str() + "\n";
    if (line == "}")
      name.clear();
  }
  return kernels;
}

std::string KernelRuns::fixed(StringRef name, StringRef source, StringRef options) {
  write(name, source);
  const Outcome outcome =
      shell(text("lanelint --no-cache {0} {1} {2} -O3", options, name,
                 armFlags_.empty() ? "-- --target=x86_64-linux-gnu -march=x86-64-v3"
                                   : "--target=aarch64-linux-gnu -- " + armFlags_));
  EXPECT_LE(outcome.status, 1) << outcome.err;
  return readFile(path(name));
}

std::string KernelRuns::run(StringRef name, StringRef source, StringRef flags) {
  write(name, source);
  const std::string compiler =
      armFlags_.empty() ? LANELINT_CXX " -march=native"
                        : "clang++-22 --target=aarch64-linux-gnu -static -fuse-ld=lld " + armFlags_;
  const Outcome outcome = shell(text("{0} -x {1} {2} -w {3} -o kernels && {4} ./kernels", compiler,
                                     name.ends_with(".c") ? "c" : "c++", name, flags,
                                     armFlags_.empty() ? "" : "qemu-aarch64 -cpu max,sve256=on"));
  EXPECT_EQ(outcome.status, 0) << outcome.err << source.str();
  return outcome.out;
}

void KernelRuns::expectSameResults(StringRef name, StringRef before, StringRef after,
                                   Inputs inputs) {
  const auto old = kernelsOf(before);
  const auto changed = kernelsOf(after);
  std::string driver = text("#define AWKWARD {0}\n", inputs == Inputs::Awkward ? 1 : 0) +
                       kDriver.str() + "int main(void) {\n  fill();\n";
  for (const auto &[kernel, code] : old)
    driver += text("  check(\"{0}\", {0});\n", kernel);
  driver += "}\n";
  const std::string expected = run(name, before.str() + driver, "-O1");
  const std::string actual = run(name, after.str() + driver, "-O2");
  ASSERT_EQ(StringRef(expected).count('\n'), old.size());
  for (const StringRef line : llvm::split(StringRef(expected).rtrim(), '\n')) {
    const std::string kernel = line.split(' ').first.str();
    EXPECT_TRUE(StringRef(actual).contains(line)) << old.at(kernel) << "became\n"
                                                  << changed.at(kernel);
  }
}

} // namespace lanelint
