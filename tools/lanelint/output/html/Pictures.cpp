#include "tools/lanelint/output/html/Pictures.h"

#include "core/Text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>
#include <map>
#include <set>

namespace lanelint::html {

using llvm::StringRef;

namespace {

constexpr double kWidth = 500;
/// The labels of the rows stand to the left of the grid.
constexpr double kLeft = 76;
constexpr double kGrid = 416;
constexpr double kLanesTop = 16;
constexpr double kRow = 12;
/// Where the lines from the lanes end.
constexpr double kTargetsTop = 78;

/// The classes of page.css, in the order in which they are painted.
enum class Ink : std::uint8_t { Empty, Wasted, Used, Lane, Seam, Wire, HotWire };
constexpr std::array kInkNames{"empty", "wasted", "used", "lane", "seam", "wire", "hot-wire"};

std::string number(double value) {
  const long tenths = std::lround(std::max(value, 0.0) * 10);
  return std::to_string(tenths / 10) + (tenths % 10 == 0 ? "" : "." + std::to_string(tenths % 10));
}

/// Has one path for each ink, because a browser copies every element for each use of a drawing.
class Canvas {
public:
  void box(Ink ink, double x, double y, double width, double height) {
    paths_[ink] +=
        text("M{0} {1}h{2}v{3}h-{2}z", number(x), number(y), number(width), number(height));
  }
  void line(Ink ink, double x, double y, double toX, double toY) {
    paths_[ink] += text("M{0} {1} {2} {3}", number(x), number(y), number(toX), number(toY));
  }
  /// `anchor` is "start", "middle" or "end".
  void label(StringRef anchor, double x, double y, StringRef words) {
    labels_ += text(R"(<text class="{0}" x="{1}" y="{2}">{3}</text>)", anchor, number(x), number(y),
                    words);
  }
  void rowLabel(double top, StringRef words) { label("end", kLeft - 7, top + 10, words); }

  /// The last row, below `top`.
  void legend(double top, StringRef used, StringRef wasted, StringRef remark = "") {
    box(Ink::Used, kLeft, top + 12, 10, 10);
    label("start", kLeft + 15, top + 21, used);
    box(Ink::Wasted, kLeft + 90, top + 12, 10, 10);
    label("start", kLeft + 105, top + 21, wasted);
    if (!remark.empty())
      label("end", kLeft + kGrid, top + 21, remark);
    height_ = top + 28;
  }

  [[nodiscard]] double height() const { return height_; }
  [[nodiscard]] std::string markup() const {
    std::string all;
    for (const auto &[ink, path] : paths_)
      all += text(R"(<path class="{0}" d="{1}"/>)", kInkNames[static_cast<size_t>(ink)], path);
    return all + labels_;
  }

private:
  std::map<Ink, std::string> paths_;
  std::string labels_;
  double height_ = 0;
};

/// Cells of one size across the grid.
struct Columns {
  size_t count;

