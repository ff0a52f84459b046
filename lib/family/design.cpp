#include "family/design.hpp"

namespace tenon {
namespace {

std::vector<Design::Column> take_each(const std::vector<Design::Column>& columns,
                                      std::span<const int32_t> rows) {
  std::vector<Design::Column> taken;
  for (const Design::Column& column : columns) {
    taken.push_back({column.index, take_rows(column.values, rows)});
  }
  return taken;
}

std::vector<Design::Lookup> take_each(const std::vector<Design::Lookup>& lookups,
                                      std::span<const int32_t> rows) {
  std::vector<Design::Lookup> taken;
  for (const Design::Lookup& lookup : lookups) {
    taken.push_back({take_rows(lookup.index, rows), take_rows(lookup.values, rows)});
  }
  return taken;
}

}  // namespace

Design take_rows(const Design& design, std::span<const int32_t> rows) {
  return {.offset = take_rows(design.offset, rows),
          .fixed = take_each(design.fixed, rows),
          .lookup = take_each(design.lookup, rows),
          .subject = take_each(design.subject, rows),
          .cluster = take_each(design.cluster, rows)};
}

void scale_rows(Design& design, std::span<const double> factors) {
  const auto scale = [factors](std::vector<double>& values) {
    for (size_t row = 0; row < values.size(); ++row) values[row] *= factors[row];
  };
  scale(design.offset);
  for (Design::Column& column : design.fixed) scale(column.values);
  for (Design::Lookup& lookup : design.lookup) scale(lookup.values);
  for (Design::Column& column : design.subject) scale(column.values);
  for (Design::Lookup& lookup : design.cluster) scale(lookup.values);
}

}  // namespace tenon
