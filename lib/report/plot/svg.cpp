#include "report/plot/svg.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/lettering.hpp"
#include "report/plot/marks.hpp"

namespace tenon {
namespace {

// In pixels. Across an A4 page, the smallest type is about 6.5 points.
constexpr double kPageWidth = 840;
constexpr double kWidestPanel = 640;
constexpr double kTickSize = 11;
constexpr double kLabelSize = 12;
constexpr double kLine = 18;
constexpr double kGap = 14;
constexpr double kSwatch = 28;
constexpr double kCategoryHeight = 20;
// Over the size of the type, on average. font-size-adjust scales a stand-in font to Helvetica's
// width.
constexpr double kLetterWidth = 0.54;

double text_width(std::string_view text, double size) {
  return kLetterWidth * size * static_cast<double>(width_of(text));
}

// Text that is too long for its room gets smaller type and then loses its middle.
std::string text_at(double x, double y, std::string_view text, double size, double room,
                    std::string_view attributes) {
  if (text.empty()) return "";
  size = std::clamp(size * room / text_width(text, size), 0.8 * size, size);
  const std::string shown = shortened(text, std::lround(room / (kLetterWidth * size)));
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" font-size="{:.3g}" {}>{}{}</text>)", x, y, size,
                     attributes, escaped(shown),
                     shown == text ? "" : "<title>" + escaped(text) + "</title>");
}

constexpr const char* kFromLeft = R"(text-anchor="start")";
constexpr const char* kCentred = R"(text-anchor="middle")";
constexpr const char* kFromRight = R"(text-anchor="end")";

// Sizes that all panels share, so that their frames line up.
struct PanelGrid {
  int columns;
  double cell_width;
  double height;  // of a plotting area
  int y_ticks;
};

// The room around the plotting areas of one row or one column.
struct Margins {
  double before = 0;
  double after = 0;
};

int columns_for(int panels) {
  if (panels == 4) return 2;
  return panels > 9 ? 4 : std::clamp(panels, 1, 3);
}

PanelGrid grid_of(const Figure& figure) {
  const int count = static_cast<int>(figure.panels.size());
  const int columns = figure.columns > 0 ? figure.columns : columns_for(count);
  const double cell_width = std::min(kPageWidth / columns, kWidestPanel);
  double height = cell_width * (figure.aspect > 0 ? figure.aspect : columns == 3 ? 0.6 : 0.52);
  size_t categories = 0;
  for (const Panel& panel : figure.panels) {
    categories = std::max(categories, panel.y.categories.size());
  }
  if (categories > 0 && figure.aspect == 0) {
    height = std::max(kCategoryHeight * static_cast<double>(categories), 180.0);
  }
  return {columns, cell_width, height, std::clamp(static_cast<int>(height / 32), 3, 6)};
}

double widest(const std::vector<Tick>& ticks) {
  double width = 0;
  for (const Tick& tick : ticks) width = std::max(width, text_width(tick.label, kTickSize));
  return width;
}

// Fewer ticks where their labels would touch.
std::vector<Tick> ticks_across(const Canvas& canvas) {
  for (int at_most = std::clamp(static_cast<int>(canvas.width / 45), 2, 8);; --at_most) {
    std::vector<Tick> ticks = canvas.across.ticks(at_most);
    const double needed = (widest(ticks) + kGap) * static_cast<double>(ticks.size());
    if (at_most == 2 || needed <= canvas.width) return ticks;
  }
}

// Grid lines and all the lettering, from the plotting area's top left.
std::string draw_frame(const Panel& panel, const Canvas& canvas, int y_ticks, double left) {
  std::string lines;
  // A long title starts over the margin.
  const double overhang = std::clamp(text_width(panel.title, kLabelSize) - canvas.width, 0.0, left);
  std::string text = text_at(-overhang, -7, panel.title, kLabelSize, canvas.width + overhang,
                             R"(text-anchor="start" font-weight="600")");
  const std::vector<Tick> across = ticks_across(canvas);
  for (const Tick& tick : across) {
    const double x = canvas.x(tick.value);
    lines += fmt::format("M{:.1f} 0v{:.1f}", x, canvas.height);
    text +=
        text_at(x, canvas.height + 14, tick.label, kTickSize,
                panel.x.categories.empty() ? canvas.width : canvas.width / across.size(), kCentred);
  }
  const double label_room = panel.y.label.empty() ? 0 : kLine;
  const double between = panel.y.categories.empty() ? 0 : 0.5;  // lines part the categories
  for (const Tick& tick : canvas.up.ticks(y_ticks)) {
    const double y = canvas.y(tick.value);
    lines += fmt::format("M0 {:.1f}h{:.1f}", canvas.y(tick.value - between), canvas.width);
    text += text_at(-5, y + 4, tick.label, kTickSize, left - label_room - 5, kFromRight);
  }
  text += text_at(canvas.width / 2, canvas.height + (panel.x.ticks ? 31 : 15), panel.x.label,
                  kLabelSize, canvas.width, kCentred);
  text += text_at(-canvas.height / 2, kLabelSize - left, panel.y.label, kLabelSize,
                  canvas.height + kLine, R"x(text-anchor="middle" transform="rotate(-90)")x");
  return fmt::format(
      R"(<path stroke="#e8e8e8" d="{}"/><path fill="none" stroke="#888" d="M0 0v{:.1f}h{:.1f}"/>{})",
      lines, canvas.height, canvas.width, text);
}

// A nested svg element cuts off what lies outside it, without needing an identifier.
std::string draw_area(const Panel& panel, const Canvas& canvas) {
  constexpr double kBleed = 4;  // so that a symbol on a limit is whole
  std::string out = fmt::format(
      R"(<svg x="{0}" y="{0}" width="{1:.1f}" height="{2:.1f}" viewBox="{0} {0} {1:.1f} {2:.1f}">)",
      -kBleed, canvas.width + 2 * kBleed, canvas.height + 2 * kBleed);
  for (const Marks& marks : panel.marks) out += draw_marks(marks, canvas);
  return out + "</svg>";
}

std::string group_at(double x, double y, std::string_view content) {
  return fmt::format("<g transform=\"translate({:.1f} {:.1f})\">{}</g>\n", x, y, content);
}

// A miniature of the marks, within the unit square.
Marks swatch_of(const Marks& marks) {
  using Kind = Marks::Kind;
  const Kind kind = marks.kind;
  const Series& series = marks.series;
  const std::vector<double> middle =
      marks.x.empty() || marks.y.empty() ? std::vector<double>() : std::vector{0.5};
  if (kind == Kind::ribbon) return {kind, series, {0, 1}, {}, {0, 0}, {1, 1}};
  if (kind == Kind::bars) return {kind, series, {0.5}, {1}};
  if (kind == Kind::intervals) return {kind, series, {0.5}, middle, {0}, {1}};
  if (kind == Kind::spans) return {kind, series, middle, {0.5}, {0}, {1}};
  if (kind == Kind::points) return {kind, series, {0.5}, {0.5}};
  if (kind == Kind::cloud) return {kind, series, {0.2, 0.4, 0.6, 0.8}, {0.3, 0.7, 0.4, 0.6}};
  if (kind == Kind::trace) return {kind, series, evenly_spaced(0, 1, 6), {.5, 1, .1, .8, 0, .5}};
  return {Kind::line, series, {0, 1}, {0.5, 0.5}};
}

// One small panel for each label, in order of appearance.
std::vector<Panel> legend_of(const Figure& figure) {
  const Axis unit = {.from = 0, .to = 1};
  std::vector<Panel> keys;
  for (const Panel& panel : figure.panels) {
    for (const Marks& marks : panel.marks) {
      if (marks.series.label.empty()) continue;
      auto key = std::find_if(keys.begin(), keys.end(),
                              [&](const Panel& each) { return each.title == marks.series.label; });
      if (key == keys.end()) key = keys.insert(key, {marks.series.label, unit, unit});
      const auto same_kind = [&](const Marks& each) { return each.kind == swatch_of(marks).kind; };
      if (std::none_of(key->marks.begin(), key->marks.end(), same_kind)) {
        key->marks.push_back(swatch_of(marks));
      }
    }
  }
  return keys;
}

Canvas canvas_of(const Panel& panel, double width, double height) {
  return {Ruler(panel, Ruler::Direction::across), Ruler(panel, Ruler::Direction::up), width,
          height};
}

// Each of these two draws from `top` down, and returns where it ends.
double draw_legend(const Figure& figure, double width, double top, std::string& out) {
  double x = kGap;
  const std::vector<Panel> keys = legend_of(figure);
  for (const Panel& key : keys) {
    const double room = std::min(text_width(key.title, kLabelSize), width / 2);
    if (x + kSwatch + room + kGap > width) {
      x = kGap;
      top += kLine;
    }
    out += group_at(x, top,
                    draw_area(key, canvas_of(key, kSwatch, kLabelSize)) +
                        text_at(kSwatch + 6, 10, key.title, kLabelSize, room, kFromLeft));
    x += kSwatch + room + 2 * kGap;
  }
  return keys.empty() ? top : top + kLine + 4;
}

double draw_panels(const Figure& figure, const PanelGrid& grid, double top, std::string& out) {
  const size_t count = figure.panels.size();
  std::vector<Canvas> canvases;
  std::vector<double> left(grid.columns);
  std::vector<Margins> rows((count + grid.columns - 1) / grid.columns);
  for (size_t p = 0; p < count; ++p) {
    const Panel& panel = figure.panels[p];
    canvases.push_back(canvas_of(panel, 0, grid.height));
    const double ticks =
        std::min(widest(canvases[p].up.ticks(grid.y_ticks)), 0.45 * grid.cell_width);
    double& margin = left[p % grid.columns];
    margin = std::max({margin, kGap, ticks + 8 + (panel.y.label.empty() ? 0 : kLine)});
    Margins& row = rows[p / grid.columns];
    row.before = std::max(row.before, panel.title.empty() ? 6 : kLine + 4);
    row.after = std::max(row.after, 6 + kLine * (panel.x.ticks + !panel.x.label.empty()));
  }
  double width = grid.cell_width - kGap;
  for (const double margin : left) width -= margin / grid.columns;

  for (size_t p = 0; p < count; top += rows[(p - 1) / grid.columns].after) {
    top += rows[p / grid.columns].before;
    double x = 0;
    for (int column = 0; column < grid.columns && p < count; ++column, ++p) {
      const Panel& panel = figure.panels[p];
      canvases[p].width = width;
      x += left[column];
      if (!panel.marks.empty()) {
        out += group_at(x, top,
                        draw_frame(panel, canvases[p], grid.y_ticks, left[column]) +
                            draw_area(panel, canvases[p]));
      }
      x += width + kGap;
    }
    top += grid.height;
  }
  return top;
}

}  // namespace

std::string render_svg(const Figure& figure, std::string_view title) {
  const PanelGrid grid = grid_of(figure);
  const double width = grid.cell_width * grid.columns;
  std::string body;
  const double height = draw_panels(figure, grid, draw_legend(figure, width, 6, body), body);
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{0:.0f}" height="{1:.0f}" )"
      R"(viewBox="0 0 {0:.0f} {1:.0f}" font-family="Helvetica,Arial,sans-serif" fill="#222" )"
      R"(style="font-size-adjust:ch-width .556" stroke-linejoin="round"><title>{2}</title><desc>{3}</desc>)"
      "\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{4}</svg>\n",
      width, height, escaped(title), escaped(figure.caption), body);
}

}  // namespace tenon
