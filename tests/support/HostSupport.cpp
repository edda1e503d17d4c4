#include "tests/support/HostSupport.h"

#include "clang-plugin/client/Installation.h"
#include "clang-plugin/compile/flags/GpuFlags.h"
#include "core/Lines.h"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Path.h>

#include <csignal>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace lanelint {

using llvm::StringRef;
namespace json = llvm::json;

namespace {

/// Only a server that is stuck stays silent for so long.
constexpr int kSilenceMilliseconds = 60'000;

json::Object documentOf(const std::string &file) { return json::Object{{"uri", "file://" + file}}; }

/// The protocol counts the columns in UTF-16 units.
unsigned offsetOf(StringRef contents, const json::Object &position) {
  unsigned offset = Lines(contents).startOf(*position.getInteger("line") + 1);
  for (auto units = *position.getInteger("character"); units > 0;) {
    const unsigned bytes = llvm::getNumBytesForUTF8(contents[offset]);
    offset += bytes;
    units -= bytes == 4 ? 2 : 1;
  }
  return offset;
}

} // namespace

std::string builtPath(StringRef relative) {
  namespace path = llvm::sys::path;
  return text("{0}/{1}", path::parent_path(path::parent_path(LANELINT_PROGRAM)), relative);
}

std::string tidyCommand() {
  return text("clang-tidy-22 --quiet --load '{0}'", builtPath("lib/lanelint-tidy.so"));
}

std::string pluginCommand() {
  return text("clang-22 -fplugin='{0}'", builtPath("lib/lanelint-plugin.so"));
}

std::string standInFlags() {
  const Arguments flags = cudaFlags("", "sm_90", Side::Device, installedHeaders());
  return text("'{0}' -Wno-unknown-cuda-version", llvm::join(llvm::drop_begin(flags), "' '"));
}

std::string hipStandInFlags() {
  const JudgedGpu gpu{"gfx942", &llvm::cantFail(findTarget("gfx942"))};
  const Arguments flags = gpuFlags(Language::Hip, {}, "", gpu, Side::Device, installedHeaders());
  return text("'{0}'", llvm::join(llvm::drop_begin(flags), "' '"));
}

std::string databaseOf(StringRef directory, const std::map<std::string, std::string> &commands) {
  json::Array entries;
  for (const auto &[file, command] : commands)
    entries.push_back(json::Object{{"directory", directory},
                                   {"file", file},
                                   {"command", text("{0} -c {1} -o {1}.o", command, file)}});
  return text("{0}", json::Value(std::move(entries)));
}

Editor::Editor(const Arguments &flags) {
  std::array<int, 2> ends{};
  EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), 0);
  Arguments words{"/usr/bin/env",
                  "XDG_CONFIG_HOME=" + sourcePath("tests/fixtures/hosts"),
                  builtPath("bin/lanelint-clangd"),
                  "--log=error",
                  "--background-index=false",
                  "--pch-storage=memory"};
  llvm::append_range(words, flags);
  std::vector<char *> arguments;
  for (std::string &word : words)
    arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  EXPECT_EQ(posix_spawn(&process_, arguments[0], &actions, nullptr, arguments.data(), environ), 0);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  channel_ = ends[0];
  request("initialize", llvm::cantFail(json::parse(R"({"capabilities": {"textDocument": {
    "publishDiagnostics": {"relatedInformation": true},
    "codeAction": {"codeActionLiteralSupport": {}}}}})")));
}

Editor::~Editor() {
  request("shutdown", nullptr);
  send(json::Object{{"method", "exit"}});
  int status = -1;
  if (process_ != 0) {
    if (lost_)
      kill(process_, SIGKILL);
    waitpid(process_, &status, 0);
  }
  EXPECT_EQ(status, 0);
  close(channel_);
}

void Editor::send(json::Object message) const {
  message["jsonrpc"] = "2.0";
  const std::string body = text("{0}", Value(std::move(message)));
  const std::string frame = text("Content-Length: {0}\r\n\r\n{1}", body.size(), body);
  EXPECT_EQ(::send(channel_, frame.data(), frame.size(), MSG_NOSIGNAL), std::ssize(frame));
}

