#include "core/ReportJson.h"

#include "core/Baseline.h"
#include "core/Paths.h"
#include "core/Text.h"

#include <cmath>

namespace lanelint {

namespace json = llvm::json;

json::Value jsonText(llvm::StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

llvm::Expected<json::Value> parseJson(llvm::StringRef contents) {
  if (contents.starts_with("\xFF\xFE") || contents.starts_with("\xFE\xFF"))
    return failure("it is in UTF-16; save it as UTF-8");
  // LLVM's parser recurses without a limit.
  constexpr int kMostDepth = 200;
  int depth = 0;
  bool inString = false;
  for (size_t index = 0; index < contents.size(); ++index) {
    const char c = contents[index];
    if (inString && c == '\\')
      ++index;
    else if (c == '"')
      inString = !inString;
    else if (!inString)
      depth += static_cast<int>(c == '[' || c == '{') - static_cast<int>(c == ']' || c == '}');
    if (depth > kMostDepth)
      return failure("it nests more than {0} deep", kMostDepth);
  }
  return json::parse(withoutBom(contents));
}

namespace {

constexpr int kSchema = 1;

json::Value textOrNull(llvm::StringRef text) { return text.empty() ? nullptr : jsonText(text); }

json::Value figure(double value) { return std::round(value * 1024) / 1024; }

json::Object place(const Location &where) {
  return json::Object{
      {"file", jsonText(where.file)}, {"line", where.line}, {"column", where.column}};
}

json::Value placeOrNull(const Location &where) {
  return where ? json::Value(place(where)) : nullptr;
}

json::Value placed(const Location &where, std::initializer_list<json::Object::KV> others) {
  json::Object fields(others);
  for (auto &field : place(where))
    fields.try_emplace(field.first, std::move(field.second));
  return fields;
}

json::Value write(const std::string &text) { return jsonText(text); }
json::Value write(const Location &where) { return place(where); }
template <typename T> json::Value write(const std::vector<T> &items);

json::Value write(const std::optional<double> &value) { return value ? figure(*value) : nullptr; }

json::Value write(const std::optional<Picture> &picture) {
  if (!picture)
    return nullptr;
  return json::Object{{"kind", kindName(picture->kind)}, {"lanes", json::Array(picture->lanes)},
                      {"bytes", picture->bytes},         {"unit_bytes", picture->unitBytes},
                      {"banks", picture->banks},         {"phases", json::Array(picture->phases)},
                      {"actual", picture->actual},       {"ideal", picture->ideal}};
}

json::Value write(const FileRecord &file) {
  return json::Object{{"path", jsonText(file.path)},
                      {"status", statusName(file.status)},
                      {"reason", textOrNull(file.reason)}};
}

json::Value write(const Edit &edit) {
  return json::Object{{"file", jsonText(edit.file)},
                      {"offset", edit.offset},
                      {"length", edit.length},
                      {"text", jsonText(edit.text)}};
}

json::Value write(const Fix &fix) {
  return json::Object{{"title", jsonText(fix.title)},        {"safety", safetyName(fix.safety)},
                      {"edits", write(fix.edits)},           {"code", textOrNull(fix.code)},
                      {"result", textOrNull(fix.result)},    {"picture", write(fix.picture)},
                      {"tried_edits", write(fix.triedEdits)}};
}

json::Value write(const Finding &finding) {
  return placed(finding.where, {{"rule", finding.rule},
                                {"level", levelName(finding.level)},
                                {"length", finding.length},
                                {"function", jsonText(finding.function)},
                                {"message", jsonText(finding.message)},
                                {"notes", write(finding.notes)},
                                {"assumptions", write(finding.assumptions)},
                                {"related", write(finding.related)},
                                {"severity", figure(finding.severity)},
                                {"fixes", write(finding.fixes)},
                                {"source", jsonText(finding.source)},
                                {"end_line", std::max(finding.lastLine, finding.where.line)},
                                {"fingerprint", fingerprintOf(finding)},
                                {"waste", figure(finding.waste)},
                                {"heat", finding.heat},
                                {"picture", write(finding.picture)},
                                {"gpus", write(finding.gpus)}});
}

json::Value write(const AccessRecord &access) {
  return placed(access.where,
                {{"kernel", jsonText(access.kernel)},
                 {"expression", textOrNull(access.expression)},
                 {"space", spaceName(access.space)},
                 {"op", opName(access.op)},
                 {"bytes", access.bytes},
                 {"requests", figure(access.requests)},
                 {"actual", access.figures ? figure(access.figures->actual) : nullptr},
                 {"ideal", access.figures ? figure(access.figures->ideal) : nullptr},
                 {"reason", textOrNull(access.reason)},
                 {"launch", placeOrNull(access.launch)},
                 {"gpu", textOrNull(access.gpu)}});
}

json::Value write(const LoopRecord &loop) {
  return placed(loop.where, {{"function", jsonText(loop.function)},
                             {"analyzed", loop.analyzed},
                             {"vectorized", loop.vectorized},
                             {"width", loop.width != 0 ? json::Value(loop.width) : nullptr},
                             {"reason", textOrNull(loop.reason)}});
}

json::Value write(const SiteRecord &site) {
  return placed(site.where, {{"function", jsonText(site.function)},
                             {"analyzed", site.analyzed},
                             {"reason", textOrNull(site.reason)}});
}

json::Value write(const KernelRecord &kernel) {
  const Resources &used = kernel.resources;
  return placed(kernel.where,
                {{"name", jsonText(kernel.name)},
                 {"analyzed", kernel.block.has_value()},
                 {"block", kernel.block ? json::Value(json::Array(*kernel.block)) : nullptr},
                 {"gpu", textOrNull(kernel.gpu)},
                 {"registers", used.registers},
                 {"spill_bytes", used.spillBytes},
                 {"local_bytes", used.localBytes},
                 {"registers_source", textOrNull(used.source)},
                 {"dynamic_shared_bytes", used.dynamicSharedBytes},
                 {"shared_bytes", kernel.block ? json::Value(kernel.sharedBytes) : nullptr},
                 {"occupancy", used.occupancy},
                 {"occupancy_is_bound", used.occupancy && used.isBound()},
                 {"resident_blocks", used.occupancy ? json::Value(used.residentBlocks) : nullptr},
                 {"limited_by", write(used.limits)},
                 {"operations_per_byte", write(kernel.intensity.requested)},
                 {"operations_per_distinct_byte", write(kernel.intensity.distinct)},
                 {"roofline", textOrNull(kernel.intensity.side)},
                 {"roofline_reason", textOrNull(kernel.intensity.reason)},
                 {"launch", placeOrNull(kernel.launch)},
                 {"assumptions", write(kernel.assumptions)},
                 {"reason", textOrNull(kernel.reason)}});
}

template <typename T> json::Value write(const std::vector<T> &items) {
  json::Array array;
  for (const T &item : items)
    array.push_back(write(item));
  return array;
}

/// Reads the fields of one object. A field that is absent or null keeps its default.
class Fields {
public:
  explicit Fields(const json::Value *value) : object_(value ? value->getAsObject() : nullptr) {}

  [[nodiscard]] const json::Value *get(llvm::StringRef key) const {
    return object_ ? object_->get(key) : nullptr;
  }
  [[nodiscard]] std::optional<double> optionalNumber(llvm::StringRef key) const {
    return object_ ? object_->getNumber(key) : std::nullopt;
  }
  [[nodiscard]] double number(llvm::StringRef key) const { return optionalNumber(key).value_or(0); }
  [[nodiscard]] unsigned count(llvm::StringRef key) const {
    return static_cast<unsigned>(std::clamp<double>(number(key), 0, UINT_MAX));
  }
  [[nodiscard]] std::optional<unsigned> optionalCount(llvm::StringRef key) const {
    return optionalNumber(key) ? std::optional(count(key)) : std::nullopt;
  }
  [[nodiscard]] bool flag(llvm::StringRef key) const {
    return object_ && object_->getBoolean(key).value_or(false);
  }
  [[nodiscard]] std::string string(llvm::StringRef key) const {
    return object_ ? object_->getString(key).value_or("").str() : "";
  }
  [[nodiscard]] Location place() const { return {string("file"), count("line"), count("column")}; }

  template <typename Read> [[nodiscard]] auto list(llvm::StringRef key, Read read) const {
    std::vector<std::invoke_result_t<Read, const json::Value &>> items;
    if (const json::Array *array = object_ ? object_->getArray(key) : nullptr)
      for (const json::Value &item : *array)
        items.push_back(read(item));
    return items;
  }
  [[nodiscard]] std::vector<std::string> strings(llvm::StringRef key) const {
    return list(key, [](const json::Value &item) { return item.getAsString().value_or("").str(); });
  }

  template <typename Enum>
  [[nodiscard]] Enum choice(llvm::StringRef key, llvm::StringRef (*name)(Enum), Enum last) const {
    const std::string wanted = string(key);
    for (int value = 0; value < static_cast<int>(last); ++value)
      if (name(static_cast<Enum>(value)) == wanted)
        return static_cast<Enum>(value);
    return last;
  }

private:
  const json::Object *object_;
};

/// A report that `merge` reads may come from anywhere, so a picture that cannot be is dropped.
std::optional<Picture> readPicture(const json::Value *value) {
  constexpr unsigned kLargest = 256;
  const Fields f(value);
  const auto number = [](const json::Value &item) {
    return std::clamp<std::int64_t>(item.getAsInteger().value_or(Picture::kIdle), Picture::kIdle,
                                    std::int64_t{1} << 53);
  };
  Picture picture{f.choice("kind", kindName, Picture::Kind::Branch),
                  f.list("lanes", number),
                  f.count("bytes"),
                  f.count("unit_bytes"),
                  f.count("banks"),
                  f.list("phases", number),
                  f.count("actual"),
                  f.count("ideal")};
  if (!picture.isComplete() || std::max<size_t>({picture.lanes.size(), picture.bytes,
                                                 picture.unitBytes, picture.banks}) > kLargest)
    return std::nullopt;
  return picture;
}

FileRecord readFile(const json::Value &value) {
  const Fields f(&value);
  return {f.string("path"), f.choice("status", statusName, FileStatus::Failed), f.string("reason")};
}

Edit readEdit(const json::Value &value) {
  const Fields f(&value);
  return {f.string("file"), f.count("offset"), f.count("length"), f.string("text")};
}

Fix readFix(const json::Value &value) {
  const Fields f(&value);
  return {f.string("title"),
          f.choice("safety", safetyName, Safety::Manual),
          f.list("edits", readEdit),
          f.string("code"),
          f.string("result"),
          readPicture(f.get("picture")),
          f.list("tried_edits", readEdit)};
}

Finding readFinding(const json::Value &value) {
  const Fields f(&value);
  return {.rule = f.string("rule"),
          .level = f.choice("level", levelName, Level::Error),
          .where = f.place(),
          .length = f.count("length"),
          .function = f.string("function"),
          .message = f.string("message"),
          .notes = f.strings("notes"),
          .assumptions = f.strings("assumptions"),
          .related =
              f.list("related", [](const json::Value &item) { return Fields(&item).place(); }),
          .severity = f.number("severity"),
          .fixes = f.list("fixes", readFix),
          .source = f.string("source"),
          .lastLine = f.count("end_line"),
          .waste = f.number("waste"),
          .heat = f.get("heat") ? f.get("heat")->getAsUINT64() : std::nullopt,
          .picture = readPicture(f.get("picture")),
          .gpus = f.strings("gpus")};
}

AccessRecord readAccess(const json::Value &value) {
  const Fields f(&value);
  std::optional<Figures> figures;
  if (const auto actual = f.optionalNumber("actual"))
    figures = Figures{*actual, f.number("ideal")};
  return {.where = f.place(),
          .kernel = f.string("kernel"),
          .expression = f.string("expression"),
          .space = f.choice("space", spaceName, Space::Shared),
          .op = f.choice("op", opName, AccessOp::Atomic),
          .bytes = f.count("bytes"),
          .requests = f.number("requests"),
          .figures = figures,
          .reason = f.string("reason"),
          .launch = Fields(f.get("launch")).place(),
          .gpu = f.string("gpu")};
}

LoopRecord readLoop(const json::Value &value) {
  const Fields f(&value);
  return {.where = f.place(),
          .function = f.string("function"),
          .analyzed = f.flag("analyzed"),
          .vectorized = f.flag("vectorized"),
          .width = f.count("width"),
          .reason = f.string("reason")};
}

SiteRecord readSite(const json::Value &value) {
  const Fields f(&value);
  return {f.place(), f.string("function"), f.flag("analyzed"), f.string("reason")};
}

KernelRecord readKernel(const json::Value &value) {
  const Fields f(&value);
  const auto sides = f.list("block", [](const json::Value &side) {
    return static_cast<unsigned>(side.getAsInteger().value_or(1));
  });
  std::optional<Shape> block;
  if (sides.size() == 3)
    block = Shape{sides[0], sides[1], sides[2]};
  return {.name = f.string("name"),
          .where = f.place(),
          .block = block,
          .sharedBytes = f.count("shared_bytes"),
          .launch = Fields(f.get("launch")).place(),
          .assumptions = f.strings("assumptions"),
          .reason = f.string("reason"),
          .gpu = f.string("gpu"),
          .resources = {f.optionalCount("dynamic_shared_bytes"), f.optionalCount("registers"),
                        f.optionalCount("spill_bytes"), f.optionalCount("local_bytes"),
                        f.string("registers_source"), f.optionalNumber("occupancy"),
                        f.count("resident_blocks"), f.strings("limited_by")},
          .intensity = {f.optionalNumber("operations_per_byte"),
                        f.optionalNumber("operations_per_distinct_byte"), f.string("roofline"),
                        f.string("roofline_reason")}};
}

} // namespace

json::Object reportToJson(const Report &report, bool tables) {
  json::Object object{{"schema", kSchema},
                      {"files", write(report.files)},
                      {"findings", write(report.findings)},
                      {"notices", write(report.notices)},
                      {"headers", write(report.headers)},
                      {"rules_left_out", write(report.rulesLeftOut)}};
  if (tables) {
    object["accesses"] = write(report.accesses);
    object["loops"] = write(report.loops);
    object["kernels"] = write(report.kernels);
    object["launches"] = write(report.launches);
    object["kernel_loops"] = write(report.kernelLoops);
  }
  return object;
}

bool fromJSON(const json::Value &value, Report &report, json::Path path) {
  const Fields f(&value);
  if (f.count("schema") != kSchema) {
    path.report("not a report of a known schema");
    return false;
  }
  report = {.files = f.list("files", readFile),
            .findings = f.list("findings", readFinding),
            .accesses = f.list("accesses", readAccess),
            .loops = f.list("loops", readLoop),
            .kernels = f.list("kernels", readKernel),
            .notices = f.strings("notices"),
            .headers = f.strings("headers"),
            .rulesLeftOut = f.strings("rules_left_out"),
            .launches = f.list("launches", readSite),
            .kernelLoops = f.list("kernel_loops", readSite)};
  return true;
}

} // namespace lanelint
