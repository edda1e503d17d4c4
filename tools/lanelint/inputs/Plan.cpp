#include "tools/lanelint/inputs/Plan.h"

#include "clang-plugin/compile/Frontend.h"
#include "clang-plugin/compile/KernelStrings.h"
#include "core/Paths.h"
#include "core/Text.h"
#include "tools/lanelint/inputs/Imports.h"
#include "tools/lanelint/inputs/SourceSettings.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/Path.h>

#include <llvm/Support/MemoryBuffer.h>

namespace lanelint {

using llvm::Error;
using llvm::StringRef;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

namespace {

/// Keys and documents end in ".asc" too, and Lisp in ".cl". Such a file names no kernel.
bool isNamesake(const std::string &file) {
  const auto language = sourceLanguage(file);
  if (language != Language::Ascend && language != Language::OpenCl)
    return false;
  const std::string contents = contentsOf(file, {});
  const auto has = [&](StringRef word) { return StringRef(contents).contains(word); };
  return !contents.empty() &&
         (language == Language::Ascend ? !has("__global__") && !has("__simt_") && !has("__aicore__")
                                       : !has("kernel") || !has("void"));
}

/// The sources and headers below a folder, outside hidden folders and build trees. Each canonical
/// path has the one by which it was found, which is a link only if there is no other.
llvm::Expected<std::map<std::string, std::string>> filesBelow(const std::string &folder) {
  std::map<std::string, std::string> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error, /*follow_symlinks=*/false), end;
       entry != end;) {
    const std::string found = entry->path();
    const StringRef name = path::filename(found);
    if (name.starts_with('.') || name == "CMakeFiles" || fs::exists(found + "/CMakeCache.txt"))
      entry.no_push();
    else if (fs::is_regular_file(found) &&
             (sourceLanguage(found) || isHeader(found) ||
              (isPython(found) && isPythonWithKernels(contentsOf(found, {})))) &&
             !isNamesake(found) &&
             (!files.contains(canonicalPath(found)) || !fs::is_symlink_file(found)))
      files[canonicalPath(found)] = found;
    if (entry.increment(error); error)
      return failure("cannot read the folder '{0}': {1}", found, error.message());
  }
  if (error)
    return failure("cannot read the folder '{0}': {1}", folder, error.message());
  return files;
}

class Planner {
public:
  explicit Planner(const Options &options)
      : options_(options), here_(canonicalPath(".")), settings_(options) {}

  llvm::Expected<Plan> plan() {
    Error error = options_.paths.empty() && !options_.database.empty() ? addDatabase() : addPaths();
    if (error)
      return error;
    if (Error wrong = options_.fix || options_.diff ? addOtherBuilds() : Error::success())
      return wrong;

    addImports(plan_);
    if (!plan_.excluded.empty())
      plan_.notices.push_back(text("not analyzed, because the settings exclude {0}: {1}",
                                   plan_.excluded.size() == 1 ? "it" : "them",
                                   nameSome(plan_.excluded)));
    if (plan_.sources.empty() && plan_.headers.empty() && plan_.excluded.empty())
      return failure("there are no C, C++ or GPU files in {0}",
                     options_.paths.empty()
                         ? quote(options_.database.empty() ? "." : options_.database)
                         : listed(llvm::map_to_vector(options_.paths, quote)));
    Settings chosen;
    if (Error wrong = options_.applyTo(chosen))
      return wrong;
    llvm::append_range(plan_.rulesLeftOut, chosen.disabled);
    return std::move(plan_);
  }

private:
  /// Flags after `--` stand in for a database, unless one is named too.
  llvm::Expected<const Database *> databaseFor(StringRef folder) {
    const std::string file = options_.database.empty() && !options_.flags
                                 ? Database::findAbove(folder)
                                 : options_.database;
    if (file.empty())
      return nullptr;
    if (!plan_.databases.contains(file)) {
      auto loaded = Database::load(file);
      if (!loaded)
        return loaded.takeError();
      for (auto &entry : llvm::concat<std::pair<const std::string, CompileCommand>>(
               loaded->commands, loaded->otherCommands))
        llvm::append_range(entry.second.arguments, options_.flags.value_or(Arguments()));
      const StringRef project = path::parent_path(path::parent_path(loaded->path));
      if (options_.database.empty() && !loaded->commands.empty() &&
          llvm::none_of(llvm::make_first_range(loaded->commands),
                        [&](StringRef f) { return isWithin(f, project); }))
        plan_.notices.push_back(text("{0} describes another folder, with {1}; generate it again",
                                     nameSome(loaded->path), loaded->commands.begin()->first));
      plan_.databases.emplace(file, std::move(*loaded));
    }
    return &plan_.databases.at(file);
  }

