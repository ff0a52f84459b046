#include "report/plot/marks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace tenon {
namespace {

struct Pen {
  const char* colour;
  const char* dashes;
  const char* symbol;  // a path from its centre
};

constexpr const char* kDisc = "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0z";
constexpr const char* kSquare = "m-2.7-2.7h5.4v5.4h-5.4z";
constexpr const char* kTriangle = "m0-3.8l3.5 6h-7z";
constexpr const char* kDiamond = "m0-3.8l3.8 3.8-3.8 3.8-3.8-3.8z";
constexpr const char* kWedge = "m0 3.8l3.5-6h-7z";
constexpr const char* kPlus = "m-3.5 0h7m-3.5-3.5v7";
constexpr const char* kCross = "m-3-3l6 6m0-6l-6 6";

// The colours are Okabe and Ito's, which stay distinct under every common colour blindness.
constexpr std::array<Pen, kDistinctStyles> kPens = {{
    {"#0072b2", "none", kDisc},
    {"#d55e00", "6 3", kSquare},
    {"#009e73", "2 2", kTriangle},
    {"#cc79a7", "8 2 2 2", kDiamond},
    {"#e69f00", "12 3", kWedge},
    {"#56b4e9", "4 2 1 2 1 2", kPlus},
}};

Pen pen_of(int style) {
  if (style == kDataStyle) return {"#222", "none", kDisc};
  if (style == kGuideStyle) return {"#777", "1.5 2.5", kDiamond};
  if (style == kAlarmStyle) return {"#000", "none", kCross};
  return kPens.at(std::abs(style) % kDistinctStyles);
}

// Positions are rounded to tenths of a pixel, and a point that repeats the last is left out, so a
// curve's size is bounded by its length on the page.
class PathData {
 public:
  // Continues the line, or starts one after a gap.
  void to(double x, double y) {
    if (!std::isfinite(x) || !std::isfinite(y)) return lift();
    const std::array next = {tenths(x), tenths(y)};
    if (drawing_ && next == last_) return;
    text_ += drawing_ ? 'l' : 'M';
    append(next[0] - (drawing_ ? last_[0] : 0));
    text_ += ' ';
    append(next[1] - (drawing_ ? last_[1] : 0));
    last_ = next;
    drawing_ = true;
  }
  void lift() { drawing_ = false; }
  void segment(double x1, double y1, double x2, double y2) {
    to(x1, y1);
    to(x2, y2);
    lift();
  }
  void stamp(double x, double y, const char* shape) {
    to(x, y);
    if (drawing_) text_ += shape;
    lift();
  }

  std::string element(std::string_view attributes) const {
    return text_.empty() ? "" : fmt::format(R"(<path {} d="{}"/>)", attributes, text_);
  }

 private:
  static int tenths(double pixels) {
    constexpr double kFarOutside = 1e5;
    return static_cast<int>(std::lround(10 * std::clamp(pixels, -kFarOutside, kFarOutside)));
  }
  void append(int value) {
    if (value < 0) text_ += '-';
    std::array<char, 12> digits{};
    text_.append(
        digits.data(),
        std::to_chars(digits.data(), digits.data() + digits.size(), std::abs(value) / 10).ptr);
    if (value % 10 != 0) text_.append({'.', static_cast<char>('0' + std::abs(value) % 10)});
  }

