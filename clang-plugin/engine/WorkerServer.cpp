// A worker process's main loop: reads requests from standard input and writes the answers.
#include "clang-plugin/engine/Engine.h"
#include "core/Cancellation.h"

#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/thread.h>

#include <csignal>
#include <iostream>
#include <poll.h>
#include <unistd.h>

namespace lanelint {
namespace {

/// Deeply nested expressions and templates recurse in Clang and in the fact collectors.
constexpr unsigned kStackBytes = 256U << 20;

/// The group holds the compilers that the worker runs, unless it was started by hand.
void signalOwnGroup(int signal) {
  if (getpgrp() == getpid())
    kill(0, signal);
}

bool clientIsGone() {
  pollfd input{.fd = STDIN_FILENO, .events = 0};
  return poll(&input, 1, 0) > 0;
}

} // namespace

int serveRequests() {
  // Whatever LLVM prints must not end up in an answer.
  llvm::raw_fd_ostream answers(dup(STDOUT_FILENO), /*shouldClose=*/true);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  std::ios::sync_with_stdio(false);
  // Unlike ignoring the signal, a handler does not pass to the compilers, which it is meant for.
  std::signal(SIGINT, [](int) {});

  Workspace workspace;
  // The analysis has a thread of its own, so that this one can go on listening.
  llvm::thread analysis;
  int status = 0;
  for (std::string line; status == 0 && std::getline(std::cin, line);) {
    if (line.empty()) {
      setCancelled(true);
      signalOwnGroup(SIGINT);
      continue;
    }
    if (analysis.joinable())
      analysis.join();
    setCancelled(false);
    auto request = decodeRequest(line);
    if (!request) {
      llvm::errs() << "not a request: " << toString(request.takeError()) << "\n";
      status = 2;
      continue;
    }
    analysis = llvm::thread(std::optional(kStackBytes), [&, asked = std::move(*request)] {
      answers << encode(analyze(asked, workspace));
      answers.flush();
    });
  }
  if (clientIsGone())
    signalOwnGroup(SIGKILL);
  if (analysis.joinable())
    analysis.join();
  return status;
}

} // namespace lanelint