  /// Whether a database is for these files even if it does not list them.
  [[nodiscard]] bool isMeant(const Database &database) const {
    return !options_.database.empty() || database.compilesOnlyGenerated();
  }

  Error addDatabase() {
    auto database = databaseFor("");
    if (!database)
      return database.takeError();
    if ((*database)->commands.empty())
      return failure("{0} lists no C, C++ or GPU file", (*database)->path);
    std::vector<std::string> stale;
    for (const auto &[file, command] : (*database)->commands) {
      if (!fs::exists(file))
        stale.push_back(file);
      else if (Error error = add(command, *database, /*incidental=*/true))
        return error;
    }
    if (stale.size() == (*database)->commands.size() && !stale.empty())
      return failure("none of the files in {0} exists, such as {1}; generate it again",
                     (*database)->path, stale.front());
    if (!stale.empty())
      plan_.notices.push_back(
          text("the compile database names files that no longer exist: {0}", nameSome(stale)));
    return Error::success();
  }

  Error addPaths() {
    for (const std::string &given :
         options_.paths.empty() ? std::vector<std::string>{"."} : options_.paths) {
      if (given == "-") {
        if (Error error = addStandardInput())
          return error;
        continue;
      }
      fs::file_status status;
      if (const std::error_code error = fs::status(given, status))
        return failure("cannot read '{0}': {1}", given, error.message());
      if (Error error = fs::is_directory(status) ? addFolder(canonicalPath(given)) : addFile(given))
        return error;
    }
    return Error::success();
  }

  Error addStandardInput() {
    const auto input = llvm::MemoryBuffer::getSTDIN();
    if (!input)
      return failure("cannot read standard input: {0}", input.getError().message());
    const StringRef contents = (*input)->getBuffer();
    const std::string file = here_ + (isPythonWithKernels(contents) ? "/stdin.py" : "/stdin");
    const size_t before = plan_.sources.size();
    plan_.isWhole = false;
    Error error = add(loneCommand(file, ""), nullptr, /*incidental=*/false);
    for (Request &request : llvm::drop_begin(plan_.sources, before))
      request.buffers[request.command.file] = contents;
    return error;
  }

  Error addFile(const std::string &given) {
    const std::string file = canonicalPath(given);
    plan_.isWhole = false;
    if (isPython(file) && !isPythonWithKernels(contentsOf(file, {})))
      return failure("'{0}' has no kernel for load_inline, RawKernel, RawModule or SourceModule",
                     given);
    if (isPython(file))
      return add(loneCommand(given, ""), nullptr, /*incidental=*/false);
    auto database = databaseFor(path::parent_path(file));
    if (!database)
      return database.takeError();
    if (!sourceLanguage(given) && !sourceLanguage(file) && !isHeader(file) &&
        !(*database && (*database)->commands.contains(file)) &&
        !(options_.flags &&
          llvm::any_of(*options_.flags, [](StringRef flag) { return flag.starts_with("-x"); })))
      return failure("'{0}' is not a C, C++ or GPU file by its name; {1}", given,
                     file.ends_with(".json") ? "name a compile database with -p"
                                             : "add '-- -x c++' if it is one");
    const CompileCommand *model = *database ? (*database)->nearest(file) : nullptr;
    // A database that was merely found above the file may be another project's.
    const bool related =
        model && (isMeant(**database) || isWithin(model->file, path::parent_path(file)) ||
                  isWithin(file, path::parent_path(model->file)));
    if (related && model->file != file && !isHeader(file) &&
        !(*database)->unityFiles.contains(file))
      plan_.notices.push_back(text("{0} is not in the compile database, and takes the flags of {1}",
                                   relativeTo(file, here_), relativeTo(model->file, here_)));
    return add(related ? borrow(*model, file) : loneCommand(given, ""), *database,
               /*incidental=*/false);
  }

