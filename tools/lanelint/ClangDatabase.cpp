#include "tools/lanelint/ClangDatabase.h"

#include "clang-plugin/client/Installation.h"
#include "clang-plugin/compile/flags/ClangCommand.h"
#include "core/Paths.h"
#include "core/ReportJson.h"
#include "core/SettingsFile.h"
#include "core/Text.h"
#include "tools/lanelint/inputs/Database.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace lanelint {

namespace fs = llvm::sys::fs;
namespace json = llvm::json;

namespace {

llvm::Expected<json::Value> translate(CompileCommand command, const Options &options) {
  auto settings = loadNearestSettings(llvm::sys::path::parent_path(command.file));
  if (!settings)
    return settings.takeError();
  llvm::append_range(command.arguments, options.flags.value_or(Arguments()));
  options.applyTo(command);
  auto words = clangCommand(command, {installedHeaders(), options.cudaPath,
                                      options.gpu.empty() ? settings->gpu : options.gpu,
                                      options.allowedCompilers});
  if (!words)
    return words.takeError();
  return json::Object{{"directory", jsonText(command.directory)},
                      {"file", jsonText(command.namedFile())},
                      {"arguments", json::Array(llvm::map_range(*words, jsonText))}};
}

} // namespace

llvm::Error writeClangDatabase(const Options &options) {
  auto database = Database::load(options.database);
  if (!database)
    return database.takeError();
  if (database->commands.empty())
    return failure("{0} lists no C, C++ or GPU file", database->path);
  const std::string folder = canonicalPath(options.output);
  const std::string copy = folder + "/compile_commands.json";
  if (fs::equivalent(copy, database->path) || fs::equivalent(folder, database->path))
    return failure("-o would write over {0}; name another folder", database->path);
  if (folder.ends_with(".json") || (fs::exists(folder) && !fs::is_directory(folder)))
    return failure("-o takes a folder, and '{0}' is a file", options.output);
  if (fs::exists(folder + "/CMakeCache.txt"))
    return failure("'{0}' is a build tree, which has a database of its own; name another folder",
                   options.output);

  json::Array entries;
  std::vector<std::string> leftOut;
  for (const auto &[file, command] :
       llvm::concat<const std::pair<const std::string, CompileCommand>>(database->commands,
                                                                        database->otherCommands)) {
    if (auto entry = translate(command, options))
      entries.push_back(std::move(*entry));
    else
      leftOut.push_back(text("{0} is left out: {1}", file, toString(entry.takeError())));
  }
  if (const size_t count = entries.size(); count > 0) {
    if (const std::error_code error = fs::create_directories(folder))
      return failure("cannot make the folder '{0}': {1}", options.output, error.message());
    if (llvm::Error error = writeFile(copy, text("{0:2}\n", json::Value(std::move(entries)))))
      return failure("cannot write '{0}': {1}", copy, toString(std::move(error)));
    llvm::errs() << text("lanelint: wrote {0} to {1}\n",
                         counted(static_cast<double>(count), "command"),
                         relativeTo(copy, canonicalPath(".")));
  }
  return leftOut.empty() ? llvm::Error::success()
                         : llvm::createStringError(llvm::join(leftOut, "\n  "));
}

} // namespace lanelint
