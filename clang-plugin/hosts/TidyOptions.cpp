#include "clang-plugin/hosts/TidyOptions.h"

#include "clang-plugin/compile/toolchain/Cuda.h"
#include "core/Catalogue.h"
#include "core/Gpus.h"
#include "core/Paths.h"
#include "core/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/YAMLParser.h>

#include <cmath>

namespace lanelint {

using llvm::StringRef;

namespace {

llvm::Error applyGeneral(StringRef key, StringRef value, Request &request) {
  Settings &settings = request.settings;
  if (key == "gpu") {
    settings.gpu = value;
    return checkGpus(value);
  }
  if (key == "block")
    return parseBlock(value).moveInto(settings.block);
  if (key == "min-gain")
    return parseMinGain(value).moveInto(settings.minGain);
  if (key == "cuda-path") {
    if (value != kNoToolkit && !llvm::sys::fs::exists(value + "/include/cuda_runtime.h"))
      return failure("there is no CUDA toolkit in '{0}'", value);
    request.cudaPath = value == kNoToolkit ? value.str() : canonicalPath(value);
    return llvm::Error::success();
  }
  if (key == "timeout")
    return llvm::to_integer(value, settings.timeoutSeconds, 10) && settings.timeoutSeconds > 0
               ? llvm::Error::success()
               : failure("it must be a whole number of seconds, 1 or more");
  if (key != "notes" && key != "fixes")
    return unknownName("option", key,
                       {"gpu", "block", "cuda-path", "timeout", "min-gain", "notes", "fixes"});
  const std::optional<bool> on = llvm::yaml::parseBool(value);
  if (!on)
    return failure("it must be true or false");
  (key == "notes" ? settings.notes : settings.fixes) = *on;
  return llvm::Error::success();
}

llvm::Error applyToRule(StringRef check, StringRef key, StringRef value, Settings &settings) {
  auto rule = findRule(check);
  if (!rule)
    return rule.takeError();
  if (key == "level") {
    const auto level = parseLevel(value);
    if (!level)
      return unknownName("level", value, {"note", "warning", "error"});
    settings.levels[rule->name] = *level;
    return llvm::Error::success();
  }
  auto option = rule->option(key);
  if (!option)
    return option.takeError();
  double &number = settings.options[rule->name][option->name];
  if (!llvm::to_float(value, number) || !std::isfinite(number) || number < option->minimum)
    return failure("it must be a number, {0} or more", rounded(option->minimum));
  return llvm::Error::success();
}

} // namespace

llvm::Error applyTidyOptions(const clang::tidy::ClangTidyOptions::OptionMap &options,
                             Request &request) {
  for (const auto &entry : options) {
    const auto [check, key] = entry.getKey().split('.');
    if (check != "lanelint" && !check.starts_with("lanelint-"))
      continue;
    const StringRef value = entry.getValue().Value;
    if (auto error = check == "lanelint" ? applyGeneral(key, value, request)
                                         : applyToRule(check, key, value, request.settings))
      return failure("the option '{0}': {1}", entry.getKey(), toString(std::move(error)));
  }
  return llvm::Error::success();
}

} // namespace lanelint
