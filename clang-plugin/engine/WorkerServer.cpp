// A worker process's main loop: reads requests from standard input and writes the answers.
#include "clang-plugin/engine/Engine.h"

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

int answerAll(llvm::raw_ostream &answers) {
  Workspace workspace;
  for (std::string line; std::getline(std::cin, line);) {
    auto request = decodeRequest(line);
    if (!request) {
      llvm::errs() << "not a request: " << toString(request.takeError()) << "\n";
      return 2;
    }
    answers << encode(analyze(*request, workspace));
    answers.flush();
  }
  return 0;
}

/// Ends the worker, and any compiler that it runs, as soon as its client is gone.
void dieWithClient() {
  pollfd input{.fd = STDIN_FILENO, .events = 0};
  while (poll(&input, 1, -1) <= 0) {
  }
  if (getpgrp() == getpid())
    kill(0, SIGKILL);
}

} // namespace

int serveRequests() {
  // Whatever LLVM prints must not end up in an answer.
  llvm::raw_fd_ostream answers(dup(STDOUT_FILENO), /*shouldClose=*/true);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  std::ios::sync_with_stdio(false);
  llvm::thread(dieWithClient).detach();
  int status = 0;
  llvm::thread(std::optional(kStackBytes), [&] { status = answerAll(answers); }).join();
  return status;
}

} // namespace lanelint
