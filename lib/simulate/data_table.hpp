// Simulated tables, as a model reads them and as files. A frame's name is origin.table, and each of
// its columns is labels if it has codes, and else numbers.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "table/frame.hpp"
#include "table/table.hpp"

namespace tenon {

// Without columns yet; its lines count from 1.
Frame numbered_frame(std::string name, size_t rows);
// Adds the column, in place of any other of its name.
Column& set_column(Frame& frame, Column column);

Table to_table(const Frame& frame);
std::vector<Table> to_tables(std::span<const Frame> frames);

// UTF-8 that reads back exactly: labels are as typed, and missing cells are empty. A byte order
// mark tells a model with an `encoding` key that this file is not in that encoding.
std::string to_csv(const Frame& frame, bool byte_order_mark);

}  // namespace tenon
