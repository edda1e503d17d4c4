// Helpers for text: formatting messages, making errors with a "did you mean", and splitting lines.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FormatVariadic.h>

#include <string>

namespace lanelint {

/// llvm::formatv as a string.
template <typename... Values> std::string text(const char *pattern, Values &&...values) {
  return llvm::formatv(/*Validate=*/false, pattern, std::forward<Values>(values)...).str();
}

template <typename... Values> llvm::Error failure(const char *pattern, Values &&...values) {
  return llvm::createStringError(text(pattern, std::forward<Values>(values)...));
}

/// "4", or "3.9" where the fraction matters.
std::string rounded(double value);

/// "1 sector", "2.5 sectors".
std::string counted(double count, llvm::StringRef noun);

/// "a", "a and b", "a, b and c".
std::string listed(llvm::ArrayRef<std::string> items);

std::string quote(llvm::StringRef name);

/// Takes the first line off `source`. A line ends at LF, CRLF or a lone CR, as for the compiler.
llvm::StringRef takeLine(llvm::StringRef &source);

/// "unknown rule 'x'; did you mean 'y'?", with the nearest of the valid names.
llvm::Error unknownName(llvm::StringRef kind, llvm::StringRef name,
                        llvm::ArrayRef<std::string> valid);

} // namespace lanelint