  [[nodiscard]] double pitch() const { return kGrid / static_cast<double>(count); }
  [[nodiscard]] double middle(size_t index) const {
    return kLeft + (static_cast<double>(index) + 0.5) * pitch();
  }
  void fill(Canvas &canvas, Ink ink, size_t index, double top, double height) const {
    canvas.box(ink, middle(index) - 0.42 * pitch(), top, 0.84 * pitch(), height);
  }
  void writeNumbers(Canvas &canvas, double y) const {
    for (const size_t index : std::set<size_t>{0, count / 2, count - 1})
      canvas.label("middle", middle(index), y, std::to_string(index));
  }
};

struct Words {
  std::string caption;
  /// What the drawing shows beyond the caption.
  std::string alternative;
};

std::vector<size_t> activeLanes(const Picture &picture) {
  std::vector<size_t> active;
  for (const auto [lane, value] : llvm::enumerate(picture.lanes))
    if (value >= 0)
      active.push_back(lane);
  return active;
}

std::string laneCount(size_t count) { return counted(static_cast<double>(count), "lane"); }

std::string costOf(const Picture &picture, StringRef unit) {
  return counted(picture.actual, unit) + (picture.actual > picture.ideal
                                              ? text(" where {0} would do", picture.ideal)
                                              : ", the fewest possible");
}

void drawLanes(Canvas &canvas, const Picture &picture) {
  const Columns lanes{picture.lanes.size()};
  canvas.rowLabel(kLanesTop, "lanes");
  lanes.writeNumbers(canvas, kLanesTop - 5);
  for (const auto [lane, value] : llvm::enumerate(picture.lanes))
    lanes.fill(canvas, value >= 0 ? Ink::Lane : Ink::Empty, lane, kLanesTop, kRow);
}

/// Below the banks there is a row for each wavefront, with the words that it serves.
Words drawBanks(Canvas &canvas, const Picture &picture) {
  constexpr double kStackTop = kTargetsTop + kRow + 6;
  constexpr double kTallestStack = 112;
  const Columns lanes{picture.lanes.size()};
  const Columns banks{picture.banks};
  const std::vector<size_t> active = activeLanes(picture);
  const auto wordsOf = [&](size_t lane) {
    const std::uint64_t address = picture.lanes[lane];
    return llvm::seq_inclusive(address / picture.unitBytes,
                               (address + picture.bytes - 1) / picture.unitBytes);
  };
  // By phase and bank, the distinct words.
  std::map<std::int64_t, std::map<size_t, std::set<std::uint64_t>>> phases;
  for (const size_t lane : active)
    for (const std::uint64_t word : wordsOf(lane))
      phases[picture.phases[lane]][word % picture.banks].insert(word);

  std::set<size_t> touched;
  std::vector<size_t> depths;
  for (const auto &stacks : llvm::make_second_range(phases)) {
    depths.push_back(0);
    for (const auto &[bank, words] : stacks) {
      touched.insert(bank);
      depths.back() = std::max(depths.back(), words.size());
    }
  }
  for (const size_t lane : active) {
    const size_t bank = *wordsOf(lane).begin() % picture.banks;
    canvas.line(phases[picture.phases[lane]][bank].size() > 1 ? Ink::HotWire : Ink::Wire,
                lanes.middle(lane), kLanesTop + kRow, banks.middle(bank), kTargetsTop);
  }
  canvas.rowLabel(kTargetsTop, "banks");
  for (size_t bank = 0; bank < picture.banks; ++bank)
    banks.fill(canvas, touched.contains(bank) ? Ink::Lane : Ink::Empty, bank, kTargetsTop, kRow);

  const auto rows = static_cast<double>(llvm::sum_of(depths));
  const double step = std::min(kRow, kTallestStack / rows);
  const double bottom = kStackTop + rows * step;
  canvas.box(Ink::Empty, kLeft, kStackTop, kGrid, rows * step);
  double top = kStackTop;
  for (const auto [stacks, depth] : llvm::zip(llvm::make_second_range(phases), depths)) {
    for (const auto &[bank, words] : stacks) {
      banks.fill(canvas, Ink::Used, bank, top, step);
      if (words.size() > 1)
        banks.fill(canvas, Ink::Wasted, bank, top + step,
                   static_cast<double>(words.size() - 1) * step);
    }
    top += static_cast<double>(depth) * step;
  }
  for (int row = 1; row < rows && step >= 3; ++row)
    canvas.line(Ink::Seam, kLeft, kStackTop + row * step, kLeft + kGrid, kStackTop + row * step);
  canvas.rowLabel(kStackTop - 1, "wavefront 1");
  if (rows > 1)
    canvas.rowLabel(bottom - kRow + 1, rounded(rows));
  banks.writeNumbers(canvas, bottom + 12);
  canvas.legend(bottom + 10, "first word", "replayed word",
                phases.size() > 1 ? text("served in {0} phases", phases.size()) : "");
  return {costOf(picture, "wavefront"),
          text("{0} on {1} of {2} banks, with up to {3} in one bank at a time",
               laneCount(active.size()), touched.size(), picture.banks,
               counted(static_cast<double>(*llvm::max_element(depths)), "word"))};
}

/// A sector is a column of its bytes. All have one size, so that the area is the traffic.
Words drawSectors(Canvas &canvas, const Picture &picture) {
  constexpr unsigned kLargestSector = 32;
  constexpr double kTall = 64;
  constexpr double kWide = 9;
  constexpr double kSpace = 1.5;
  constexpr double kBreak = 2.5;
  const Columns lanes{picture.lanes.size()};
  const std::vector<size_t> active = activeLanes(picture);
  std::map<std::uint64_t, std::vector<bool>> sectors;
  for (const size_t lane : active)
    for (unsigned byte = 0; byte < picture.bytes; ++byte) {
      const std::uint64_t address = static_cast<std::uint64_t>(picture.lanes[lane]) + byte;
      sectors.try_emplace(address / picture.unitBytes, picture.unitBytes)
          .first->second[address % picture.unitBytes] = true;
    }
  const auto followsGap = [&](std::uint64_t sector) {
    return sector != sectors.begin()->first && !sectors.contains(sector - 1);
  };
  const auto gaps = llvm::count_if(llvm::make_first_range(sectors), followsGap);
  const double natural =
      static_cast<double>(sectors.size()) * (kWide + kSpace) + static_cast<double>(gaps) * kBreak;
  const double scale = std::min(1.0, kGrid / natural);
  const double byteHeight = kTall / picture.unitBytes;
  const double bottom = kTargetsTop + kTall;

  std::map<std::uint64_t, double> middles;
  size_t usedBytes = 0;
  double x = kLeft + (kGrid - (natural - kSpace) * scale) / 2;
  for (const auto &[sector, used] : sectors) {
    if (followsGap(sector)) {
      const double middle = x + (kBreak - kSpace) * scale / 2;
      canvas.line(Ink::Wire, middle - 1.5, bottom + 9, middle + 1.5, bottom + 2);
      x += kBreak * scale;
    }
    for (unsigned first = 0, end = 0; first < used.size(); first = end) {
      while (end < used.size() && used[end] == used[first])
        ++end;
      canvas.box(used[first] ? Ink::Used : Ink::Wasted, x, kTargetsTop + first * byteHeight,
                 kWide * scale, (end - first) * byteHeight);
    }
    usedBytes += llvm::count(used, true);
    middles[sector] = x + kWide * scale / 2;
    x += (kWide + kSpace) * scale;
  }
  for (const size_t lane : active)
    canvas.line(Ink::Wire, lanes.middle(lane), kLanesTop + kRow,
                middles[picture.lanes[lane] / picture.unitBytes], kTargetsTop);
  const bool areLines = picture.unitBytes > kLargestSector;
  canvas.rowLabel(kTargetsTop + kTall / 2 - 13, areLines ? "lines of" : "sectors of");
  canvas.rowLabel(kTargetsTop + kTall / 2, counted(picture.unitBytes, "byte"));
  canvas.legend(bottom + 6, "used", "wasted", gaps > 0 ? "/ marks memory left out" : "");
  return {costOf(picture, areLines ? "cache line" : "sector"),
          text("{0} using {1} of the {2} bytes that are moved", laneCount(active.size()), usedBytes,
               sectors.size() * picture.unitBytes)};
}

/// A row for each side that the warp runs, with its active mask.
Words drawBranch(Canvas &canvas, const Picture &picture) {
  const Columns lanes{picture.lanes.size()};
  const std::vector<size_t> active = activeLanes(picture);
  std::map<std::int64_t, size_t> sides;
  for (const size_t lane : active)
    ++sides[picture.lanes[lane]];
  const double step = sides.size() > 4 ? 14 : 26;
  double top = kLanesTop + kRow + 10;
  std::vector<std::string> shares;
  for (const auto [side, count] : sides) {
    std::string name = text("way {0}", shares.size() + 1);
    if (sides.size() == 1)
      name = "one side";
    else if (sides.rbegin()->first == 1)
      name = side == 0 ? "true side" : "false side";
    canvas.rowLabel(top + (step - 4 - kRow) / 2, name);
    for (const size_t lane : active)
      lanes.fill(canvas, picture.lanes[lane] == side ? Ink::Used : Ink::Wasted, lane, top,
                 step - 4);
    shares.push_back(text("{0}: {1}", name, laneCount(count)));
    top += step;
  }
  canvas.legend(top - 4, "active", "waiting");
  return {sides.size() > 1 ? text("the warp runs {0} sides, one after the other", sides.size())
                           : "the warp runs one side only",
          llvm::join(shares, ", ")};
}

/// A merged report may hold a picture of no real warp, which would be drawn at any length.
bool isDrawable(const Picture &picture) {
  constexpr size_t kMostLanes = 128;
  constexpr unsigned kMostUnitsOfLane = 16;
  return picture.isComplete() && picture.lanes.size() <= kMostLanes &&
         !activeLanes(picture).empty() &&
         (picture.kind == Picture::Kind::Branch ||
          picture.bytes <= kMostUnitsOfLane * picture.unitBytes);
}

} // namespace

std::string Pictures::figure(const Picture &picture, StringRef title) {
  if (!isDrawable(picture))
    return "";
  Canvas canvas;
  drawLanes(canvas, picture);
  constexpr std::array kDrawers{drawBanks, drawSectors, drawBranch};
  const Words words = kDrawers[static_cast<size_t>(picture.kind)](canvas, picture);
  const auto [entry, isNew] = numbers_.try_emplace(canvas.markup(), numbers_.size());
  if (isNew)
    groups_ += text("<g id=\"p{0}\">{1}</g>\n", entry->second, entry->first());
  return text(
      R"(<figure><figcaption><b>{0}</b> {1}</figcaption>)"
      R"(<svg role="img" aria-label="{2}" viewBox="0 0 {3} {4}"><use href="#p{5}"/></svg></figure>)",
      title, words.caption, words.alternative, number(kWidth), number(canvas.height()),
      entry->second);
}

std::string Pictures::definitions() const {
  return R"(<svg id="drawings" aria-hidden="true"><defs>)"
         R"svg(<pattern id="hatch" width="4" height="4" patternUnits="userSpaceOnUse" )svg"
         R"svg(patternTransform="rotate(45)"><path class="hatch-ground" d="M0 0h4v4H0z"/>)svg"
         R"(<path class="hatch" d="M0 0h1.3v4H0z"/></pattern>)" +
         groups_ + "</defs></svg>\n";
}

} // namespace lanelint::html
