#pragma once

#include "clang-plugin/engine/Protocol.h"

namespace lanelint {

/// Analyzes one file in this process. Hosts go through a WorkerClient instead, so that a crash or
/// a hang costs one answer.
Answer analyze(const Request &request);

} // namespace lanelint
