// The worker processes of one run. Requests go to them in parallel, unless the cache has the
// answer.
#pragma once

#include "clang-plugin/client/WorkerClient.h"
#include "tools/lanelint/Options.h"
#include "tools/lanelint/run/Cache.h"

#include <chrono>
#include <deque>
#include <mutex>

namespace lanelint {

class Pool {
public:
  /// `program` is lanelint itself.
  Pool(const std::string &program, const Options &options);

  /// The answers, in the order of the requests. A long run shows its progress on standard error.
  std::vector<Answer> askAll(llvm::ArrayRef<Request> requests);

  /// From now on these stand in for the files on disk, and a source is analyzed again only if it
  /// reads one that has changed.
  void useBuffers(Buffers buffers);

  struct Count {
    FileRecord source;
    /// Its warnings and errors.
    size_t findings = 0;
    /// Its kernels that need more shared memory than a launch gets by default.
    size_t largeKernels = 0;
    bool interrupted = false;
  };
  /// By request, for those buffers.
  using Tally = std::map<std::string, Count>;
  [[nodiscard]] Tally tally() const;

  /// Of the requests so far.
  struct Asked {
    Request request;
    /// The user's files that it read.
    std::vector<std::string> sources;
    bool hasFindings = false;
  };
  [[nodiscard]] llvm::ArrayRef<Asked> history() const { return history_; }

  /// One like it that has been asked nothing.
  [[nodiscard]] Pool fresh() const { return {program_, options_}; }

  /// Whether a compilation read the file that `-o` names.
  [[nodiscard]] bool hasReadOutput() const { return hasReadOutput_; }

  /// Null if there is none.
  [[nodiscard]] const Cache *cache() const { return cache_.get(); }

private:
  /// `later` is the request that this worker is likely to get next; null if there is none.
  Answer ask(WorkerClient &worker, const Request &request, const Request *later,
             std::unique_lock<std::mutex> &lock);
  void showProgress(size_t done, size_t total, llvm::StringRef file);

  std::string program_;
  const Options &options_;
  std::deque<WorkerClient> workers_;
  std::unique_ptr<Cache> cache_;
  std::chrono::steady_clock::time_point nextProgress_;
  bool lineShown_ = false;
  std::vector<Asked> history_;
  /// Empty unless it is there already.
  std::string output_;
  bool hasReadOutput_ = false;
  std::optional<Buffers> buffers_;
  /// By request.
  std::map<std::string, Answer> answers_;
  std::map<std::string, std::vector<std::string>> reads_;
};

} // namespace lanelint
