#include "clang-plugin/engine/ParseModes.h"

#include "clang-plugin/compile/flags/GpuFlags.h"
#include "core/Text.h"

namespace lanelint {

using llvm::StringRef;

ParseModes::ParseModes(const Request &request, const Build &build)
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

void ParseModes::add(Language language, Arguments flags) {
  waiting_.push_back({language, headersFor(language, build_, request_.cudaPath), std::move(flags)});
}

std::optional<ParseMode> ParseModes::next() {
  if (waiting_.empty())
    return std::nullopt;
  last_ = std::move(waiting_.front());
  waiting_.pop_front();
  return last_;
}

void ParseModes::fail(const CompileFailure &failure, bool hadOwnMacros) {
  if (ParseMode mended = last_; remedyHeader(failure.missingHeader, last_.language,
                                             request_.command, build_, mended.headers)) {
    waiting_.push_front(std::move(mended));
    return;
  }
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
  failure_ = failure;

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
    if (failure.symptoms.contains(Symptom::UndeclaredName))
      add(language, {"-include", "hip/hip_runtime.h"});
  }
  if (failure.symptoms.contains(Symptom::MissingHeader))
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

std::string ParseModes::reason() const {
  const ParseMode mode = likeliest_.value_or(last_);
  const std::set<Symptom> &symptoms = failure_.symptoms;
  std::string words = failure_.describe();
  if (build_.compiler == Compiler::Unnamed && symptoms.contains(Symptom::MissingHeader))
    words += "\nto give it include paths, name the build with -p, or add '-- -I FOLDER'";
  if (symptoms.contains(Symptom::MissingModule))
    words += "\nto give it the module's source, name the build with -p";
  if (!dialectOf(mode.language) && symptoms.contains(Symptom::CudaKeyword))
    words += "\nif it is CUDA, add '-- -x cuda'";
  if (mode.language == Language::OpenCl && symptoms.contains(Symptom::UndeclaredName))
    words +=
        "\nif the program defines names when it builds the kernels, add them as '-- -D NAME=VALUE'";
  if (mode.toolkit.empty() && symptoms.contains(Symptom::InCode) && dialectOf(mode.language) &&
      mode.language != Language::OpenCl) {
    const char *lacking = mode.language == Language::Hip ? "ROCm" : "CANN";
    words += text("\nit was compiled without {0}, against headers that cover only ordinary kernels",
                  mode.language == Language::Cuda ? "a CUDA toolkit" : lacking);
  }
  return words;
}

} // namespace lanelint
