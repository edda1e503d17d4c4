// What the tests of clang-tidy, the compiler plugin and the language server share.
#pragma once

#include "tests/support/Support.h"

#include <sys/types.h>

namespace lanelint {

/// A file in the build tree, such as "lib/lanelint-tidy.so".
std::string builtPath(llvm::StringRef relative);

/// The start of a shell command for each host.
std::string tidyCommand();
std::string pluginCommand();

/// The flags with which Clang compiles both sides of a CUDA file against the stand-in.
std::string standInFlags();
/// The same for HIP, on gfx942.
std::string hipStandInFlags();

/// A compile database of files in `directory`, each with its command.
std::string databaseOf(llvm::StringRef directory,
                       const std::map<std::string, std::string> &commands);

/// A kernel whose tile, on line 2, has a bank conflict on line 5 and a safe fix.
inline constexpr llvm::StringLiteral kTileKernel =
    "__global__ void flip(float *data) {\n"
    "  __shared__ float tile[32][32];\n"
    "  tile[threadIdx.y][threadIdx.x] = data[threadIdx.y * 32 + threadIdx.x];\n"
    "  __syncthreads();\n"
    "  data[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];\n"
    "}\n"
    "void run(float *data) { flip<<<1, dim3(32, 32)>>>(data); }\n";

/// Only the engine optimizes a build that does not, so only it meets these. The second needs
/// kEndlessFlag.
inline constexpr llvm::StringLiteral kEngineCrash =
    "#ifdef __OPTIMIZE__\n#pragma clang __debug crash\n#endif\n";
inline constexpr llvm::StringLiteral kEngineHang =
    "#ifdef __OPTIMIZE__\nconstexpr int f() { for (;;) {} return 1; } "
    "static_assert(f());\n#endif\n";
inline constexpr llvm::StringLiteral kEndlessFlag = "-fconstexpr-steps=4000000000";

/// Plays the editor for lanelint-clangd. Files go by absolute path; lines count from 1.
class Editor {
public:
  using Value = llvm::json::Value;

  explicit Editor(const Arguments &flags = {"--cuda-path=none"});
  /// Fails the test unless the server ends in good order.
  ~Editor();
  Editor(const Editor &) = delete;
  Editor &operator=(const Editor &) = delete;

  /// Opens the file with this text, or changes it.
  void type(const std::string &file, llvm::StringRef contents);
  /// Tells the server that a file was written.
  void saved(const std::string &file);

  /// "line code" for each diagnostic in the next set that is published for the newest text.
  std::vector<std::string> next(const std::string &file);
  /// Skips sets until one is as expected, and returns the last that came.
  std::vector<std::string> settle(const std::string &file,
                                  const std::vector<std::string> &expected);
  /// The diagnostics behind the last of those.
  [[nodiscard]] const llvm::json::Array &diagnostics(const std::string &file) const {
    return files_.at(file).diagnostics;
  }

  /// The title of each quick fix for a diagnostic, and the text that it leads to.
  std::vector<std::pair<std::string, std::string>> quickFixes(const std::string &file,
                                                              const Value &diagnostic);
  /// The reply to a request about a place, as JSON.
  std::string askAt(llvm::StringRef method, const std::string &file, unsigned line,
                    unsigned column);

private:
  struct File {
    std::string contents;
    int version = 0;
    std::vector<llvm::json::Array> unread;
    llvm::json::Array diagnostics;
  };

  void send(llvm::json::Object message) const;
  Value request(llvm::StringRef method, Value parameters);
  /// Empty, and a failure, if the server has ended or stays silent.
  std::optional<llvm::json::Object> receive();

  pid_t process_ = 0;
  int channel_ = -1;
  bool lost_ = false;
  std::string received_;
  int lastId_ = 0;
  std::map<std::string, File> files_;
};

} // namespace lanelint
