#include "core/ReportJson.h"

#include "core/Baseline.h"
#include "core/Catalogue.h"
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

template <typename T> json::Value toValue(const T &value);
template <typename T> void fromValue(const json::Value &from, T &value);

/// Writes or reads the fields of one object, so that `describe` lists them once for both. A field
/// that is absent or null keeps its default.
class Fields {
public:
  Fields() = default;
  explicit Fields(const json::Object &from) : from_(&from) {}

  [[nodiscard]] bool reads() const { return from_ != nullptr; }

  template <typename T> void operator()(llvm::StringLiteral key, T &value) {
    if (!reads())
      written[key] = toValue(value);
    else if (const json::Value *found = from_->get(key); found && !found->getAsNull())
      fromValue(*found, value);
  }
  /// For a field that is null where it is empty or 0.
  template <typename T> void nullable(llvm::StringLiteral key, T &value) {
    (*this)(key, value);
    if (value == T())
      written[key] = nullptr;
  }
  /// A name that is not known is read as `last`.
  template <typename Enum>
  void choice(llvm::StringLiteral key, Enum &value, llvm::StringRef (*name)(Enum), Enum last) {
    std::string word = reads() ? "" : name(value).str();
    nullable(key, word);
    if (reads())
      for (value = Enum(); value != last && name(value) != word;)
        value = static_cast<Enum>(llvm::to_underlying(value) + 1);
  }
  /// `analyzed` is false to have the sentence say so.
  void reason(Reason &value, bool analyzed = true) {
    std::string sentence = explained(value, analyzed);
    nullable("reason", sentence);
    llvm::StringRef rest = sentence;
    rest.consume_front(explained({}, /*analyzed=*/false));
    if (reads())
      value = Reason::parse(rest);
  }

  json::Object written;

private:
  const json::Object *from_ = nullptr;
};

void describe(Fields &f, Location &where) {
  f("file", where.file);
  f("line", where.line);
  f("column", where.column);
}

void describeLaunch(Fields &f, Location &launch) {
  f("launch", launch);
  if (!launch)
    f.written["launch"] = nullptr;
}

void describe(Fields &f, Picture &picture) {
  f.choice("kind", picture.kind, kindName, Picture::Kind::Branch);
  f("lanes", picture.lanes);
  f("bytes", picture.bytes);
  f("unit_bytes", picture.unitBytes);
  f("banks", picture.banks);
  f("phases", picture.phases);
  f("actual", picture.actual);
  f("ideal", picture.ideal);
}

/// A report that `merge` reads may come from anywhere, so a picture that cannot be is dropped.
void describePicture(Fields &f, std::optional<Picture> &picture) {
  constexpr unsigned kLargest = 256;
  f("picture", picture);
  if (f.reads() && picture &&
      (!picture->isComplete() || std::max<size_t>({picture->lanes.size(), picture->bytes,
                                                   picture->unitBytes, picture->banks}) > kLargest))
    picture.reset();
}

void describe(Fields &f, FileRecord &file) {
  f("path", file.path);
  f.choice("status", file.status, statusName, FileStatus::Failed);
  f.nullable("reason", file.reason);
}

void describe(Fields &f, Edit &edit) {
  f("file", edit.file);
  f("offset", edit.offset);
  f("length", edit.length);
  f("text", edit.text);
}

void describe(Fields &f, Fix &fix) {
  f("title", fix.title);
  f.choice("safety", fix.safety, safetyName, Safety::Manual);
  f("edits", fix.edits);
  f.nullable("code", fix.code);
  f.nullable("result", fix.result);
  describePicture(f, fix.picture);
  f("tried_edits", fix.triedEdits);
}

void describe(Fields &f, Demand &demand) {
  f.choice("resource", demand.resource, resourceName, Resource::Unknown);
  f("before_us", demand.before);
  f("after_us", demand.after);
}

void describe(Fields &f, Finding &finding) {
  describe(f, finding.where);
  std::string rule = finding.rule.name();
  f("rule", rule);
  f.choice("level", finding.level, levelName, Level::Error);
  f("length", finding.length);
  f("function", finding.function);
  f("message", finding.message);
  f("assumptions", finding.assumptions);
  f("related", finding.related);
  f("severity", finding.severity);
  f("fixes", finding.fixes);
  f("source", finding.source);
  f("waste", finding.waste);
  f("heat", finding.heat);
  describePicture(f, finding.picture);
  f("gpus", finding.gpus);
  f("gain", finding.gain);
  f("demand", finding.demands);
  f("run_share", finding.runShare);
  if (f.reads()) {
    f("notes", finding.evidence);
    f("end_line", finding.lastLine);
    const auto *const known =
        llvm::find_if(allRules(), [&](const RuleInfo &r) { return r.name == rule; });
    finding.rule = known != allRules().end() ? known->id() : RuleId();
  } else {
    f.written["notes"] = toValue(finding.notes());
    f.written["end_line"] = std::max(finding.lastLine, finding.where.line);
    f.written["fingerprint"] = fingerprintOf(finding);
  }
}

void describe(Fields &f, AccessRecord &access) {
  describe(f, access.where);
  f("kernel", access.kernel);
  f.nullable("expression", access.expression);
  f.choice("space", access.space, spaceName, Space::Shared);
  f.choice("op", access.op, opName, AccessOp::Atomic);
  f("bytes", access.bytes);
  f("requests", access.requests);
  auto actual = access.figures ? std::optional(access.figures->actual) : std::nullopt;
  auto ideal = access.figures ? std::optional(access.figures->ideal) : std::nullopt;
  f("actual", actual);
  f("ideal", ideal);
  if (f.reads() && actual)
    access.figures = {*actual, ideal.value_or(0)};
  f.nullable("reason", access.reason);
  describeLaunch(f, access.launch);
  f.nullable("gpu", access.gpu);
}

