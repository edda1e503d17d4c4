#include "tools/lanelint-clangd/Database.h"

#include "core/Paths.h"
#include "tools/lanelint/inputs/Includers.h"

#include <chrono>
#include <mutex>

namespace lanelint {

using llvm::StringRef;
using Clock = std::chrono::steady_clock;
namespace tooling = clang::tooling;

namespace {

/// clangd asks for the command at every keystroke, and a search may read the whole project.
constexpr std::chrono::minutes kSearchLasts{1};

class LendingDatabase : public tooling::CompilationDatabase {
public:
  using Entries = std::vector<tooling::CompileCommand>;

  LendingDatabase(const CompilationDatabase &listed, std::unique_ptr<CompilationDatabase> guessing)
      : listed_(listed), guessing_(std::move(guessing)) {}

  Entries getCompileCommands(StringRef file) const override {
    Entries entries = listed_.getCompileCommands(file);
    if (entries.empty() && isHeader(file))
      entries = includerOf(canonicalPath(file));
    return entries.empty() ? guess(file) : entries;
  }
  std::vector<std::string> getAllFiles() const override { return listed_.getAllFiles(); }
  Entries getAllCompileCommands() const override { return listed_.getAllCompileCommands(); }

private:
  /// Clang's guess has been through its driver's parser, which garbles the flags of nvcc.
  Entries guess(StringRef file) const {
    Entries guessed = guessing_->getCompileCommands(file);
    if (guessed.empty())
      return guessed;
    StringRef model = guessed.front().Heuristic;
    model.consume_front("inferred from ");
    Entries original = listed_.getCompileCommands(canonicalPath(model, guessed.front().Directory));
    if (original.empty())
      return guessed;
    original.front().Heuristic = guessed.front().Heuristic;
    return {original.front()};
  }

  Entries includerOf(const std::string &header) const {
    {
      const std::scoped_lock lock(mutex_);
      std::erase_if(searches_, [](const auto &s) { return s.second.expiry < Clock::now(); });
      if (const auto known = searches_.find(header); known != searches_.end())
        return known->second.found;
    }
    const Entries entries = listed_.getAllCompileCommands();
    std::vector<CompileCommand> commands;
    commands.reserve(entries.size());
    for (const tooling::CompileCommand &entry : entries)
      commands.push_back(
          {entry.Directory, canonicalPath(entry.Filename, entry.Directory), entry.CommandLine});
    Entries found;
    if (const CompileCommand *includer = Includers().find(
            header, llvm::to_vector_of<const CompileCommand *>(llvm::make_pointer_range(commands))))
      found.push_back(entries[includer - commands.data()]);
    const std::scoped_lock lock(mutex_);
    searches_[header] = {found, Clock::now() + kSearchLasts};
    return found;
  }

  struct Search {
    Entries found;
    Clock::time_point expiry;
  };
  const CompilationDatabase &listed_;
  std::unique_ptr<CompilationDatabase> guessing_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, Search> searches_;
};

} // namespace

std::unique_ptr<tooling::CompilationDatabase>
lendingDatabase(const tooling::CompilationDatabase &listed,
                std::unique_ptr<tooling::CompilationDatabase> guessing) {
  return std::make_unique<LendingDatabase>(listed, std::move(guessing));
}

} // namespace lanelint
