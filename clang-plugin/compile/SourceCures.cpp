#include "clang-plugin/compile/SourceCures.h"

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

void cureLaunches(std::string &source) {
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

void cureAutoIndices(std::string &source) {
  const llvm::Regex declaration(
      "^auto *&? +[A-Za-z_0-9]+ *= *(threadIdx|blockIdx|blockDim|gridDim) *;");
  for (size_t at = source.find("auto"); at != kNowhere; at = source.find("auto", at + 1)) {
    const StringRef line = StringRef(source).substr(at).split('\n').first;
    if ((line.contains("Idx") || line.contains("Dim")) && declaration.match(line))
      source.replace(at, 4, "dim3");
  }
}

void cureRegisters(std::string &source) {
  for (size_t at = source.find('%'); at != kNowhere; at = source.find('%', at + 1)) {
    const StringRef rest = StringRef(source).substr(at + 1);
    const bool isRegister = llvm::any_of(
        llvm::ArrayRef<StringRef>{"laneid", "warpid", "nwarpid", "smid", "nsmid", "lanemask_",
                                  "clock", "globaltimer", "tid.", "ntid.", "ctaid.", "nctaid.",
                                  "dynamic_smem_size", "total_smem_size"},
        [&](StringRef name) { return rest.starts_with(name); });
    if (!isRegister || at == 0 || source[at - 1] == '%')
      continue;
    // Only inside a string: elsewhere it is a remainder.
    const StringRef line = StringRef(source).slice(source.rfind('\n', at) + 1, at);
    if (line.count('"') % 2 == 1 && line.contains("mov."))
      source[at] = '_';
  }
}

/// `__ubuf__` marks pointers into the unified buffer, and arrays in it. An array's becomes a macro
/// of the same length, which is defined as `__shared__`.
void cureBuffers(std::string &source) {
  const StringRef keyword = "__ubuf__";
  const llvm::Regex declaresObject(
      R"(^((__attribute__ *\(\([^;]*\)\)|alignas *\([^;()]*\)|<[^;<>]*>|[[:alnum:]_:[:space:]])+)[[;])");
  constexpr size_t kLongestHead = 200;
  for (size_t at = source.find(keyword); at != kNowhere; at = source.find(keyword, at + 1)) {
    const StringRef before = StringRef(source).take_front(at);
    const size_t opener = before.find_last_of("(,;{}<\n");
    const StringRef lineEnd = before.take_front(opener == kNowhere ? 0 : opener + 1).rtrim();
    const bool isParameter =
        lineEnd.ends_with("(") || lineEnd.ends_with("<") ||
        (lineEnd.ends_with(",") && !lineEnd.rsplit('\n').second.contains("//"));
    if (!isParameter && !before.substr(opener + 1).contains("typedef") &&
        !before.substr(opener + 1).contains('=') &&
        declaresObject.match(StringRef(source).substr(at + keyword.size(), kLongestHead)))
      source.replace(at, keyword.size(), "__ubsh__");
  }
}

/// `__aicore__` stands for `__device__`, which Clang refuses beside `__global__`.
void cureEntries(std::string &source) {
  const StringRef keyword = "__aicore__";
  for (size_t at = source.find(keyword); at != kNowhere; at = source.find(keyword, at + 1))
    if (StringRef(source).take_front(at).rtrim().ends_with("__global__") ||
        StringRef(source).substr(at + keyword.size()).ltrim().starts_with("__global__"))
      source.replace(at, keyword.size(), "__vector__");
}

bool declaresWarpSize(StringRef file) { return file.ends_with("/__clang_cuda_builtin_vars.h"); }

void widenWarps(std::string &source) {
  const StringRef narrow = "warpSize = 32";
  if (const size_t at = source.find(narrow); at != kNowhere)
    source.replace(at, narrow.size(), "warpSize = 64");
}

class CuredFile : public vfs::File {
public:
  CuredFile(std::unique_ptr<vfs::File> file, const Cures &cures)
      : file_(std::move(file)), cures_(cures) {}

  llvm::ErrorOr<vfs::Status> status() override { return file_->status(); }
  std::error_code close() override { return file_->close(); }

  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>>
  getBuffer(const llvm::Twine &name, int64_t size, bool terminated, bool isVolatile) override {
    auto buffer = file_->getBuffer(name, size, terminated, isVolatile);
    if (!buffer)
      return buffer;
    std::string source = (*buffer)->getBuffer().str();
    const auto objects = cures_.sharedObjects.find(canonicalPath(name.str()));
    cureCudaSource(source,
                   objects != cures_.sharedObjects.end() ? objects->second : std::set<unsigned>());
    if (cures_.ascend) {
      cureBuffers(source);
      cureEntries(source);
    }
    if (cures_.wideWarps && declaresWarpSize(name.str()))
      widenWarps(source);
    return llvm::MemoryBuffer::getMemBufferCopy(source, name);
  }

private:
  std::unique_ptr<vfs::File> file_;
  const Cures &cures_;
};

class CuringFileSystem : public vfs::ProxyFileSystem {
public:
  CuringFileSystem(llvm::IntrusiveRefCntPtr<vfs::FileSystem> base,
                   std::vector<std::string> untouched, Cures cures)
      : ProxyFileSystem(std::move(base)), untouched_(std::move(untouched)),
        cures_(std::move(cures)) {}

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine &path) override {
    auto file = ProxyFileSystem::openFileForRead(path);
    if (!file || (!declaresWarpSize(path.str()) && llvm::any_of(untouched_, [&](StringRef folder) {
          return isWithin(path.str(), folder);
        })))
      return file;
    return std::make_unique<CuredFile>(std::move(*file), cures_);
  }

private:
  std::vector<std::string> untouched_;
  Cures cures_;
};

} // namespace

void cureCudaSource(std::string &source, const std::set<unsigned> &sharedObjects) {
  cureLaunches(source);
  cureAutoIndices(source);
  cureRegisters(source);
  // A macro of the same length, defined as `extern __shared__`.
  const StringRef keyword = "__shared__";
  for (const unsigned offset : sharedObjects)
    if (const size_t at = source.rfind(keyword, offset);
        at != kNowhere && source.find(';', at) >= offset)
      source.replace(at, keyword.size(), "__xshared_");
}

llvm::IntrusiveRefCntPtr<vfs::FileSystem>
curingFileSystem(llvm::IntrusiveRefCntPtr<vfs::FileSystem> base, std::vector<std::string> untouched,
                 Cures cures) {
  return llvm::makeIntrusiveRefCnt<CuringFileSystem>(std::move(base), std::move(untouched),
                                                     std::move(cures));
}

} // namespace lanelint