  Error addFolder(const std::string &folder) {
    auto files = filesBelow(folder);
    auto database = databaseFor(folder);
    if (!files || !database)
      return joinErrors(files.takeError(), database.takeError());
    const auto isBuilt = [&](const std::string &file) {
      return *database &&
             ((*database)->commands.contains(file) || (*database)->unityFiles.contains(file));
    };
    // A source may have any name, if its command tells the language.
    if (*database)
      for (const std::string &file : llvm::make_first_range((*database)->commands))
        if (isWithin(file, folder) && !sourceLanguage(file) && fs::exists(file))
          files->try_emplace(file, file);
    const bool built = llvm::any_of(llvm::make_first_range(*files), isBuilt);
    for (const auto &[file, found] : *files) {
      const CompileCommand *model = !isPython(file) && (built || (*database && isMeant(**database)))
                                        ? (*database)->nearest(file)
                                        : nullptr;
      // What the build leaves out is mostly for other systems, and would only fail.
      if (built && !isBuilt(file) && !isHeader(file) && !isPython(file)) {
        auto settings = settings_.of(file);
        if (!settings)
          return settings.takeError();
        if (!settings->excludes(file))
          plan_.unbuilt.push_back(file);
      } else if (Error error = add(model ? borrow(*model, file) : loneCommand(found, folder),
                                   *database, /*incidental=*/true)) {
        return error;
      }
    }
    return Error::success();
  }

  static CompileCommand borrow(const CompileCommand &model, const std::string &file) {
    return model.file == file ? model
                              : CompileCommand{model.directory, file, model.arguments, model.file};
  }

  [[nodiscard]] CompileCommand loneCommand(const std::string &file,
                                           const std::string &folder) const {
    CompileCommand command{.directory = here_, .arguments = options_.flags.value_or(Arguments())};
    command.nameFile(file);
    // As with clang-tidy, the words after `--` may start with a compiler.
    if (command.arguments.empty() || command.arguments.front().starts_with('-') ||
        command.arguments.front().starts_with('@'))
      command.arguments.insert(command.arguments.begin(), "");
    if (!folder.empty())
      command.arguments.insert(command.arguments.end(),
                               {"-iquote", folder, "-I", folder + "/include"});
    return command;
  }

  llvm::Expected<Request> requestFor(const CompileCommand &command, const Database *database) {
    auto settings = settings_.of(command.file, database);
    if (!settings)
      return settings.takeError();
    Request request{command, *settings, {}, options_.cudaPath, options_.allowedCompilers};
    request.profile = options_.hasCounts() ? options_.profile : "";
    options_.applyTo(request.command);
    return request;
  }

  /// A file that is built in several ways, by itself or in unity files, is analyzed in each.
  static std::vector<CompileCommand> commandsFor(const CompileCommand &first,
                                                 const Database *database) {
    std::vector<CompileCommand> commands;
    if (database && database->commands.contains(first.file)) {
      commands.push_back(first);
      llvm::append_range(commands, llvm::make_second_range(llvm::make_range(
                                       database->otherCommands.equal_range(first.file))));
    } else if (database) {
      for (const auto &[member, unity] :
           llvm::make_range(database->unityFiles.equal_range(first.file)))
        commands.push_back(borrow(database->commands.at(unity), member));
    }
    return commands.empty() ? std::vector{first} : commands;
  }

  Error add(const CompileCommand &command, const Database *database, bool incidental) {
    if (!seen_.insert(command.file).second)
      return Error::success();
    auto request = requestFor(command, database);
    if (!request)
      return request.takeError();
    if (request->settings.excludes(command.file)) {
      plan_.excluded.push_back(command.file);
    } else if (isHeader(command.file)) {
      plan_.headers.push_back({std::move(*request), database, incidental});
    } else {
      for (CompileCommand &each : commandsFor(command, database)) {
        options_.applyTo(each);
        request->command = std::move(each);
        plan_.sources.push_back(*request);
      }
    }
    return Error::success();
  }

  Error addOtherBuilds() {
    for (const Database &database : llvm::make_second_range(plan_.databases)) {
      std::vector<CompileCommand> commands;
      for (const auto &[file, command] : database.commands)
        if (!seen_.contains(file) || database.otherCommands.contains(file))
          commands.push_back(command);
      llvm::append_range(commands, llvm::make_second_range(database.otherCommands));
      for (const CompileCommand &command : commands)
        if (Error error = requestFor(command, &database).moveInto(plan_.otherBuilds.emplace_back()))
          return error;
    }
    return Error::success();
  }

  const Options &options_;
  std::string here_;
  Plan plan_;
  SourceSettings settings_;
  std::set<std::string> seen_;
};

} // namespace

std::string nameSome(llvm::ArrayRef<std::string> files) {
  constexpr size_t kNamed = 3;
  std::vector<std::string> names;
  for (const std::string &file : files.take_front(kNamed))
    names.push_back(relativeTo(file, canonicalPath(".")));
  if (files.size() > kNamed)
    names.push_back(text("{0} more", files.size() - kNamed));
  return listed(names);
}

llvm::Expected<Plan> makePlan(const Options &options) { return Planner(options).plan(); }

} // namespace lanelint
