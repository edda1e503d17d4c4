// Runs another program, such as GCC or git, and collects its output.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <string>

namespace lanelint {

struct Finished {
  int status = 0;
  std::string out;
  std::string err;

  /// The first line of `err` that names an error, or else its last line.
  [[nodiscard]] std::string complaint() const;
};

/// Runs the program that is the first word, with no shell, and with no limit if `seconds` is 0. It
/// is an error if it does not start or is killed. The streams are files with no name, which leave
/// nothing behind.
llvm::Expected<Finished> runProgram(llvm::ArrayRef<std::string> words, llvm::StringRef input = "",
                                    unsigned seconds = 0);

} // namespace lanelint
