// The workers of one run.
#pragma once

#include "clang-plugin/client/WorkerClient.h"

#include <chrono>
#include <deque>

namespace lanelint {

class Pool {
public:
  /// `program` is lanelint itself. With 0 `jobs` there is one worker for each core.
  Pool(const std::string &program, unsigned jobs);

  /// The answers, in the order of the requests. A long run shows its progress on standard error.
  std::vector<Answer> askAll(llvm::ArrayRef<Request> requests);

private:
  void showProgress(size_t done, size_t total, llvm::StringRef file);

  std::deque<WorkerClient> workers_;
  std::chrono::steady_clock::time_point nextProgress_;
  bool lineShown_ = false;
};

} // namespace lanelint
