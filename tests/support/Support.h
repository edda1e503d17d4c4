#pragma once

#include "clang-plugin/client/Protocol.h"
#include "clang-plugin/compile/flags/Command.h"
#include "core/RuleIds.h"
#include "core/Text.h"

#include <gmock/gmock.h>

namespace lanelint {

std::string sourcePath(llvm::StringRef relative);
std::string readFile(llvm::StringRef path);

/// The files below a folder of the source tree that have one of the extensions, relative to the
/// tree.
std::vector<std::string> sourceFiles(llvm::StringRef folder,
                                     llvm::ArrayRef<llvm::StringRef> extensions);

/// The rows of a tab-separated table, by the names in its first line.
std::vector<std::map<std::string, std::string>> readTable(llvm::StringRef relative);

/// A request with notes on, the stand-in for CUDA, and the flags that the fixtures are written for.
Request requestFor(llvm::StringRef path, const Arguments &flags = {});

/// Analyzes text in this process, as a file of that name. Fails the test unless it is analyzed.
Report analyzeText(llvm::StringRef name, llvm::StringRef contents, const Arguments &flags = {},
                   const Settings &settings = {.notes = true});

/// For tests whose small kernels are not about what pays.
inline Settings anyGain() { return {.notes = true, .minGain = 1}; }

/// "line level rule" for each finding.
std::vector<std::string> briefs(const Report &report);

template <typename T> std::string errorOf(llvm::Expected<T> result) {
  return toString(result.takeError());
}

/// A name for a test from the path or the name that it is given.
std::string testName(const testing::TestParamInfo<std::string> &info);

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;

  /// Standard output, read as a report.
  [[nodiscard]] Report report() const;
};

/// A fresh folder to run commands in.
class Sandbox : public testing::Test {
protected:
  Sandbox();
  ~Sandbox() override;

  [[nodiscard]] std::string path(llvm::StringRef name) const { return root_ + "/" + name.str(); }
  void write(llvm::StringRef name, llvm::StringRef contents) const;
  /// Runs a shell command in the folder, with `lanelint` on the PATH.
  [[nodiscard]] Outcome shell(llvm::StringRef command) const;

private:
  std::string root_;
};

/// A loop on line 3 that gets a simd-reduction warning, in C and in C++.
inline constexpr llvm::StringLiteral kSumLoop = "float sum(const float *a, int n) {\n"
                                                "  float s = 0;\n"
                                                "  for (int i = 0; i < n; ++i)\n"
                                                "    s += a[i];\n"
                                                "  return s;\n"
                                                "}\n";

} // namespace lanelint
