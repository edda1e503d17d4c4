#include "clang-plugin/compile/FileSystems.h"

#include "clang-plugin/compile/toolchain/Cuda.h"
#include "core/Paths.h"

namespace lanelint {

using llvm::ErrorOr;
using llvm::Twine;
namespace vfs = llvm::vfs;

namespace {

class RecordedFile : public vfs::File {
public:
  RecordedFile(std::unique_ptr<vfs::File> file, std::string path, Inputs &inputs)
      : file_(std::move(file)), path_(std::move(path)), inputs_(inputs) {}

  ErrorOr<vfs::Status> status() override { return file_->status(); }
  ErrorOr<std::string> getName() override { return file_->getName(); }
  std::error_code close() override { return file_->close(); }

  ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const Twine &name, int64_t size,
                                                         bool terminated, bool) override {
    // A copy, since a mapped file could change after its hash is taken.
    auto buffer = file_->getBuffer(name, size, terminated, /*IsVolatile=*/true);
    if (const auto realPath = file_->getName(); buffer && realPath)
      noteInput(inputs_, path_, stampOfFile(*realPath, (*buffer)->getBuffer()));
    return buffer;
  }

private:
  std::unique_ptr<vfs::File> file_;
  std::string path_;
  Inputs &inputs_;
};

class RecordingFileSystem : public vfs::ProxyFileSystem {
public:
  explicit RecordingFileSystem(Inputs &inputs)
      : ProxyFileSystem(vfs::createPhysicalFileSystem()), inputs_(inputs) {}

  ErrorOr<vfs::Status> status(const Twine &path) override {
    auto found = ProxyFileSystem::status(path);
    noteInput(inputs_, absolute(path), found ? kPresent : kAbsent);
    return found;
  }

  bool exists(const Twine &path) override { return static_cast<bool>(status(path)); }

  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override {
    auto file = ProxyFileSystem::openFileForRead(path);
    noteInput(inputs_, absolute(path), file ? kPresent : kAbsent);
    if (!file)
      return file;
    return std::make_unique<RecordedFile>(std::move(*file), absolute(path), inputs_);
  }

  vfs::directory_iterator dir_begin(const Twine &folder, std::error_code &error) override {
    const std::string path = absolute(folder) + "/";
    noteInput(inputs_, path, stampOfFolder(path));
    return ProxyFileSystem::dir_begin(folder, error);
  }

private:
  [[nodiscard]] std::string absolute(const Twine &path) const {
    llvm::SmallString<256> whole;
    path.toVector(whole);
    return makeAbsolute(whole) ? path.str() : whole.str().str();
  }

  Inputs &inputs_;
};

} // namespace

llvm::IntrusiveRefCntPtr<vfs::FileSystem>
fileSystemFor(const FrontendJob &job, const SharedObjects &sharedObjects, Inputs &inputs) {
  static const Buffers kNone;
  const auto memory = llvm::makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  for (const EmbeddedFile &header : embeddedHeaders())
    memory->addFile(kEmbeddedFolder + "/" + header.name, 0,
                    llvm::MemoryBuffer::getMemBuffer(header.text));
  for (const Buffers *buffers : {job.buffers, job.modules})
    for (const auto &[path, contents] : buffers ? *buffers : kNone)
      memory->addFile(path, 0, llvm::MemoryBuffer::getMemBuffer(contents));
  // The job may name its file by a link.
  if (const auto own = job.buffers->find(canonicalPath(job.file)); own != job.buffers->end())
    memory->addFile(job.file, 0, llvm::MemoryBuffer::getMemBuffer(own->second));
  const auto overlay = llvm::makeIntrusiveRefCnt<vfs::OverlayFileSystem>(
      llvm::makeIntrusiveRefCnt<RecordingFileSystem>(inputs));
  overlay->pushOverlay(memory);
  if (overlay->setCurrentWorkingDirectory(job.directory))
    return nullptr;
  if (!dialectOf(job.language) || job.language == Language::OpenCl)
    return fileSystemWithWorkarounds(overlay, {}, {.isGpuCode = false});
  std::vector<std::string> libraries = job.toolkitFolders;
  libraries.insert(libraries.end(), {"/usr/lib", "/usr/include", kEmbeddedFolder.str()});
  return fileSystemWithWorkarounds(
      overlay, std::move(libraries),
      {sharedObjects, job.language == Language::Ascend, llvm::is_contained(job.flags, kWideWarps)});
}

} // namespace lanelint