void describe(Fields &f, LoopRecord &loop) {
  describe(f, loop.where);
  f("function", loop.function);
  f("analyzed", loop.analyzed);
  f("vectorized", loop.vectorized);
  f.nullable("width", loop.width);
  f.nullable("end_line", loop.lastLine);
  f.reason(loop.reason, loop.analyzed);
}

void describe(Fields &f, SiteRecord &site) {
  describe(f, site.where);
  f("function", site.function);
  f("analyzed", site.analyzed);
  f.reason(site.reason);
}

void describe(Fields &f, Resources &used) {
  f("registers", used.registers);
  f("spill_bytes", used.spillBytes);
  f("local_bytes", used.localBytes);
  f.nullable("registers_source", used.source);
  f("dynamic_shared_bytes", used.dynamicSharedBytes);
  f("occupancy", used.occupancy);
  f("resident_blocks", used.residentBlocks);
  f("limited_by", used.limits);
  // Unlike other fractions, it is not rounded.
  f.written["occupancy"] = used.occupancy;
  f.written["occupancy_is_bound"] = used.occupancy && used.isBound();
  if (!used.occupancy)
    f.written["resident_blocks"] = nullptr;
}

void describe(Fields &f, KernelRecord &kernel) {
  describe(f, kernel.where);
  f("name", kernel.name);
  std::vector<unsigned> sides;
  if (kernel.block)
    llvm::append_range(sides, *kernel.block);
  f.nullable("block", sides);
  if (f.reads() && sides.size() == 3)
    kernel.block = Shape{sides[0], sides[1], sides[2]};
  f.nullable("gpu", kernel.gpu);
  f("shared_bytes", kernel.sharedBytes);
  f.written["analyzed"] = kernel.block.has_value();
  if (!kernel.block)
    f.written["shared_bytes"] = nullptr;
  describe(f, kernel.resources);
  f("operations_per_byte", kernel.intensity.requested);
  f("operations_per_distinct_byte", kernel.intensity.distinct);
  f.choice("roofline", kernel.intensity.side, rooflineName, Roofline::Unknown);
  f.nullable("roofline_reason", kernel.intensity.reason);
  f("time_us", kernel.microseconds);
  f.nullable("time_reason", kernel.timeReason);
  f.choice("bound", kernel.bound, resourceName, Resource::Unknown);
  describeLaunch(f, kernel.launch);
  f("assumptions", kernel.assumptions);
  f.reason(kernel.reason);
}

void describe(Fields &f, Report &report, bool tables = true) {
  f.written["schema"] = kSchema;
  f("files", report.files);
  f("findings", report.findings);
  f("notices", report.notices);
  f("headers", report.headers);
  f("rules_left_out", report.rulesLeftOut);
  if (!tables)
    return;
  f("accesses", report.accesses);
  f("loops", report.loops);
  f("kernels", report.kernels);
  f("launches", report.launches);
  f("kernel_loops", report.kernelLoops);
}

template <typename T>
concept Optional = requires(T value) { value.has_value(); };

template <typename T> json::Value toValue(const T &value) {
  if constexpr (std::is_same_v<T, std::string>) {
    return jsonText(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::round(value * 1024) / 1024;
  } else if constexpr (std::is_integral_v<T>) {
    return value;
  } else if constexpr (Optional<T>) {
    return value ? toValue(*value) : nullptr;
  } else if constexpr (std::ranges::range<T>) {
    return json::Array(llvm::map_range(value, &toValue<typename T::value_type>));
  } else {
    Fields f;
    describe(f, const_cast<T &>(value));
    return std::move(f.written);
  }
}

template <typename T> void fromValue(const json::Value &from, T &value) {
  if constexpr (std::is_same_v<T, std::string>) {
    value = from.getAsString().value_or("");
  } else if constexpr (std::is_same_v<T, bool>) {
    value = from.getAsBoolean().value_or(false);
  } else if constexpr (std::is_same_v<T, double>) {
    value = from.getAsNumber().value_or(0);
  } else if constexpr (std::is_integral_v<T>) {
    // The only signed numbers are those of a picture, where -1 is an idle lane.
    value = static_cast<T>(std::clamp<double>(from.getAsNumber().value_or(0),
                                              std::is_signed_v<T> ? -1 : 0,
                                              sizeof(T) > sizeof(unsigned) ? 0x1p53 : UINT_MAX));
  } else if constexpr (Optional<T>) {
    fromValue(from, value.emplace());
  } else if constexpr (std::ranges::range<T>) {
    if (const json::Array *items = from.getAsArray())
      for (const json::Value &item : *items)
        fromValue(item, value.emplace_back());
  } else if (const json::Object *object = from.getAsObject()) {
    Fields f(*object);
    describe(f, value);
  }
}

} // namespace

json::Object reportToJson(const Report &report, bool tables) {
  Fields f;
  describe(f, const_cast<Report &>(report), tables);
  return std::move(f.written);
}

bool fromJSON(const json::Value &value, Report &report, json::Path path) {
  if (!value.getAsObject() || value.getAsObject()->getInteger("schema") != kSchema) {
    path.report("not a report of a known schema");
    return false;
  }
  fromValue(value, report = {});
  return true;
}

} // namespace lanelint
