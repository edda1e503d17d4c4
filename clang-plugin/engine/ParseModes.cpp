#include "clang-plugin/engine/ParseModes.h"

#include "clang-plugin/compile/flags/GpuFlags.h"
#include "core/Text.h"

namespace lanelint {

using llvm::StringRef;

Readings::Readings(const Request &request, const Build &build)
    : request_(request), build_(build), source_(contentsOf(request.command.file, request.buffers)) {
  if (build.language)
    add(*build.language);
  else if (StringRef(source_).contains("__global__"))
    add(Language::Cuda);
  else if (llvm::any_of(build.clangFlags,
                        [](StringRef f) { return f.starts_with("-std=") && !f.contains("++"); }))
    add(Language::C);
  else
    add(Language::Cxx);
}

void Readings::add(Language language, Arguments flags) {
  waiting_.push_back({language, headersFor(language, build_, request_.cudaPath), std::move(flags)});
}

std::optional<Reading> Readings::next() {
  if (waiting_.empty())
    return std::nullopt;
  last_ = std::move(waiting_.front());
  waiting_.pop_front();
  return last_;
}

void Readings::fail(const std::string &errors, bool hadOwnMacros) {
  // Those macros may have picked code that Clang cannot compile.
  if (hadOwnMacros && !last_.asClang) {
    waiting_.push_front(last_);
    waiting_.front().asClang = true;
    return;
  }
  const Language language = last_.language;
  const bool isUnnamed = build_.compiler == Compiler::Unnamed;
  if (!last_.flags.empty() || (likeliest_ && likeliest_->language == language))
    return;
  if (likeliest_ && language != Language::Hip)
    return;
  likeliest_ = last_;
  errors_ = errors;

  if (isUnnamed && language != Language::Hip && StringRef(source_).contains("hip/hip_") &&
      StringRef(source_).contains("__global__")) {
    add(Language::Hip);
    return;
  }
  if (language == Language::Hip) {
    // An old ROCm lacks much that the stand-in has.
    if (!last_.toolkit.empty())
      waiting_.push_back({language});
    // A file of kernels may leave the runtime's header to whatever includes or builds it.
    if (StringRef(errors).contains("undeclared") || StringRef(errors).contains("unknown type"))
      add(language, {"-include", "hip/hip_runtime.h"});
  }
  if (StringRef(errors).contains("file not found"))
    return;
  if (language == Language::OpenCl) {
    // Each version reserves words that the one before does not.
    if (!build_.namesStandard)
      add(language, {"-cl-std=CL1.2"});
  } else if (isUnnamed && !build_.namesStandard) {
    if (language != Language::C)
      add(language, {"-std=gnu++20"});
    if (!build_.language && language == Language::Cxx)
      add(Language::C);
  }
}

std::string Readings::reason() const {
  const Reading reading = likeliest_.value_or(last_);
  const StringRef errors = errors_;
  std::string words = errors_;
  if (build_.compiler == Compiler::Unnamed && errors.contains("file not found"))
    words += "\nto give it include paths, name the build with -p, or add '-- -I FOLDER'";
  if (errors.contains("module '") && errors.contains("' not found"))
    words += "\nto give it the module's source, name the build with -p";
  if (!dialectOf(reading.language) && errors.contains("__global__"))
    words += "\nif it is CUDA, add '-- -x cuda'";
  if (reading.language == Language::OpenCl &&
      (errors.contains("undeclared") || errors.contains("unknown type")))
    words +=
        "\nif the program defines names when it builds the kernels, add them as '-- -D NAME=VALUE'";
  if (reading.toolkit.empty() && errors.starts_with("it does not compile") &&
      dialectOf(reading.language) && reading.language != Language::OpenCl) {
    const char *lacking = reading.language == Language::Hip ? "ROCm" : "CANN";
    words += text("\nit was compiled without {0}, against headers that cover only ordinary kernels",
                  reading.language == Language::Cuda ? "a CUDA toolkit" : lacking);
  }
  return words;
}

} // namespace lanelint
