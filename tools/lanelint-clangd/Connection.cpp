#include "tools/lanelint-clangd/Connection.h"

#include <llvm/ADT/StringExtras.h>

namespace lanelint {

using llvm::StringRef;
namespace json = llvm::json;

namespace {

constexpr llvm::StringLiteral kCodeAction = "textDocument/codeAction";

std::string uriOf(StringRef file) {
  std::string uri = "file://";
  for (const char c : file)
    uri += llvm::isAlnum(c) || c == '/' ? std::string(1, c) : "%" + llvm::toHex(StringRef(&c, 1));
  return uri;
}

/// clangd links every check to a page on LLVM's site, which has none for these.
void dropFalseLinks(json::Value &value) {
  if (json::Array *items = value.getAsArray())
    llvm::for_each(*items, dropFalseLinks);
  json::Object *object = value.getAsObject();
  if (!object)
    return;
  if (object->getString("code").value_or("").starts_with("lanelint-"))
    object->erase("codeDescription");
  if (json::Value *diagnostics = object->get("diagnostics"))
    dropFalseLinks(*diagnostics);
}

} // namespace

class Connection::Watcher : public Transport, private Transport::Handler {
public:
  Watcher(Connection &connection, std::unique_ptr<Transport> editor)
      : connection_(connection), editor_(std::move(editor)) {}

  void notify(StringRef method, Value parameters) override {
    dropFalseLinks(parameters);
    editor_->notify(method, std::move(parameters));
  }
  void call(StringRef method, Value parameters, Value id) override {
    editor_->call(method, std::move(parameters), std::move(id));
  }
  void reply(Value id, llvm::Expected<Value> result) override {
    --connection_.unanswered_;
    if (result)
      dropFalseLinks(*result);
    editor_->reply(std::move(id), std::move(result));
  }
  llvm::Error loop(Handler &handler) override {
    handOver(&handler);
    llvm::Error error = editor_->loop(*this);
    handOver(nullptr);
    // clangd now waits for its threads.
    ++connection_.unanswered_;
    return error;
  }

private:
  void handOver(Handler *clangd) {
    const std::scoped_lock lock(connection_.turn_);
    connection_.clangd_ = clangd;
  }
  bool onNotify(StringRef method, Value parameters) override {
    if (method == "textDocument/didSave" || method == "workspace/didChangeWatchedFiles")
      ++connection_.saves_;
    const std::scoped_lock lock(connection_.turn_);
    // Those requests speak of the text as it was.
    if (method == "textDocument/didChange" || method == "textDocument/didClose")
      connection_.forwardCodeActions();
    return connection_.clangd_->onNotify(method, std::move(parameters));
  }
  bool onCall(StringRef method, Value parameters, Value id) override {
    ++connection_.unanswered_;
    const std::scoped_lock lock(connection_.turn_);
    if (method == kCodeAction && connection_.holds_ > 0) {
      connection_.codeActions_.emplace_back(std::move(parameters), std::move(id));
      return true;
    }
    return connection_.clangd_->onCall(method, std::move(parameters), std::move(id));
  }
  bool onReply(Value id, llvm::Expected<Value> result) override {
    const std::scoped_lock lock(connection_.turn_);
    return connection_.clangd_->onReply(std::move(id), std::move(result));
  }

  Connection &connection_;
  std::unique_ptr<Transport> editor_;
};

std::unique_ptr<Transport> Connection::watch(std::unique_ptr<Transport> transport) {
  hasEditor_ = true;
  return std::make_unique<Watcher>(*this, std::move(transport));
}

void Connection::noteVersion(const std::string &file, StringRef version) {
  std::int64_t number = 0;
  versions_[file] = llvm::to_integer(version, number, 10) ? std::optional(number) : std::nullopt;
}

void Connection::forwardCodeActions() {
  for (auto &[parameters, id] : std::exchange(codeActions_, {}))
    if (clangd_)
      clangd_->onCall(kCodeAction, std::move(parameters), std::move(id));
}

void Connection::releaseCodeActions() {
  const std::scoped_lock lock(turn_);
  if (--holds_ == 0)
    forwardCodeActions();
}

void Connection::touch(const std::string &file, bool fromScratch) {
  const std::scoped_lock lock(turn_);
  const auto open = versions_.find(file);
  if (!clangd_ || open == versions_.end())
    return;
  clangd_->onNotify(
      "textDocument/didChange",
      json::Object{{"textDocument", json::Object{{"uri", uriOf(file)}, {"version", open->second}}},
                   {"contentChanges", json::Array()},
                   {"wantDiagnostics", true},
                   {"forceRebuild", fromScratch}});
}

} // namespace lanelint
