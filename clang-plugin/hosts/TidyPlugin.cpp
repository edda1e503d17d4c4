// Registers the checks when clang-tidy loads lanelint-tidy.so.
#include "clang-plugin/client/Workers.h"
#include "clang-plugin/hosts/TidyChecks.h"
#include "core/LlvmVersion.h"

namespace lanelint {
namespace {

class Module : public clang::tidy::ClangTidyModule {
public:
  void addCheckFactories(clang::tidy::ClangTidyCheckFactories &factories) override {
    registerChecks(factories, {[workers = std::make_shared<Workers>()](const Request &request) {
                     return workers->ask(request);
                   }});
  }
};

[[maybe_unused]] const bool kRegistered = [] {
  if (!suitsHost("lanelint-tidy.so"))
    return false;
  static const clang::tidy::ClangTidyModuleRegistry::Add<Module> registration("lanelint",
                                                                              "SIMD and GPU lint");
  return true;
}();

} // namespace
} // namespace lanelint
