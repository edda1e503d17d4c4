#include "passes/plugin/ForkedCompiler.h"

#include "core/Settings.h"
#include "core/Text.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace lanelint {
namespace {

/// The compiler's handlers would delete its output file and write a crash report.
void dropHandlers() {
  for (int number = 1; number < NSIG; ++number)
    std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  const auto giveUp = [](void *, const char *, bool) { _exit(EXIT_FAILURE); };
  llvm::remove_fatal_error_handler();
  llvm::install_fatal_error_handler(giveUp);
  llvm::remove_bad_alloc_error_handler();
  llvm::install_bad_alloc_error_handler(giveUp);
  std::atexit([] { _exit(EXIT_FAILURE); });
  const rlimit noCore{0, 0};
  setrlimit(RLIMIT_CORE, &noCore);
}

/// Returns the channel's new descriptor.
int closeAllBut(int channel) {
  constexpr int kAboveTheUsual = 64;
  const int moved = fcntl(channel, F_DUPFD, kAboveTheUsual);
  const int kept = moved >= 0 ? moved : channel;
  // The C libraries of older systems lack closefrom.
  std::vector<int> open;
  std::error_code error;
  for (llvm::sys::fs::directory_iterator entry("/proc/self/fd", error), end; !error && entry != end;
       entry.increment(error))
    open.push_back(std::stoi(llvm::sys::path::filename(entry->path()).str()));
  std::erase(open, kept);
  llvm::for_each(open, close);
  return kept;
}

void sendAll(int channel, llvm::StringRef rest) {
  while (!rest.empty()) {
    const ssize_t count = send(channel, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR)
      break;
    rest = rest.drop_front(std::max<ssize_t>(count, 0));
  }
  shutdown(channel, SHUT_WR);
}

std::string receiveAll(int channel) {
  std::string received;
  std::array<char, 1 << 14> chunk{};
  for (ssize_t count = 1; count > 0 || (count < 0 && errno == EINTR);) {
    count = read(channel, chunk.data(), chunk.size());
    received.append(chunk.data(), std::max<ssize_t>(count, 0));
  }
  return received;
}

llvm::Error cannotStart() {
  return failure("cannot start a process: {0}", std::generic_category().message(errno));
}

} // namespace

llvm::Expected<ForkedCompiler> ForkedCompiler::split() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return cannotStart();
  const pid_t copy = fork();
  if (copy < 0) {
    llvm::Error error = cannotStart();
    llvm::for_each(ends, close);
    return error;
  }
  if (copy > 0) {
    close(ends[1]);
    return ForkedCompiler(copy, ends[0]);
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  limit(kDefaultTimeoutSeconds);
  dropHandlers();
  return ForkedCompiler(0, closeAllBut(ends[1]));
}

void ForkedCompiler::limit(unsigned seconds) { alarm(seconds); }

void ForkedCompiler::answer(llvm::StringRef result) const {
  // The last byte says that the result is whole, also where the host has waived exit statuses.
  sendAll(channel_, result.str() + '\0');
  _exit(EXIT_SUCCESS);
}

std::string ForkedCompiler::listen() const {
  // The compiler's own work does not count against the limit.
  const unsigned left = alarm(0);
  std::string message = receiveAll(channel_);
  alarm(left);
  return message;
}

llvm::Expected<std::string> ForkedCompiler::await(llvm::StringRef message) const {
  sendAll(channel_, message);
  std::string result = receiveAll(channel_);
  close(channel_);
  int status = 0;
  while (waitpid(copy_, &status, 0) < 0 && errno == EINTR) {
  }
  if (result.ends_with('\0')) {
    result.pop_back();
    return result;
  }
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
    return failure("the analysis passed the time limit; 'timeout' in .lanelint.yaml raises it");
  return failure("the analysis crashed ({0})",
                 WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "a fatal error in LLVM");
}

} // namespace lanelint
