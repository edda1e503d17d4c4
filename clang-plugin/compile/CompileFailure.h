// Why a file did not compile.
#pragma once

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace lanelint {

/// The kinds of error that suggest another way to parse the file, or a hint for the user.
enum class Symptom : std::uint8_t {
  /// Any error in the code, as opposed to one in the flags.
  InCode,
  MissingHeader,
  MissingModule,
  UndeclaredName,
  CudaKeyword,
};

inline constexpr size_t kShownErrors = 5;

struct CompileFailure {
  std::string summary;
  /// The compiler's first errors.
  std::vector<std::string> errors;
  std::set<Symptom> symptoms;
  /// The header that stopped the compiler, as it is written; empty if none did.
  std::string missingHeader;

  [[nodiscard]] std::string describe() const {
    return errors.empty() ? summary : summary + ":\n" + llvm::join(errors, "\n");
  }
};

} // namespace lanelint
