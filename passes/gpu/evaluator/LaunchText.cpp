#include "passes/gpu/evaluator/LaunchText.h"

#include "core/ReportJson.h"
#include "core/Text.h"

namespace lanelint {

namespace json = llvm::json;

namespace {

/// Terms are numbered from 1, each after its parts. 0 is null.
using Numbers = std::vector<std::uint64_t>;

class TermTable {
public:
  std::uint64_t add(const TermRef &term) {
    if (!term || numbers_.contains(term.get()))
      return numbers_.lookup(term.get());
    Numbers fields{llvm::to_underlying(term->op),
                   llvm::bit_cast<std::uint64_t>(static_cast<double>(term->value)),
                   term->size,
                   term->isInput ? 1U : 0U,
                   term->roundedDown ? 1U : 0U,
                   add(term->bytes),
                   term->isWide ? 1U : 0U};
    llvm::append_range(fields, addAll(term->operands));
    rows.emplace_back(fields);
    names.push_back(jsonText(term->name));
    return numbers_[term.get()] = rows.size();
  }

  Numbers addAll(llvm::ArrayRef<TermRef> terms) {
    Numbers all;
    for (const TermRef &term : terms)
      all.push_back(add(term));
    return all;
  }

  static constexpr size_t kFields = 7;
  json::Array rows;
  json::Array names;

private:
  llvm::DenseMap<const Term *, std::uint64_t> numbers_;
};

} // namespace

std::string encodeLaunch(const Launch &launch) {
  TermTable table;
  std::vector<Numbers> arguments;
  arguments.reserve(launch.arguments.size());
  for (const auto &[id, term] : launch.arguments)
    arguments.push_back({id.index, id.offset, table.add(term)});
  std::vector<Numbers> remainders;
  for (const Remainder &rest :
       launch.remainders ? llvm::ArrayRef(*launch.remainders) : llvm::ArrayRef<Remainder>())
    remainders.push_back(table.addAll({rest.dividend, rest.divisor, rest.result}));
  const auto &[grid, block] = std::tie(launch.grid, launch.block);
  json::Object object{{"shape", table.addAll({grid[0], grid[1], grid[2], block[0], block[1],
                                              block[2], launch.sharedBytes})},
                      {"conditions", table.addAll(launch.conditions)},
                      {"arguments", arguments},
                      {"remainders", remainders},
                      {"doubtful", launch.doubtful}};
  object["terms"] = std::move(table.rows);
  object["names"] = std::move(table.names);
  return text("{0}", json::Value(std::move(object)));
}

std::optional<Launch> decodeLaunch(llvm::StringRef encoded) {
  const auto value = llvm::expectedToOptional(json::parse(encoded));
  if (!value)
    return std::nullopt;
  json::Path::Root root;
  json::ObjectMapper object(*value, root);
  Launch launch;
  std::vector<std::string> names;
  std::vector<Numbers> rows;
  std::vector<Numbers> arguments;
  std::vector<Numbers> remainders;
  Numbers shape;
  Numbers conditions;
  if (!object || !object.map("terms", rows) || !object.map("names", names) ||
      !object.map("shape", shape) || !object.map("conditions", conditions) ||
      !object.map("arguments", arguments) || !object.map("remainders", remainders) ||
      !object.map("doubtful", launch.doubtful))
    return std::nullopt;
  std::vector<TermRef> terms{nullptr};
  const auto termsOf = [&](llvm::ArrayRef<std::uint64_t> numbers) {
    std::vector<TermRef> found;
    found.reserve(numbers.size());
    for (const std::uint64_t number : numbers)
      found.push_back(terms.at(number));
    return found;
  };
  for (const auto [row, name] : llvm::zip(rows, names))
    terms.push_back(std::make_shared<Term>(
        static_cast<Term::Op>(row.at(0)), llvm::bit_cast<double>(row.at(1)), name,
        termsOf(llvm::ArrayRef(row).drop_front(TermTable::kFields)), row.at(2), terms.at(row.at(5)),
        row.at(3) != 0, row.at(4) != 0, row.at(6) != 0));
  for (const auto [side, term] :
       llvm::zip(llvm::concat<TermRef>(launch.grid, launch.block), termsOf(shape)))
    side = term;
  launch.sharedBytes = termsOf(shape).back();
  launch.conditions = termsOf(conditions);
  for (const Numbers &argument : arguments)
    launch.arguments[{static_cast<unsigned>(argument.at(0)), argument.at(1)}] =
        terms.at(argument.at(2));
  const auto rests = std::make_shared<std::vector<Remainder>>();
  for (const Numbers &rest : remainders)
    rests->push_back({terms.at(rest.at(0)), terms.at(rest.at(1)), terms.at(rest.at(2))});
  launch.remainders = rests;
  return launch;
}

} // namespace lanelint
