// The JSON form of a report, as docs/output.md describes it. Workers answer in it too.
#pragma once

#include "core/Report.h"

#include <llvm/Support/JSON.h>

namespace lanelint {

/// With `tables`, the lists of accesses, loops and kernels are included.
llvm::json::Object reportToJson(const Report &report, bool tables);

bool fromJSON(const llvm::json::Value &value, Report &report, llvm::json::Path path);

/// For a file of the user's, which may have a byte order mark, or nest without end.
llvm::Expected<llvm::json::Value> parseJson(llvm::StringRef contents);

/// A JSON string. Bytes that are not UTF-8, as in a Latin-1 source file, are replaced.
llvm::json::Value jsonText(llvm::StringRef text);

} // namespace lanelint
