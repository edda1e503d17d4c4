// The engine: one request in, one report out. It compiles, runs the rules and verifies the fixes.
#pragma once

#include "clang-plugin/client/Protocol.h"
#include "clang-plugin/compile/preamble/Preambles.h"
#include "clang-plugin/engine/Drafts.h"
#include "clang-plugin/rewrites/Verifier.h"

namespace lanelint {

/// What a worker carries from one request to the next.
struct Workspace {
  Preambles preambles;
  /// The rest is for an editor. It holds for one command with its settings, which this stands for.
  std::string command;
  TrialResults trials;
  Drafts drafts;
};

/// Analyzes one file in this process. Hosts go through a WorkerClient instead, so that a crash or
/// a hang costs one answer.
Answer analyze(const Request &request, Workspace &workspace);
Answer analyze(const Request &request);

/// Answers requests on standard input until it is closed. Returns the exit status.
int serveRequests();

} // namespace lanelint
