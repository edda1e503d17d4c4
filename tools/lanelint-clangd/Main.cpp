// clangd, linked with lanelint's checks.
#include "clang-plugin/compile/toolchain/Cuda.h"
#include "clang-plugin/compile/toolchain/OwnClang.h"
#include "clang-plugin/hosts/TidyChecks.h"
#include "core/Paths.h"
#include "tools/lanelint-clangd/Server.h"

#include <llvm/Support/Process.h>

namespace clang::clangd {
int clangdMain(int argc, char **argv);
} // namespace clang::clangd

namespace lanelint {

Server &server() {
  static auto *const instance = new Server;
  return *instance;
}

namespace {

class Module : public clang::tidy::ClangTidyModule {
public:
  void addCheckFactories(clang::tidy::ClangTidyCheckFactories &factories) override {
    registerChecks(factories, {.ask =
                                   [](Request request) {
                                     if (request.cudaPath.empty())
                                       request.cudaPath = server().options.cudaPath;
                                     request.allowedCompilers = server().options.allowedCompilers;
                                     return server().analyses.ask(std::move(request));
                                   },
                               .isEditor = true});
  }
};

const clang::tidy::ClangTidyModuleRegistry::Add<Module> kRegistration("lanelint",
                                                                      "SIMD and GPU lint");

/// Returns the arguments that are clangd's.
Arguments takeOptions(llvm::ArrayRef<char *> given, ServerOptions &options) {
  Arguments rest{given.front()};
  // clangd looks for Clang's own headers beside itself. A later flag overrides this one.
  if (!llvm::StringRef(llvm::sys::Process::GetEnv("CLANGD_FLAGS").value_or(""))
           .contains("-resource-dir"))
    rest.push_back("--resource-dir=" + clangResourceFolder());
  for (llvm::StringRef word : given.drop_front()) {
    if (word.consume_front("--cuda-path="))
      options.cudaPath = word == kNoToolkit ? word.str() : canonicalPath(word);
    else if (word.consume_front("--allow-compiler="))
      options.allowedCompilers.push_back(canonicalPath(word));
    else
      rest.push_back(word.str());
  }
  return rest;
}

} // namespace
} // namespace lanelint

int main(int argc, char **argv) {
  using namespace lanelint;
  ServerOptions &options = server().options;
  Arguments words = takeOptions({argv, argv + argc}, options);
  if (!options.cudaPath.empty() && options.cudaPath != kNoToolkit && !isToolkit(options.cudaPath)) {
    llvm::errs() << "lanelint-clangd: there is no CUDA toolkit in '" << options.cudaPath << "'\n";
    return 2;
  }
  std::vector<char *> arguments;
  for (std::string &word : words)
    arguments.push_back(word.data());
  arguments.push_back(nullptr);
  const int status = clang::clangd::clangdMain(static_cast<int>(words.size()), arguments.data());
  // Threads may still wait for workers, which end with this process, so no destructor may run.
  llvm::outs().flush();
  std::_Exit(status);
}
