// The handle by which a host uses the engine's process.
#pragma once

#include "clang-plugin/client/Protocol.h"

#include <sys/types.h>

namespace lanelint {

/// The first argument that makes the lanelint program a worker.
inline constexpr llvm::StringLiteral kWorkerFlag = "--internal-worker";

/// What a client makes of a request that it is waiting for.
enum class Interest : std::uint8_t {
  Wanted,
  /// The worker is told to stop, and keeps what it has parsed.
  Cancelled,
  /// The worker is replaced.
  Abandoned,
};
/// Is called every few milliseconds. May be null.
using AskInterest = llvm::function_ref<Interest()>;

/// Starts a worker when one is needed, and keeps it for the requests that follow.
class WorkerClient {
public:
  /// `command` is the program and its arguments.
  explicit WorkerClient(std::vector<std::string> command) : command_(std::move(command)) {}
  ~WorkerClient() { stop(); }
  WorkerClient(const WorkerClient &) = delete;
  WorkerClient &operator=(const WorkerClient &) = delete;

  /// If the worker crashes or outruns the settings' limits, the file has failed, and the next
  /// request gets a new worker.
  Answer ask(const Request &request, AskInterest interest = nullptr);

private:
  llvm::Error start();
  /// Ends the worker and what it has started. Returns its wait status.
  int stop();
  llvm::Expected<std::string> exchange(llvm::StringRef request, const Settings &limits,
                                       AskInterest interest);

  std::vector<std::string> command_;
  pid_t process_ = 0;
  /// Its standard input and output, and its standard error.
  int channel_ = -1;
  int errors_ = -1;
};

} // namespace lanelint
