#include "tools/lanelint/inputs/Imports.h"

#include "clang-plugin/compile/TextScan.h"

#include <llvm/ADT/StringMap.h>

namespace lanelint {
namespace {

class Imports {
public:
  explicit Imports(const Plan &plan) : plan_(plan) {}

  /// Each unit comes after those that it imports. `seen` has the modules that are listed already.
  void list(const std::string &file, std::vector<CompileCommand> &units,
            std::set<std::string> &seen) {
    for (const std::string &name : namesIn(file).importedModules)
      if (const CompileCommand *unit = seen.insert(name).second ? providerOf(name) : nullptr) {
        list(unit->file, units, seen);
        units.push_back(*unit);
      }
  }

private:
  const Dependencies &namesIn(const std::string &file) {
    if (!names_.contains(file))
      names_[file] = scanDependencies(contentsOf(file, {}));
    return names_.at(file);
  }

  /// The other files are read only once some file turns out to import a module.
  const CompileCommand *providerOf(const std::string &name) {
    if (providers_.empty()) {
      for (const Database &database : llvm::make_second_range(plan_.databases))
        for (const auto &[file, command] : database.commands)
          providers_.try_emplace(namesIn(file).providedModule, &command);
      for (const Request &source : plan_.sources)
        providers_.try_emplace(namesIn(source.command.file).providedModule, &source.command);
    }
    return providers_.lookup(name);
  }

  const Plan &plan_;
  std::map<std::string, Dependencies> names_;
  llvm::StringMap<const CompileCommand *> providers_;
};

} // namespace

void addImports(Plan &plan) {
  Imports imports(plan);
  for (Request &request : llvm::concat<Request>(plan.sources, plan.otherBuilds)) {
    std::set<std::string> seen;
    imports.list(request.command.file, request.modules, seen);
  }
}

} // namespace lanelint
