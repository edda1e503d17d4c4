// Lints the kernels that a file holds in strings, each as a CUDA file of its own.
#pragma once

#include "clang-plugin/client/Protocol.h"

namespace lanelint {

/// Adds to the file's own `answer`. They get no fixes, since an edit might end the literal.
void lintKernelStrings(const Request &request,
                       llvm::function_ref<Answer(const Request &)> analyzeFile, Answer &answer);

} // namespace lanelint
