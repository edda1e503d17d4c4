#include "passes/plugin/ForkedCompiler.h"

#include "core/Settings.h"
#include "core/Text.h"

#include <llvm/Support/ErrorHandling.h>

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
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
  for (int descriptor = 0; descriptor < kept; ++descriptor)
    close(descriptor);
  closefrom(kept + 1);
  return kept;
}

llvm::Error cannotStart() {
  return failure("cannot start a process: {0}", std::generic_category().message(errno));
}

} // namespace

llvm::Expected<ForkedCompiler> ForkedCompiler::split() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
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
  const std::string whole = result.str() + '\0';
  for (llvm::StringRef rest = whole; !rest.empty();) {
    const ssize_t count = write(channel_, rest.data(), rest.size());
    if (count < 0 && errno != EINTR)
      break;
    rest = rest.drop_front(std::max<ssize_t>(count, 0));
  }
  _exit(EXIT_SUCCESS);
}

llvm::Expected<std::string> ForkedCompiler::await() const {
  std::string result;
  std::array<char, 1 << 14> chunk{};
  for (ssize_t count = 1; count > 0 || (count < 0 && errno == EINTR);) {
    count = read(channel_, chunk.data(), chunk.size());
    result.append(chunk.data(), std::max<ssize_t>(count, 0));
  }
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
                 WIFSIGNALED(status) ? sigdescr_np(WTERMSIG(status)) : "a fatal error in LLVM");
}

} // namespace lanelint
