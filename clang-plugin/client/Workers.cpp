#include "clang-plugin/client/Workers.h"

#include "clang-plugin/client/Installation.h"

namespace lanelint {

Answer Workers::ask(const Request &request, AskInterest interest) {
  Worker worker{.lastFile = request.command.file};
  {
    const std::scoped_lock lock(mutex_);
    auto found =
        llvm::find_if(idle_, [&](const Worker &idle) { return idle.lastFile == worker.lastFile; });
    if (found == idle_.end())
      found = idle_.begin();
    if (found != idle_.end()) {
      worker.client = std::move(found->client);
      idle_.erase(found);
    }
  }
  if (!worker.client)
    worker.client = std::make_unique<WorkerClient>(Arguments{workerProgram(), kWorkerFlag.str()});
  Answer answer = worker.client->ask(request, interest);
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(worker));
  return answer;
}

} // namespace lanelint
