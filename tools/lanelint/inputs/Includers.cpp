#include "tools/lanelint/inputs/Includers.h"

#include "clang-plugin/compile/TextScan.h"
#include "core/Text.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace lanelint {

using llvm::StringRef;

namespace {

/// The paths that a command gives with any of these options.
std::vector<std::string> pathsOf(const CompileCommand &command, llvm::ArrayRef<StringRef> options) {
  std::vector<std::string> folders;
  const Build build = llvm::expectedToOptional(interpret(command)).value_or(Build());
  for (size_t index = 0; index < build.clangFlags.size(); ++index) {
    StringRef flag = build.clangFlags[index];
    if (llvm::none_of(options, [&](StringRef option) { return flag.consume_front(option); }))
      continue;
    if (flag.empty() && index + 1 < build.clangFlags.size())
      flag = build.clangFlags[++index];
    folders.push_back(canonicalPath(flag, command.directory));
  }
  return folders;
}

} // namespace

std::vector<CompileCommand> siblingsOf(const CompileCommand &header) {
  std::vector<CompileCommand> siblings;
  std::error_code error;
  for (llvm::sys::fs::directory_iterator entry(llvm::sys::path::parent_path(header.file), error),
       end;
       !error && entry != end; entry.increment(error))
    if (sourceLanguage(entry->path()))
      siblings.push_back({header.directory, canonicalPath(entry->path()), header.arguments});
  llvm::sort(siblings,
             [](const CompileCommand &a, const CompileCommand &b) { return a.file < b.file; });
  return siblings;
}

const std::vector<std::string> &Includers::includesOf(const std::string &file) {
  const auto [entry, added] = includes_.try_emplace(file);
  if (added)
    entry->second = scanDependencies(contentsOf(file, {})).includes;
  return entry->second;
}

const std::set<std::string> &Includers::headersOf(const CompileCommand &command) {
  const auto [entry, added] = reached_.try_emplace(command.file);
  std::set<std::string> &reached = entry->second;
  if (!added)
    return reached;
  std::vector<std::string> folders = pathsOf(command, {"-I", "-iquote", "-isystem"});
  folders.insert(folders.begin(), "");
  std::vector<std::string> work = pathsOf(command, {"-include"});
  reached.insert(work.begin(), work.end());
  for (work.push_back(command.file); !work.empty();) {
    const std::string file = std::move(work.back());
    work.pop_back();
    folders.front() = llvm::sys::path::parent_path(file);
    for (const std::string &name : includesOf(file)) {
      const auto folder = llvm::find_if(folders, [&](StringRef f) {
        return llvm::sys::fs::is_regular_file(name.starts_with("/") ? name
                                                                    : text("{0}/{1}", f, name));
      });
      if (folder != folders.end() && reached.insert(canonicalPath(name, *folder)).second)
        work.push_back(canonicalPath(name, *folder));
    }
  }
  return reached;
}

const CompileCommand *Includers::find(StringRef header,
                                      llvm::ArrayRef<const CompileCommand *> commands) {
  const auto nearness = [&](const CompileCommand *command) {
    return std::ranges::mismatch(command->file, header).in1 - command->file.begin();
  };
  std::vector<const CompileCommand *> ordered = commands;
  llvm::stable_sort(ordered,
                    [&](const auto *a, const auto *b) { return nearness(a) > nearness(b); });
  const auto found =
      llvm::find_if(ordered, [&](const CompileCommand *c) { return reaches(*c, header); });
  return found == ordered.end() ? nullptr : *found;
}

llvm::ArrayRef<const CompileCommand *> IncluderIndex::all(const std::string &header) {
  if (!index_) {
    index_.emplace();
    for (const CompileCommand &command : commands_)
      for (const std::string &reached : includers_.headersOf(command))
        (*index_)[reached].push_back(&command);
  }
  return (*index_)[header];
}

const CompileCommand *IncluderIndex::find(const std::string &header) {
  if (std::exchange(searched_, true))
    return includers_.find(header, all(header));
  return includers_.find(
      header, llvm::to_vector_of<const CompileCommand *>(llvm::make_pointer_range(commands_)));
}

} // namespace lanelint
