#include "core/Subprocess.h"

#include "core/Cancellation.h"
#include "core/Text.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include <sys/mman.h>
#include <unistd.h>

namespace lanelint {

using llvm::StringRef;

std::string Finished::complaint() const {
  for (const StringRef line : llvm::split(err, '\n'))
    if (line.contains("error:") || line.contains("error ") || line.contains("fatal"))
      return line.str();
  const StringRef all = StringRef(err).rtrim();
  return all.substr(all.rfind('\n') + 1).str();
}

llvm::Expected<Finished> runProgram(llvm::ArrayRef<std::string> words, StringRef input,
                                    unsigned seconds) {
  if (isCancelled())
    return failure("the analysis was cancelled");
  std::array<int, 3> descriptors{-1, -1, -1};
  const llvm::scope_exit closer([&] { llvm::for_each(descriptors, close); });
  std::array<std::string, 3> paths;
  for (const auto [descriptor, path] : llvm::zip(descriptors, paths)) {
    descriptor = memfd_create("stream", MFD_CLOEXEC);
    if (descriptor < 0)
      return failure("no temporary file could be made: {0}", llvm::errnoAsErrorCode().message());
    path = text("/proc/self/fd/{0}", descriptor);
  }
  llvm::raw_fd_ostream(descriptors[0], /*shouldClose=*/false) << input;
  std::string problem;
  const std::array<std::optional<StringRef>, 3> redirects{paths[0], paths[1], paths[2]};
  const int status = llvm::sys::ExecuteAndWait(words.front(), llvm::to_vector_of<StringRef>(words),
                                               std::nullopt, redirects, seconds, 0, &problem);
  if (status < 0)
    return llvm::createStringError(problem);
  const auto read = [](const std::string &path) {
    const auto buffer = llvm::MemoryBuffer::getFile(path);
    return buffer ? (*buffer)->getBuffer().str() : "";
  };
  return Finished{status, read(paths[1]), read(paths[2])};
}

} // namespace lanelint
