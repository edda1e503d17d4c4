#include "tests/core/Fuzzing.h"

#include "clang-plugin/compile/flags/Command.h"
#include "core/Baseline.h"
#include "core/RuleIds.h"
#include "core/SettingsFile.h"
#include "core/Text.h"

#include <llvm/ADT/StringExtras.h>

namespace lanelint {
namespace {

using llvm::StringRef;

std::string checkRefusal(llvm::Error error) {
  return toString(std::move(error)).empty() ? "a refusal names no cause" : "";
}

/// One argument on each line.
std::string tryNvcc(StringRef lines) {
  CompileCommand command{"/absent", "/absent/a.cu", {"nvcc"}};
  llvm::append_range(command.arguments, llvm::to_vector_of<std::string>(llvm::split(lines, '\n')));
  // A response file could be any file of this machine.
  if (lines.contains('/') || lines.contains(".."))
    return "";
  auto build = interpret(command);
  if (!build)
    return checkRefusal(build.takeError());
  for (const auto [index, flag] : llvm::enumerate(build->clangFlags))
    if ((StringRef(flag).starts_with("-fplugin") || StringRef(flag).starts_with("-fpass-plugin")) &&
        (index == 0 || !StringRef(build->clangFlags[index - 1]).starts_with('-')))
      return text("'{0}' was passed on", flag);
  return "";
}

std::string trySettings(StringRef contents) {
  auto settings = parseSettings(contents, "/absent/.lanelint.yaml");
  if (!settings)
    return checkRefusal(settings.takeError());
  Settings received;
  llvm::json::Path::Root place;
  auto sent = llvm::json::parse(text("{0}", toJSON(*settings)));
  if (!sent)
    return toString(sent.takeError());
  return fromJSON(*sent, received, place) && toJSON(received) == *sent &&
                 received.excludes("/absent/a/b.c") == settings->excludes("/absent/a/b.c")
             ? ""
             : "the worker would get other settings";
}

std::string tryBaseline(StringRef contents) {
  constexpr StringRef kPath = "/absent/known.json";
  auto baseline = Baseline::parse(contents, kPath);
  if (!baseline)
    return checkRefusal(baseline.takeError());
  std::vector<Finding> findings{{.rule = kSimdCall, .where = {"/absent/a.c", 1, 1}}};
  baseline->takeKnown(findings);
  auto again = Baseline::parse(baseline->print(kPath), kPath);
  if (!again)
    return toString(again.takeError());
  return again->size() == baseline->size() ? "" : "entries are lost in writing";
}

} // namespace

std::string tryReader(StringRef input) {
  const auto [reader, contents] = input.split('\n');
  if (reader == "nvcc")
    return tryNvcc(contents);
  return reader == "settings" ? trySettings(contents) : tryBaseline(contents);
}

} // namespace lanelint

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's entry point.
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  if (const std::string fault = lanelint::tryReader({data, size}); !fault.empty())
    llvm::report_fatal_error(llvm::Twine(fault));
  return 0;
}
