#include "clang-plugin/engine/Drafts.h"

#include "clang-plugin/rewrites/EditedText.h"

namespace lanelint {

using llvm::StringRef;

namespace {

/// The smallest one edit that turns one text into the other.
Edit editBetween(const std::string &file, StringRef before, StringRef after) {
  const size_t head = std::ranges::mismatch(before, after).in1 - before.begin();
  before = before.drop_front(head);
  after = after.drop_front(head);
  while (!before.empty() && !after.empty() && before.back() == after.back()) {
    before = before.drop_back();
    after = after.drop_back();
  }
  return {file, static_cast<unsigned>(head), static_cast<unsigned>(before.size()), after.str()};
}

} // namespace

std::optional<DraftPlan> Drafts::plan(const Request &request) const {
  const std::string &file = request.command.file;
  if (!text_.contains(file) || !request.buffers.contains(file))
    return std::nullopt;
  const Edit edit = editBetween(file, text_.at(file), request.buffers.at(file));
  const Lines lines(text_.at(file));
  const auto placeOf = [&](unsigned offset) {
    return Location{file, lines.lineOf(offset), lines.columnOf(offset)};
  };
  const auto holder = uses_.holderOf({placeOf(edit.offset), placeOf(edit.offset + edit.length)});
  if (!holder || undraftable_.contains(holder->first) ||
      llvm::any_of(coldLoops_, [&](const Location &loop) { return holder->second.contains(loop); }))
    return std::nullopt;
  return DraftPlan{holder->first, EditedText(text_, {edit}).forward(holder->second),
                   uses_.apartFrom(holder->second, Callers::WhereInlined)};
}

Drafts::Verdicts Drafts::verdictsIn(const SourceSpan &body, const Report &report) {
  Verdicts verdicts;
  for (const Finding &finding : report.findings)
    if (body.contains(finding.where) && finding.level != Level::Note)
      verdicts.emplace(finding.key(), finding.level);
  return verdicts;
}

bool Drafts::accept(const Request &request, const DraftPlan &plan, const Uses &uses,
                    const Report &report) {
  if (!uses_.covers(uses, plan.function))
    return false;
  last_ = {request.buffers, plan, verdictsIn(plan.body, report)};
  return true;
}

void Drafts::recordWhole(const Request &request, Uses uses, const Report &report) {
  if (last_ && last_->text == request.buffers &&
      last_->verdicts != verdictsIn(last_->plan.body, report))
    undraftable_.insert(last_->plan.function);
  text_ = request.buffers;
  uses_ = std::move(uses);
  coldLoops_.clear();
  for (const Finding &finding : report.findings)
    if (finding.isCold)
      coldLoops_.push_back(finding.where);
}

} // namespace lanelint
