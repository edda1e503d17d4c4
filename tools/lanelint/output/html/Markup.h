// Turns text from a report or a source file into markup that can only ever be text.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace lanelint::html {

/// For an element's content or a quoted attribute. Bytes that are not UTF-8 are replaced, and
/// characters that are invisible or reorder their neighbours are spelled out.
std::string escaped(llvm::StringRef words);

/// A line of code without its line end, with the bytes from `start` to `end` marked. Of a very long
/// line, only what lies near `start` is kept.
std::string codeOf(llvm::StringRef line, size_t start = 0, size_t end = 0);

/// A row of a block of code. `attributes` and `code` are markup; the number 0 is not shown.
std::string codeRow(size_t number, llvm::StringRef code, llvm::StringRef attributes = "");

/// Stands for rows that are left out.
inline constexpr llvm::StringLiteral kGapRow = R"(<div class="gap"></div>)";

} // namespace lanelint::html
