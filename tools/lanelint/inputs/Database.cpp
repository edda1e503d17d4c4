#include "tools/lanelint/inputs/Database.h"

#include "clang-plugin/compile/Frontend.h"
#include "core/Paths.h"
#include "core/ReportJson.h"
#include "core/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

namespace lanelint {

using llvm::StringRef;
namespace fs = llvm::sys::fs;
namespace json = llvm::json;

namespace {

constexpr StringRef kFileName = "compile_commands.json";

/// Splits as a POSIX shell does. LLVM's tokenizer differs inside quotes, where a backslash mostly
/// stands for itself.
Arguments splitCommand(StringRef command) {
  Arguments words;
  bool inWord = false;
  char quote = 0;
  for (size_t index = 0; index < command.size(); ++index) {
    const char c = command[index];
    if (quote == 0 && llvm::isSpace(c)) {
      inWord = false;
      continue;
    }
    if (!std::exchange(inWord, true))
      words.emplace_back();
    const StringRef next = command.substr(index + 1, 1);
    if (c == quote || (quote == 0 && (c == '"' || c == '\'')))
      quote = quote == 0 ? c : '\0';
    else if (c == '\\' && !next.empty() &&
             (quote == 0 || (quote == '"' && StringRef("\"\\$`").contains(next))))
      words.back() += command[++index];
    else
      words.back() += c;
  }
  return words;
}

llvm::Expected<CompileCommand> readEntry(const json::Value &value, StringRef folder) {
  const json::Object *entry = value.getAsObject();
  const auto file = entry ? entry->getString("file") : std::nullopt;
  if (!file)
    return failure("has no \"file\"");
  CompileCommand command{.directory =
                             canonicalPath(entry->getString("directory").value_or(""), folder)};
  command.nameFile(*file, command.directory);
  if (const json::Array *words = entry->getArray("arguments")) {
    for (const json::Value &word : *words) {
      const auto argument = word.getAsString();
      if (!argument)
        return failure("has an argument that is not a string");
      command.arguments.push_back(argument->str());
    }
  } else {
    command.arguments = splitCommand(entry->getString("command").value_or(""));
  }
  if (command.arguments.empty())
    return failure(R"(has neither "command" nor "arguments")");
  return command;
}

/// Its name tells, or else its `-x`.
bool compilesSource(const CompileCommand &command) {
  // CMake lists the empty source from which it builds a precompiled header.
  if (isHeader(command.file) || llvm::sys::path::filename(command.file).starts_with("cmake_pch."))
    return false;
  if (sourceLanguage(command.namedFile()))
    return true;
  const auto build = llvm::expectedToOptional(interpret(command));
  return build && build->language;
}

bool compileAlike(const CompileCommand &a, const CompileCommand &b) {
  const auto first = llvm::expectedToOptional(interpret(a));
  const auto second = llvm::expectedToOptional(interpret(b));
  const auto shapeOf = [](const CompileCommand &command, const Build &build) {
    return std::tie(command.directory, command.link, build.program, build.language,
                    build.clangFlags, build.gccFlags, build.nvccFlags, build.gpus,
                    build.warningFlags, build.hasFatalWarnings);
  };
  return first && second && shapeOf(a, *first) == shapeOf(b, *second);
}

} // namespace

std::vector<std::string> unityMembers(StringRef file) {
  const std::string contents = contentsOf(file, {});
  std::vector<std::string> members;
  for (StringRef line : llvm::split(contents, '\n')) {
    line = line.trim();
    if (line.consume_front("#include") && sourceLanguage(line.trim(" \"<>")))
      members.push_back(canonicalPath(line.trim(" \"<>"), llvm::sys::path::parent_path(file)));
    else if (!line.empty() && !StringRef("#/").contains(line.front()))
      return {};
  }
  return members;
}

llvm::Expected<Database> Database::load(StringRef path) {
  Database database{fs::is_directory(path) ? canonicalPath(kFileName, canonicalPath(path))
                                           : canonicalPath(path)};
  const auto buffer = llvm::MemoryBuffer::getFile(database.path);
  if (!buffer)
    return failure("cannot read {0}: {1}; CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                   database.path, buffer.getError().message());
  auto parsed = parseJson((*buffer)->getBuffer());
  if (!parsed)
    return failure("{0} is not valid JSON: {1}", database.path, toString(parsed.takeError()));
  const json::Array *entries = parsed->getAsArray();
  if (!entries)
    return failure("{0} is not a list of compile commands", database.path);
  for (const auto [index, entry] : llvm::enumerate(*entries)) {
    auto command = readEntry(entry, llvm::sys::path::parent_path(database.path));
    if (!command)
      return failure("{0}: entry {1} {2}", database.path, index + 1, toString(command.takeError()));
    if (!compilesSource(*command) || database.commands.try_emplace(command->file, *command).second)
      continue;
    const auto repeats = [&](const CompileCommand &other) { return compileAlike(*command, other); };
    if (!repeats(database.commands.at(command->file)) &&
        llvm::none_of(llvm::make_second_range(
                          llvm::make_range(database.otherCommands.equal_range(command->file))),
                      repeats))
      database.otherCommands.emplace(command->file, *command);
  }
  for (const std::string &file : llvm::make_first_range(database.commands))
    if (llvm::sys::path::filename(file).contains("unity"))
      for (const std::string &member : unityMembers(file))
        database.unityFiles.emplace(member, file);
  return database;
}

std::string Database::findAbove(StringRef folder) {
  for (; !folder.empty(); folder = llvm::sys::path::parent_path(folder))
    for (const StringRef inner : {"", "/build"})
      if (std::string path = text("{0}{1}/{2}", folder.rtrim('/'), inner, kFileName);
          fs::exists(path))
        return path;
  return "";
}

std::string Database::cmakeHome() const {
  const auto cache =
      llvm::MemoryBuffer::getFile(llvm::sys::path::parent_path(path) + "/CMakeCache.txt");
  const StringRef given = cache ? (*cache)
                                      ->getBuffer()
                                      .split("CMAKE_HOME_DIRECTORY:INTERNAL=")
                                      .second.split('\n')
                                      .first.trim()
                                : "";
  return given.empty() ? "" : canonicalPath(given);
}

bool Database::compilesOnlyGenerated() const {
  return llvm::all_of(llvm::make_first_range(commands),
                      [](StringRef file) { return file.contains("/CMakeFiles/"); });
}

const CompileCommand *Database::nearest(StringRef file) const {
  if (const auto own = commands.find(file.str()); own != commands.end())
    return &own->second;
  const bool cuda =
      dialectOf(sourceLanguage(file).value_or(Language::C)) || file.ends_with_insensitive(".cuh");
  const auto shared = [&](StringRef source) {
    return static_cast<size_t>(std::ranges::mismatch(source, file).in1 - source.begin());
  };
  const auto suits = [&](const auto &entry, bool sameKind) {
    const auto language = sourceLanguage(entry.first);
    return (isHeader(file) || language == sourceLanguage(file)) &&
           (!sameKind || cuda == dialectOf(language.value_or(Language::C)).has_value());
  };
  // In the order of paths, the longest shared start is that of a neighbour.
  const auto place = commands.lower_bound(file.str());
  for (const bool sameKind : {true, false}) {
    const auto fits = [&](const auto &entry) { return suits(entry, sameKind); };
    const auto after = std::find_if(place, commands.end(), fits);
    const auto before = std::find_if(std::make_reverse_iterator(place), commands.rend(), fits);
    if (after == commands.end() && before == commands.rend())
      continue;
    const size_t length = std::max(after != commands.end() ? shared(after->first) : 0,
                                   before != commands.rend() ? shared(before->first) : 0);
    return &std::find_if(commands.lower_bound(file.take_front(length).str()), commands.end(), fits)
                ->second;
  }
  return nullptr;
}

} // namespace lanelint
