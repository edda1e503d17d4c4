#pragma once

#include "clang-plugin/client/Protocol.h"

namespace lanelint {

class Preambles;

/// Analyzes one file in this process. Hosts go through a WorkerClient instead, so that a crash or
/// a hang costs one answer. `preambles` carries parsed headers from one request to the next.
Answer analyze(const Request &request, Preambles &preambles);
Answer analyze(const Request &request);

/// Answers requests on standard input until it is closed. Returns the exit status.
int serveRequests();

} // namespace lanelint
