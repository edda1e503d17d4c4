#include "clang-plugin/compile/recovery/CudaSourceWorkarounds.h"

#include "clang-plugin/client/AscendKeywords.h"
#include "core/Paths.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace lanelint {

using llvm::StringRef;
namespace vfs = llvm::vfs;

namespace {

constexpr size_t kNowhere = std::string::npos;

/// Writes `joined` over three brackets that start at `from` and have blanks between them.
bool joinBrackets(std::string &source, size_t from, StringRef joined) {
  size_t end = from;
  for (const char bracket : joined) {
    end = source.find_first_not_of(" \t", end);
    if (end == kNowhere || source[end] != bracket)
      return false;
    ++end;
  }
  source.replace(from, end - from, joined.str() + std::string(end - from - joined.size(), ' '));
  return true;
}

void respellLaunches(std::string &source) {
  for (size_t open = source.find("<< <"); open != kNowhere; open = source.find("<< <", open + 1)) {
    // `operator<< <T>` is no launch.
    if (StringRef(source).take_front(open).rtrim().ends_with("operator"))
      continue;
    joinBrackets(source, open, "<<<");
  }
  for (size_t open = source.find("<<<"); open != kNowhere; open = source.find("<<<", open + 1)) {
    const size_t close = source.find(">> >", open);
    const StringRef after = close == kNowhere ? "" : StringRef(source).substr(close + 4).ltrim();
    if (close < source.find(';', open) && close < source.find(">>>", open) &&
        after.starts_with('('))
      joinBrackets(source, close, ">>>");
  }
}

void respellAutoIndices(std::string &source) {
  const llvm::Regex declaration(
      "^auto *&? +[A-Za-z_0-9]+ *= *(threadIdx|blockIdx|blockDim|gridDim) *;");
  for (size_t at = source.find("auto"); at != kNowhere; at = source.find("auto", at + 1)) {
    const StringRef line = StringRef(source).substr(at).split('\n').first;
    if ((line.contains("Idx") || line.contains("Dim")) && declaration.match(line))
      source.replace(at, 4, "dim3");
  }
}

/// Clang takes `%laneid` or `%p` for an operand, and wants the commas that nvcc does without.
void respellAssemblyStatement(std::string &source, size_t at) {
  static const llvm::Regex kOperand(R"re(^"[=+]?[a-z]"[[:space:]]*\()re");
  constexpr size_t kLongestStart = 16;
  for (bool inString = false; at + 1 < source.size() && (inString || source[at] != ';'); ++at) {
    const char c = source[at];
    if (inString && (c == '\\' || (c == '%' && source[at + 1] == '%')))
      ++at;
    else if (inString && c == '%' && llvm::isAlpha(source[at + 1]))
      source[at] = '_';
    else if (c == '\n' && inString)
      return;
    else if (c == '"' && !std::exchange(inString, !inString) && source[at - 1] == ' ' &&
             StringRef(source).take_front(at).rtrim().ends_with(")") &&
             kOperand.match(StringRef(source).substr(at, kLongestStart)))
      source[at - 1] = ',';
  }
}

void respellAssembly(std::string &source) {
  for (size_t at = source.find("asm"); at != kNowhere; at = source.find("asm", at + 1)) {
    const StringRef rest = StringRef(source).substr(at + 3).ltrim('_').ltrim();
    if ((at == 0 || !llvm::isAlnum(source[at - 1])) &&
        (rest.starts_with('(') || rest.ltrim('_').starts_with("volatile")))
      respellAssemblyStatement(source, at);
  }
}

/// A change to a header that comes with a tool.
struct Patch {
  /// Part of its path.
  StringRef file;
  StringRef from;
  StringRef to;
  bool onlyForWideWarps = false;
};

constexpr Patch kPatches[] = {
    {"/__clang_cuda_builtin_vars.h", "warpSize = 32", "warpSize = 64", true},
    // CMake's list of precompiled headers would make system headers of the project's own.
    {"/cmake_pch.", "#pragma clang system_header", "//"},
    {"/cmake_pch.", "#pragma GCC system_header", "//"},
    // The one plain name in Clang's headers for CUDA, which -DN=1024 would replace.
    {"/__clang_cuda_texture_intrinsics.h", "<int N>", "<int  >"},
    // The libcu++ of CUDA 11 has atomics for the device only under NVIDIA's compilers.
    {"/libcxx/include/__config",
     "defined(_LIBCUDACXX_COMPILER_NVCC) || defined(_LIBCUDACXX_COMPILER_NVRTC) || "
     "defined(_LIBCUDACXX_COMPILER_PGI)\n#  define _LIBCUDACXX_HAS_CUDA_ATOMIC",
     "defined(__CUDACC__               )"},
    // CUDA 13.1 and 13.2 have deduction guides for the host alone.
    {"/cuda/std/string_view",
     "_CCCL_HOST basic_string_view(::std::", "           basic_string_view(::std::"},
};

void applyPatches(std::string &source, StringRef file, const Workarounds &workarounds) {
  for (const Patch &patch : kPatches)
    if (file.contains(patch.file) && (workarounds.wideWarps || !patch.onlyForWideWarps))
      for (size_t at = source.find(patch.from); at != kNowhere;
           at = source.find(patch.from, at + 1))
        source.replace(at, patch.to.size(), patch.to);
}

class RespelledFile : public vfs::File {
public:
  RespelledFile(std::unique_ptr<vfs::File> file, const Workarounds &workarounds, bool isLibrary)
      : file_(std::move(file)), workarounds_(workarounds), isLibrary_(isLibrary) {}