std::optional<json::Object> Editor::receive() {
  while (!lost_) {
    const auto [head, rest] = StringRef(received_).split("\r\n\r\n");
    if (size_t size = 0;
        !rest.empty() && llvm::to_integer(head.split(' ').second, size) && rest.size() >= size) {
      json::Object message = *llvm::cantFail(json::parse(rest.take_front(size))).getAsObject();
      received_ = rest.drop_front(size).str();
      if (message.getString("method") == "textDocument/publishDiagnostics") {
        const json::Object &set = *message.getObject("params");
        File &file = files_[set.getString("uri")->drop_front(StringRef("file://").size()).str()];
        if (set.getInteger("version") == file.version)
          file.unread.push_back(*set.getArray("diagnostics"));
      }
      return message;
    }
    std::array<char, 1 << 16> chunk{};
    pollfd waiting{channel_, POLLIN, 0};
    const ssize_t count = poll(&waiting, 1, kSilenceMilliseconds) > 0
                              ? read(channel_, chunk.data(), chunk.size())
                              : 0;
    lost_ = count <= 0;
    EXPECT_FALSE(lost_) << "the server has ended, or stays silent";
    received_.append(chunk.data(), std::max<ssize_t>(count, 0));
  }
  return std::nullopt;
}

json::Value Editor::request(StringRef method, Value parameters) {
  send(json::Object{{"id", ++lastId_}, {"method", method}, {"params", std::move(parameters)}});
  while (auto message = receive())
    if (!message->get("method") && message->getInteger("id") == lastId_) {
      EXPECT_TRUE(message->get("result")) << text("{0}", (*message)["error"]);
      return (*message)["result"];
    }
  return nullptr;
}

void Editor::type(const std::string &file, StringRef contents) {
  File &state = files_[file];
  state = {contents.str(), state.version + 1};
  json::Object document = documentOf(file);
  document["version"] = state.version;
  document["languageId"] = "cpp";
  document["text"] = contents;
  send(json::Object{
      {"method", state.version == 1 ? "textDocument/didOpen" : "textDocument/didChange"},
      {"params", json::Object{{"textDocument", std::move(document)},
                              {"contentChanges", json::Array{json::Object{{"text", contents}}}}}}});
}

void Editor::saved(const std::string &file) {
  for (File &open : llvm::make_second_range(files_))
    open.unread.clear();
  send(json::Object{{"method", "textDocument/didSave"},
                    {"params", json::Object{{"textDocument", documentOf(file)}}}});
}

std::vector<std::string> Editor::next(const std::string &file) {
  File &state = files_[file];
  while (state.unread.empty())
    if (!receive())
      return {"nothing was published"};
  state.diagnostics = std::move(state.unread.front());
  state.unread.erase(state.unread.begin());
  std::vector<std::pair<std::int64_t, std::string>> found;
  for (const Value &value : state.diagnostics) {
    const json::Object &diagnostic = *value.getAsObject();
    found.emplace_back(*diagnostic.getObject("range")->getObject("start")->getInteger("line") + 1,
                       diagnostic.getString("code").value_or(*diagnostic.getString("message")));
  }
  llvm::sort(found);
  std::vector<std::string> briefs;
  briefs.reserve(found.size());
  for (const auto &[line, code] : found)
    briefs.push_back(text("{0} {1}", line, code));
  return briefs;
}

std::vector<std::string> Editor::settle(const std::string &file,
                                        const std::vector<std::string> &expected) {
  std::vector<std::string> last = next(file);
  while (last != expected)
    if (std::vector<std::string> newer = next(file); lost_)
      break;
    else
      last = std::move(newer);
  return last;
}

std::vector<std::pair<std::string, std::string>> Editor::quickFixes(const std::string &file,
                                                                    const Value &diagnostic) {
  const Value actions =
      request("textDocument/codeAction",
              json::Object{{"textDocument", documentOf(file)},
                           {"range", *diagnostic.getAsObject()->get("range")},
                           {"context", json::Object{{"diagnostics", json::Array{diagnostic}},
                                                    {"only", json::Array{"quickfix"}}}}});
  std::vector<std::pair<std::string, std::string>> fixes;
  if (!actions.getAsArray())
    return fixes;
  const std::string &contents = files_[file].contents;
  for (const Value &value : *actions.getAsArray()) {
    const json::Object &action = *value.getAsObject();
    std::vector<Edit> edits;
    for (const Value &change :
         *action.getObject("edit")->getObject("changes")->getArray("file://" + file)) {
      const json::Object &range = *change.getAsObject()->getObject("range");
      const unsigned begin = offsetOf(contents, *range.getObject("start"));
      edits.push_back({file, begin, offsetOf(contents, *range.getObject("end")) - begin,
                       change.getAsObject()->getString("newText")->str()});
    }
    llvm::sort(edits);
    fixes.emplace_back(*action.getString("title"), applyEdits(contents, file, edits));
  }
  return fixes;
}

std::string Editor::askAt(StringRef method, const std::string &file, unsigned line,
                          unsigned column) {
  return text("{0}",
              request(method, json::Object{{"textDocument", documentOf(file)},
                                           {"position", json::Object{{"line", line - 1},
                                                                     {"character", column - 1}}}}));
}

} // namespace lanelint
