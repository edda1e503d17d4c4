#include "clang-plugin/client/Protocol.h"

#include "core/ReportJson.h"
#include "core/Text.h"

#include <llvm/ADT/StringExtras.h>

namespace lanelint {

namespace json = llvm::json;

namespace {

// Paths, flags and source text are bytes, not UTF-8, so they travel in hexadecimal.

json::Value pack(llvm::ArrayRef<std::string> items) {
  return json::Array(
      llvm::map_range(items, [](const std::string &item) { return llvm::toHex(item); }));
}

bool unpack(json::ObjectMapper &object, llvm::StringLiteral key, std::vector<std::string> &items) {
  return object.map(key, items) && llvm::all_of(items, [](std::string &item) {
           return llvm::tryGetFromHex(std::string(item), item);
         });
}

constexpr size_t kLinkFields = 6;

json::Value packLinks(llvm::ArrayRef<KernelLink> links) {
  std::vector<std::string> fields;
  for (const auto &[symbol, name, where, launch] : links)
    fields.insert(fields.end(), {symbol, name, where.file, llvm::utostr(where.line),
                                 llvm::utostr(where.column), launch});
  return pack(fields);
}

bool unpackLinks(json::ObjectMapper &object, std::vector<KernelLink> &links) {
  std::vector<std::string> fields;
  if (!unpack(object, "links", fields))
    return false;
  for (llvm::ArrayRef rest = fields; rest.size() >= kLinkFields;
       rest = rest.drop_front(kLinkFields)) {
    Location &where = links.emplace_back(rest[0], rest[1], Location{rest[2]}, rest[5]).where;
    if (!llvm::to_integer(rest[3], where.line) || !llvm::to_integer(rest[4], where.column))
      return false;
  }
  return true;
}

json::Value packCommand(const CompileCommand &command) {
  return json::Object{
      {"paths", pack({command.directory, command.file, command.writtenFor, command.link})},
      {"arguments", pack(command.arguments)}};
}

bool read(const json::Value &value, CompileCommand &command, json::Path path) {
  std::vector<std::string> paths;
  json::ObjectMapper object(value, path);
  if (!object || !unpack(object, "paths", paths) || paths.size() != 4)
    return false;
  command = {paths[0], paths[1], {}, paths[2], paths[3]};
  return unpack(object, "arguments", command.arguments);
}

bool read(const json::Value &value, Request &request, json::Path path) {
  std::vector<std::string> paths;
  std::vector<std::string> buffers;
  int scope = 0;
  json::ObjectMapper object(value, path);
  if (!object || !object.map("scope", scope) || !unpack(object, "paths", paths) ||
      paths.size() != 2 || !object.map("without_gcc", request.withoutGcc) ||
      !unpack(object, "buffers", buffers) ||
      !unpack(object, "compilers", request.allowedCompilers) ||
      !unpackLinks(object, request.launchesElsewhere) ||
      !object.map("frontend", request.fromFrontend) ||
      !object.map("others", request.othersFollow) || !object.map("settings", request.settings))
    return false;
  const json::Array *commands = value.getAsObject()->getArray("commands");
  if (!commands || commands->empty() || !read(commands->front(), request.command, path))
    return false;
  for (const json::Value &unit : llvm::drop_begin(*commands))
    if (!read(unit, request.modules.emplace_back(), path))
      return false;
  request.scope = static_cast<Scope>(scope);
  request.cudaPath = paths[0];
  request.profile = paths[1];
  for (size_t index = 0; index + 1 < buffers.size(); index += 2)
    request.buffers[buffers[index]] = buffers[index + 1];
  return true;
}

bool read(const json::Value &value, Answer &answer, json::Path path) {
  json::ObjectMapper object(value, path);
  std::vector<std::string> paths;
  std::vector<std::uint64_t> stamps;
  std::vector<std::uint64_t> drafted;
  if (!object || !object.map("drafted", drafted) || !unpack(object, "sources", answer.sources) ||
      !unpack(object, "inputs", paths) || !unpackLinks(object, answer.links) ||
      !object.map("stamps", stamps) || !object.map("repeatable", answer.repeatable))
    return false;
  if (drafted.size() == 2)
    answer.draftedLines = {drafted[0], drafted[1]};
  for (const auto [input, stamp] : llvm::zip(paths, stamps))
    answer.inputs.emplace_hint(answer.inputs.end(), std::move(input), stamp);
  return fromJSON(value, answer.report, path) && answer.report.files.size() == 1;
}

template <typename Message> llvm::Expected<Message> decode(llvm::StringRef line, const char *kind) {
  auto value = json::parse(line);
  if (!value)
    return value.takeError();
  Message message;
  json::Path::Root root(kind);
  if (!read(*value, message, root))
    return root.getError();
  return message;
}

} // namespace

Answer Answer::failed(std::string file, std::string reason) {
  return {.report = {.files = {{std::move(file), FileStatus::Failed, std::move(reason)}}}};
}

std::string encode(const Request &request) {
  json::Array commands;
  commands.push_back(packCommand(request.command));
  for (const CompileCommand &unit : request.modules)
    commands.push_back(packCommand(unit));
  std::vector<std::string> buffers;
  for (const auto &[file, contents] : request.buffers)
    buffers.insert(buffers.end(), {file, contents});
  return text("{0}\n",
              json::Value(json::Object{{"paths", pack({request.cudaPath, request.profile})},
                                       {"commands", std::move(commands)},
                                       {"without_gcc", request.withoutGcc},
                                       {"links", packLinks(request.launchesElsewhere)},
                                       {"buffers", pack(buffers)},
                                       {"compilers", pack(request.allowedCompilers)},
                                       {"frontend", request.fromFrontend},
                                       {"others", request.othersFollow},
                                       {"scope", static_cast<int>(request.scope)},
                                       {"settings", request.settings}}));
}

std::string encode(const Answer &answer) {
  json::Object object = reportToJson(answer.report, /*tables=*/true);
  object["sources"] = pack(answer.sources);
  object["inputs"] = pack(llvm::to_vector_of<std::string>(llvm::make_first_range(answer.inputs)));
  object["links"] = packLinks(answer.links);
  object["drafted"] = answer.draftedLines
                          ? json::Array{answer.draftedLines->first, answer.draftedLines->second}
                          : json::Array();
  object["repeatable"] = answer.repeatable;
  object["stamps"] = json::Array(llvm::make_second_range(answer.inputs));
  return text("{0}\n", json::Value(std::move(object)));
}

llvm::Expected<Request> decodeRequest(llvm::StringRef line) {
  return decode<Request>(line, "request");
}

llvm::Expected<Answer> decodeAnswer(llvm::StringRef line) { return decode<Answer>(line, "answer"); }

} // namespace lanelint
