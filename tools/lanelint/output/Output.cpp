#include "tools/lanelint/output/Output.h"

#include "core/Paths.h"
#include "core/ReportJson.h"
#include "core/Text.h"
#include "tools/lanelint/output/Annotations.h"
#include "tools/lanelint/output/Sarif.h"
#include "tools/lanelint/output/TextOutput.h"
#include "tools/lanelint/output/html/Page.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

namespace lanelint {

namespace {

/// `##` can only stand in a string, where an escape keeps a CI runner from taking it for a command.
void printJson(llvm::raw_ostream &out, const llvm::json::Value &value) {
  const std::string printed = text("{0:2}\n", value);
  for (const auto [index, c] : llvm::enumerate(printed))
    if (c == '#' && printed[index - 1] == '#')
      out << R"(\u0023)";
    else
      out << c;
}

} // namespace

void printWithoutCommands(llvm::raw_ostream &out,
                          llvm::function_ref<void(llvm::raw_ostream &)> print) {
  std::string words;
  llvm::raw_string_ostream stream(words);
  stream.enable_colors(out.colors_enabled());
  print(stream);
  out << withoutCommands(words);
}

void chooseColor(llvm::raw_ostream &stream, const Options &options, bool isTerminal) {
  const bool refused = !llvm::sys::Process::GetEnv("NO_COLOR").value_or("").empty();
  stream.enable_colors(options.color.value_or(isTerminal && !refused));
}

llvm::Error writeOutput(const Options &options,
                        llvm::function_ref<void(llvm::raw_ostream &)> print) {
  std::string contents;
  llvm::raw_string_ostream stream(contents);
  const bool toStandardOutput = options.output.empty() || options.output == "-";
  chooseColor(stream, options, toStandardOutput && llvm::outs().has_colors());
  print(stream);
  if (toStandardOutput ||
      (llvm::sys::fs::exists(options.output) && !llvm::sys::fs::is_regular_file(options.output))) {
    std::error_code problem;
    llvm::raw_fd_ostream out(toStandardOutput ? "-" : options.output, problem);
    if (!problem) {
      (out << contents).flush();
      problem = out.error();
      out.clear_error();
    }
    return problem ? failure("cannot write the output: {0}", problem.message())
                   : llvm::Error::success();
  }
  if (llvm::Error error = writeFile(canonicalPath(options.output), contents))
    return failure("cannot write '{0}': {1}", options.output, toString(std::move(error)));
  return llvm::Error::success();
}

llvm::Error outputIsInput(const Options &options) {
  return failure("-o would write over '{0}', which the run reads", options.output);
}

llvm::Error checkOutput(const Options &options) {
  const std::string file = canonicalPath(options.output);
  if (options.output.empty() || options.output == "-")
    return llvm::Error::success();
  if (sourceLanguage(file) || isHeader(file))
    return failure("-o would write over the source file '{0}'", options.output);
  for (const std::string &input :
       {options.baseline, options.baselineToWrite, options.profile, options.database})
    if (!input.empty() && canonicalPath(input) == file)
      return failure("-o would write over '{0}', which another option names", options.output);
  if (llvm::is_contained({".lanelint.yaml", "CMakeCache.txt"}, llvm::sys::path::filename(file)) ||
      llvm::any_of(options.paths,
                   [&](const std::string &input) { return canonicalPath(input) == file; }))
    return outputIsInput(options);
  if (llvm::sys::fs::is_directory(file) ||
      !llvm::sys::fs::is_directory(llvm::sys::path::parent_path(file)))
    return failure("cannot write '{0}': it is a folder, or its folder does not exist",
                   options.output);
  return llvm::Error::success();
}

void rank(Report &report, const Options &options) {
  // The page offers every order, so it always needs the ranks.
  if (options.format != Options::Format::Html && !options.ranked.value_or(!options.profile.empty()))
    return;
  // Code that the profile does not know comes before code that never ran.
  const auto weight = [](const Finding &f) {
    return std::tuple(f.level == Level::Error, f.level != Level::Note, f.runShare.value_or(-1),
                      f.heat.value_or(0), !f.heat.has_value(), f.waste);
  };
  llvm::stable_sort(report.findings,
                    [&](const Finding &a, const Finding &b) { return weight(a) > weight(b); });
}

std::string rootOfPaths(const Options &options) {
  std::string here = canonicalPath(".");
  if (options.format == Options::Format::Sarif || options.format == Options::Format::Github)
    for (llvm::StringRef folder = here; !folder.empty();
         folder = llvm::sys::path::parent_path(folder))
      if (llvm::sys::fs::exists(folder + "/.git"))
        return folder.str();
  return here;
}

void printReport(llvm::raw_ostream &out, const Report &report, const Options &options,
                 bool tables) {
  using enum Options::Format;
  if (options.format == Json) {
    llvm::json::Object object = reportToJson(report, tables);
    if (options.shard)
      object["shard"] = llvm::json::Object{{"index", options.shard->index},
                                           {"count", options.shard->count},
                                           {"files", options.shard->files}};
    printJson(out, std::move(object));
  } else if (options.format == Sarif) {
    printJson(out, toSarif(report, rootOfPaths(options)));
  } else if (options.format == Github) {
    printAnnotations(out, report);
  } else if (options.format == Html) {
    html::printPage(out, report, {.tables = tables, .byPlace = !options.ranked.value_or(true)});
  } else {
    printWithoutCommands(out, [&](llvm::raw_ostream &words) {
      printFindings(words, report);
      if (tables)
        printTables(words, report);
    });
  }
}

} // namespace lanelint