  llvm::ErrorOr<vfs::Status> status() override { return file_->status(); }
  std::error_code close() override { return file_->close(); }

  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>>
  getBuffer(const llvm::Twine &name, int64_t size, bool terminated, bool isVolatile) override {
    auto buffer = file_->getBuffer(name, size, terminated, isVolatile);
    if (!buffer)
      return buffer;
    std::string source = (*buffer)->getBuffer().str();
    applyPatches(source, name.str(), workarounds_);
    if (isLibrary_) {
      if (workarounds_.isGpuCode)
        respellAssembly(source);
      return llvm::MemoryBuffer::getMemBufferCopy(source, name);
    }
    const auto objects = workarounds_.sharedObjects.find(canonicalPath(name.str()));
    respellCudaSource(source, objects != workarounds_.sharedObjects.end() ? objects->second
                                                                          : std::set<unsigned>());
    if (workarounds_.ascend)
      respellAscendKeywords(source);
    return llvm::MemoryBuffer::getMemBufferCopy(source, name);
  }

private:
  std::unique_ptr<vfs::File> file_;
  const Workarounds &workarounds_;
  bool isLibrary_;
};

class WorkaroundFileSystem : public vfs::ProxyFileSystem {
public:
  WorkaroundFileSystem(llvm::IntrusiveRefCntPtr<vfs::FileSystem> base,
                       std::vector<std::string> libraries, Workarounds workarounds)
      : ProxyFileSystem(std::move(base)), libraries_(std::move(libraries)),
        workarounds_(std::move(workarounds)) {}

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine &path) override {
    auto file = ProxyFileSystem::openFileForRead(path);
    const std::string name = path.str();
    const bool isLibrary =
        !workarounds_.isGpuCode ||
        llvm::any_of(libraries_, [&](StringRef folder) { return isWithin(name, folder); });
    if (!file || (!workarounds_.isGpuCode && llvm::none_of(kPatches, [&](const Patch &patch) {
          return StringRef(name).contains(patch.file);
        })))
      return file;
    return std::make_unique<RespelledFile>(std::move(*file), workarounds_, isLibrary);
  }

private:
  std::vector<std::string> libraries_;
  Workarounds workarounds_;
};

} // namespace

void respellCudaSource(std::string &source, const std::set<unsigned> &sharedObjects) {
  respellLaunches(source);
  respellAutoIndices(source);
  respellAssembly(source);
  // A macro of the same length, defined as `extern __shared__`.
  const StringRef keyword = "__shared__";
  for (const unsigned offset : sharedObjects)
    if (const size_t at = source.rfind(keyword, offset);
        at != kNowhere && source.find(';', at) >= offset)
      source.replace(at, keyword.size(), "__xshared_");
}

llvm::IntrusiveRefCntPtr<vfs::FileSystem>
fileSystemWithWorkarounds(llvm::IntrusiveRefCntPtr<vfs::FileSystem> base,
                          std::vector<std::string> libraries, Workarounds workarounds) {
  return llvm::makeIntrusiveRefCnt<WorkaroundFileSystem>(std::move(base), std::move(libraries),
                                                         std::move(workarounds));
}

} // namespace lanelint