  std::string text_;
  std::array<int, 2> last_{};
  bool drawing_ = false;
};

std::string stroke(const char* colour, double width, const char* dashes = "none") {
  return fmt::format(R"(fill="none" stroke="{}" stroke-width="{}" stroke-dasharray="{}")", colour,
                     width, dashes);
}

PathData curve(const Marks& marks, const Canvas& canvas) {
  PathData path;
  for (size_t i = 0; i < marks.x.size(); ++i) {
    const double x = canvas.x(marks.x[i]);
    if (marks.kind == Marks::Kind::steps && i > 0) path.to(x, canvas.y(marks.y.at(i - 1)));
    path.to(x, canvas.y(marks.y.at(i)));
  }
  return path;
}

// Out along the top and back along the bottom, for each run without a gap.
PathData ribbon(const Marks& marks, const Canvas& canvas) {
  const auto is_whole = [&](size_t i) {
    return i < marks.x.size() && std::isfinite(canvas.x(marks.x[i]) + canvas.y(marks.low.at(i)) +
                                               canvas.y(marks.high.at(i)));
  };
  PathData path;
  for (size_t first = 0, end = 0; first < marks.x.size(); first = ++end) {
    for (; is_whole(end); ++end) path.to(canvas.x(marks.x[end]), canvas.y(marks.high[end]));
    for (size_t i = end; i-- > first;) path.to(canvas.x(marks.x[i]), canvas.y(marks.low[i]));
    path.lift();
  }
  return path;
}

PathData bars(const Marks& marks, const Canvas& canvas) {
  const double half = 0.42 * bar_pitch(marks);
  const double base = std::min(canvas.height, canvas.y(0));
  PathData path;
  for (size_t i = 0; i < marks.x.size(); ++i) {
    const double left = canvas.x(marks.x[i] - half);
    const double right = canvas.x(marks.x[i] + half);
    path.to(left, base);
    path.to(left, canvas.y(marks.y.at(i)));
    path.segment(right, canvas.y(marks.y[i]), right, base);
  }
  return path;
}

PathData whiskers(const Marks& marks, const Canvas& canvas) {
  PathData path;
  for (size_t i = 0; i < marks.low.size(); ++i) {
    if (marks.kind == Marks::Kind::spans) {
      const double y = canvas.y(marks.y.at(i));
      path.segment(canvas.x(marks.low[i]), y, canvas.x(marks.high.at(i)), y);
    } else {
      const double x = canvas.x(marks.x.at(i));
      path.segment(x, canvas.y(marks.low[i]), x, canvas.y(marks.high.at(i)));
    }
  }
  return path;
}

PathData stamps(const Marks& marks, const Canvas& canvas, const char* shape) {
  PathData path;
  for (size_t i = 0; i < std::min(marks.x.size(), marks.y.size()); ++i) {
    path.stamp(canvas.x(marks.x[i]), canvas.y(marks.y[i]), shape);
  }
  return path;
}

PathData rules(const Marks& marks, const Canvas& canvas) {
  PathData path;
  for (const double x : marks.x) path.segment(canvas.x(x), 0, canvas.x(x), canvas.height);
  for (const double y : marks.y) path.segment(0, canvas.y(y), canvas.width, canvas.y(y));
  return path;
}

}  // namespace

std::string draw_marks(const Marks& marks, const Canvas& canvas) {
  using Kind = Marks::Kind;
  const Pen pen = pen_of(marks.series.style);
  const auto fill = [&](double opacity) {
    return fmt::format(R"(fill="{}" fill-opacity="{}")", pen.colour, opacity);
  };
  switch (marks.kind) {
    case Kind::ribbon:
      return ribbon(marks, canvas).element(fill(0.18));
    case Kind::bars:
      return bars(marks, canvas).element(fill(0.6));
    case Kind::horizontal_rule:
    case Kind::vertical_rule:
      return rules(marks, canvas).element(stroke(pen.colour, 1.2, pen.dashes));
    case Kind::line:
    case Kind::steps:
      return curve(marks, canvas)
          .element(stroke(pen.colour, marks.series.style < 0 ? 1.3 : 1.8, pen.dashes));
    case Kind::trace:
      return curve(marks, canvas).element(stroke(pen.colour, 0.7) + R"( stroke-opacity=".8")");
    case Kind::cloud:
      return stamps(marks, canvas, "h0")
          .element(stroke(pen.colour, 2.4) + R"( stroke-opacity=".4" stroke-linecap="round")");
    case Kind::intervals:
    case Kind::spans:
    case Kind::points:
      break;
  }
  return whiskers(marks, canvas).element(stroke(pen.colour, 1.4)) +
         stamps(marks, canvas, pen.symbol)
             .element(fmt::format(R"(fill="{0}" stroke="{0}")", pen.colour));
}

}  // namespace tenon
