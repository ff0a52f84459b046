// The model's tables, linked by subject, and where each outcome finds each of its cells.
#pragma once

#include <deque>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/data/needs.hpp"
#include "table/table.hpp"

namespace tenon {

struct LinkedTable {
  Cells cells;
  std::vector<int32_t> subject{};  // per row, -1 if missing; empty without a `subject` key
};

// One column, row by row of an outcome's table.
struct ColumnSource {
  const ColumnNeed* need;
  const LinkedTable* table;
  const CellColumn* own;                // or null, if the table lacks it
  const std::vector<Cell>* by_subject;  // what stands in for a blank or absent cell; or null

  bool may_be_missing() const { return !own || own->has_missing(); }
  Cell at(int32_t row) const {
    const Cell cell{own, row};
    if (!by_subject || !cell.missing() || table->subject[row] < 0) return cell;
    return (*by_subject)[table->subject[row]];
  }
};

// Subjects are numbered here as they first appear.
class Sources {
 public:
  Sources(const Spec& spec, const std::vector<OutcomeNeeds>& needs, std::span<const Table> given,
          int threads = 1);
  Sources(const Sources&) = delete;
  Sources& operator=(const Sources&) = delete;

  const std::vector<std::string>& subjects() const { return subjects_; }
  const LinkedTable& table(int outcome) const { return *table_of_[outcome]; }
  // In the order of the outcome's needs, without an optional column that its table lacks.
  const std::vector<ColumnSource>& columns(int outcome) const { return columns_[outcome]; }
  const std::vector<std::string>& notes() const { return notes_; }

  // Per subject, its one value of a column, from the first table that gives it exactly one.
  std::vector<Cell> stored_once(const ColumnNeed& need) const;
  // Hands over the columns that were read, which ends its use.
  std::vector<Table> take_tables() &&;

 private:
  void read_tables(const std::vector<OutcomeNeeds>& needs, std::span<const Table> given,
                   int threads);
  void link_subjects();
  void add_source(int outcome, const ColumnNeed& need);
  const std::vector<Cell>& shared_values(const ColumnNeed& need, const LinkedTable& user);
  void note(const std::string& sentence);

  const Spec& spec_;
  std::deque<LinkedTable> tables_;
  std::vector<const LinkedTable*> table_of_;
  std::vector<std::string> subjects_;
  std::map<std::string, std::vector<Cell>> shared_;
  std::vector<std::vector<ColumnSource>> columns_;
  std::vector<std::string> notes_;
};

}  // namespace tenon
