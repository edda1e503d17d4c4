#include "clang-plugin/client/WorkerClient.h"
#include "core/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace lanelint {
namespace {

/// Appends what can be read without waiting. Returns false once the other side has closed.
bool drain(int descriptor, std::string &received) {
  std::array<char, 1 << 16> chunk{};
  const ssize_t count = recv(descriptor, chunk.data(), chunk.size(), MSG_DONTWAIT);
  if (count > 0)
    received.append(chunk.data(), count);
  return count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR));
}

std::string describeEnd(int status, llvm::StringRef lastWords) {
  const std::string how = WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                                              : text("exit status {0}", WEXITSTATUS(status));
  const llvm::StringRef line = lastWords.trim().split('\n').first;
  return text("the analysis crashed ({0}){1}{2}", how, line.empty() ? "" : ": ", line);
}

std::uint64_t residentMegabytes(pid_t process) {
  const auto figures = llvm::MemoryBuffer::getFileAsStream(text("/proc/{0}/statm", process));
  std::uint64_t pages = 0;
  if (figures)
    llvm::to_integer((*figures)->getBuffer().split(' ').second.split(' ').first, pages, 10);
  return pages * getpagesize() >> 20;
}

} // namespace

llvm::Error WorkerClient::start() {
  // Sockets, because a write to a dead worker's pipe would raise a signal in the host.
  std::array<int, 2> channel{-1, -1};
  std::array<int, 2> errors{-1, -1};
  int problem = 0;
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel.data()) != 0 ||
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, errors.data()) != 0)
    problem = errno;

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, channel[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, channel[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors[1], STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  std::vector<char *> arguments;
  arguments.reserve(command_.size());
  for (std::string &word : command_)
    arguments.push_back(word.data());
  arguments.push_back(nullptr);
  if (problem == 0)
    problem =
        posix_spawn(&process_, arguments.front(), &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);

  close(channel[1]);
  close(errors[1]);
  channel_ = channel[0];
  errors_ = errors[0];
  if (problem == 0)
    return llvm::Error::success();
  process_ = 0;
  return failure("cannot start the worker '{0}': {1}", command_.front(),
                 std::generic_category().message(problem));
}

int WorkerClient::stop() {
  int status = 0;
  if (process_ != 0) {
    kill(-process_, SIGKILL);
    while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
    }
  }
  process_ = 0;
  for (int *descriptor : {&channel_, &errors_})
    if (*descriptor >= 0)
      close(std::exchange(*descriptor, -1));
  return status;
}

llvm::Expected<std::string> WorkerClient::exchange(llvm::StringRef request, const Settings &limits,
                                                   AskInterest interest) {
  using namespace std::chrono;
  const long millisecondsBetweenChecks = interest ? 10 : 50;
  const unsigned seconds = limits.timeoutSeconds;
  const auto deadline = steady_clock::now() + std::chrono::seconds(seconds);
  std::string answer;
  std::string lastWords;
  bool errorsOpen = true;
  bool cancelled = false;
  while (!answer.ends_with('\n')) {
    const auto left = ceil<milliseconds>(deadline - steady_clock::now()).count();
    if (left <= 0)
      return failure(
          "the analysis took longer than the limit of {0} s; the option 'timeout' raises it",
          seconds);
    if (residentMegabytes(process_) > limits.megabytes)
      return failure(
          "the analysis needed more than the limit of {0} MB; the option 'memory' raises it",
          limits.megabytes);
    const Interest now = interest ? interest() : Interest::Wanted;
    if (now == Interest::Abandoned)
      return failure("the analysis did not stop when it was cancelled");
    if (now == Interest::Cancelled && request.empty() && !std::exchange(cancelled, true))
      request = "\n";
    std::array<pollfd, 2> waiting{
        {{channel_, static_cast<short>(request.empty() ? POLLIN : POLLIN | POLLOUT), 0},
         {errorsOpen ? errors_ : -1, POLLIN, 0}}};
    poll(waiting.data(), waiting.size(),
         static_cast<int>(std::min<long>(left, millisecondsBetweenChecks)));
    if (!request.empty())
      request = request.drop_front(std::max<ssize_t>(
          0, send(channel_, request.data(), request.size(), MSG_DONTWAIT | MSG_NOSIGNAL)));
    errorsOpen = errorsOpen && drain(errors_, lastWords);
    if (!drain(channel_, answer)) {
      drain(errors_, lastWords);
      return llvm::createStringError(describeEnd(stop(), lastWords));
    }
  }
  return answer;
}

Answer WorkerClient::ask(const Request &request, AskInterest interest) {
  const auto converse = [&]() -> llvm::Expected<Answer> {
    if (process_ == 0)
      if (auto error = start())
        return error;
    auto line = exchange(encode(request), request.settings, interest);
    if (!line)
      return line.takeError();
    auto answer = decodeAnswer(*line);
    if (!answer)
      return failure("the worker's answer cannot be read: {0}", toString(answer.takeError()));
    return answer;
  };
  auto answer = converse();
  if (answer)
    return std::move(*answer);
  stop();
  Answer failed = Answer::failed(request.command.file, toString(answer.takeError()));
  failed.interrupted = true;
  return failed;
}

} // namespace lanelint
