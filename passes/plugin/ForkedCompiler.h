// A forked copy of the compiler. The analyses run there, so nothing that they do to the IR reaches
// the generated code, and their crash or hang costs only their answer.
#pragma once

#include <llvm/Support/Error.h>

#include <sys/types.h>

namespace lanelint {

class ForkedCompiler {
public:
  /// Returns in both processes. The copy can write to none of the compiler's files.
  static llvm::Expected<ForkedCompiler> split();

  [[nodiscard]] bool isCopy() const { return copy_ == 0; }

  /// In the copy: ends it after this long.
  static void limit(unsigned seconds);
  /// In the copy: waits for what the compiler passes to `await`.
  [[nodiscard]] std::string listen() const;
  /// In the copy: hands in the result, and ends it.
  [[noreturn]] void answer(llvm::StringRef result) const;

  /// In the compiler: waits for the copy's result. To be called once.
  [[nodiscard]] llvm::Expected<std::string> await(llvm::StringRef message = "") const;

private:
  ForkedCompiler(pid_t copy, int channel) : copy_(copy), channel_(channel) {}

  pid_t copy_;
  int channel_;
};

} // namespace lanelint
