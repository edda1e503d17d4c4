// The workers of one run.
#pragma once

#include "clang-plugin/client/WorkerClient.h"

#include <chrono>
#include <deque>
#include <mutex>

namespace lanelint {

class Pool {
public:
  /// `program` is lanelint itself. With 0 `jobs` there is one worker for each core.
  Pool(const std::string &program, unsigned jobs);

  /// The answers, in the order of the requests. A long run shows its progress on standard error.
  std::vector<Answer> askAll(llvm::ArrayRef<Request> requests);

  /// From now on these stand in for the files on disk, and a source is analyzed again only if it
  /// reads one that has changed.
  void useBuffers(Buffers buffers);

  /// By source file, for those buffers: its status, and how many warnings and errors it gave.
  using Tally = std::map<std::string, std::pair<FileStatus, size_t>>;
  [[nodiscard]] Tally tally() const;

private:
  Answer ask(WorkerClient &worker, const Request &request, std::unique_lock<std::mutex> &lock);
  void showProgress(size_t done, size_t total, llvm::StringRef file);

  std::deque<WorkerClient> workers_;
  std::chrono::steady_clock::time_point nextProgress_;
  bool lineShown_ = false;
  std::optional<Buffers> buffers_;
  /// By request.
  std::map<std::string, Answer> answers_;
  std::map<std::string, std::vector<std::string>> reads_;
};

} // namespace lanelint
