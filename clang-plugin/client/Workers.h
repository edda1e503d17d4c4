// A pool of worker processes for clang-tidy and clangd.
#pragma once

#include "clang-plugin/client/WorkerClient.h"

#include <list>
#include <mutex>

namespace lanelint {

/// The workers of a host that may ask from several threads. There are as many as it asks at once.
class Workers {
public:
  /// Prefers the worker that last had the file, and still has its headers parsed.
  Answer ask(const Request &request, AskInterest interest = nullptr);

private:
  struct Worker {
    std::unique_ptr<WorkerClient> client;
    std::string lastFile;
  };
  std::mutex mutex_;
  std::list<Worker> idle_;
};

} // namespace lanelint
