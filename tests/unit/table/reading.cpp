#include <algorithm>
#include <charconv>
#include <cmath>
#include <random>

#include "support/test.hpp"
#include "table/cell_text.hpp"
#include "table/interpret.hpp"
#include "table/table.hpp"

using namespace tenon;

namespace {

using Labels = std::vector<std::string>;
using Numbers = std::vector<double>;

Column column_of(const Table& table, const ReadRequest& request, ColumnUse use = {.alone = true}) {
  const Cells cells = table.read(request);
  std::vector<Cell> all;
  for (int row = 0; row < cells.rows(); ++row) all.push_back({cells.find("y"), row});
  return interpret("y", all, use);
}

Column y_of(const std::string& csv, ColumnUse use = {.alone = true}) {
  return column_of(Table::from_csv("t.csv", csv), {{"id", "y"}}, use);
}

std::string csv_of(const Labels& cells) {
  std::string csv = "id,y\n";
  for (const std::string& cell : cells) csv += "1,\"" + cell + "\"\n";
  return csv;
}

}  // namespace

TEST(every_way_of_saving_gives_the_same_numbers) {
  for (const char* csv : {
           "id,y\n1,1.5\n2,-0.001\n",
           "id,y\n1,+1.5\n2,-1E-3",
           "\xEF\xBB\xBFid,y\r\n1,1.5\r\n2,-.001\r\n",
           "id,y\r1,1.5\r2,-0.001\r",
           "id;y\n1;1,5\n2;-0,001\n",
           "sep=;\nid;y;weight, kg, dry\n1;1,5;\n2;-0,001;\n",
           "id\tnote\ty\n1\t\t1.5\n\t\t\n2\t\t-0.001\n",
           "\"id\",\"y\"\n\"1\",\"1,5\"\n\"2\",\"-0,001\"\n",
           "Trial 7, \"final\n\ny\n,,\nid,y,,\n\n1,1.5,,\n,,,\n2,-0.001,,,,\n\n",
           " ID , Y \n1, 1.5 \n2,\xC2\xA0-0.001\n",
           "id,Y,y\n1,junk,1.5\n2,junk,-0.001\n",
           "\"\",\"id\",\"y\"\n\"1\",1,1.5\n\"2\",2,-0.001\n",
           "\"id\",\"y\"\n\"a\",1,1.5\n\"b\",2,-0.001\n",
           "id,y\n1,1.5,\n2,-0.001,\n",
           "id,x,x,y\n1,5\" tall,<3,1.5\n2,é,12 mg,-0.001\n",
           "id,\"a\nb\",y\n1,\"two, \"\"long\"\"\nlines\",1.5\n2,,-0.001\n",
       }) {
    tenon::test::check(y_of(csv).numbers == Numbers{1.5, -0.001}, csv, __FILE__, __LINE__);
  }
}

TEST(a_lone_column_is_not_split_at_its_decimal_commas) {
  CHECK(column_of(Table::from_csv("t", "y\n1,5\n2,25\n"), {{"y"}}).numbers == Numbers{1.5, 2.25});
  CHECK(column_of(Table::from_csv("t", "\"y\"\n\"1\",5\n"), {{"y"}}).numbers == Numbers{5});
}

TEST(composed_and_decomposed_text_is_equal) {
  // Accents in either order, a Korean syllable and its letters, and the angstrom sign.
  const Labels cells = {
      "caf\u00e9", "cafe\u0301",         "\u1ec7", "e\u0302\u0323", "e\u0323\u0302",
      "\ud55c",    "\u1112\u1161\u11ab", "\u00c5", "\u212b",        "x\u00b2",
      "x2"};
  const Labels levels = {"caf\u00e9", "x2", "x\u00b2", "\u00c5", "\u1ec7", "\ud55c"};
  CHECK(y_of(csv_of(cells)).labels == levels);
  std::vector<const char*> texts;
  for (const std::string& cell : cells) texts.push_back(cell.c_str());
  Table table("t");
  table.add_text("y", texts);
  CHECK(column_of(table, {{"y"}}).labels == levels);
  table.add_text("\u00e9", texts);
  CHECK_ERROR(table.add_text("e\u0301", texts), "one of that name");

  const Table file = Table::from_csv("t", "e\u0301;y\ninde\u0301fini;a\u037eb\n");
  const Cells read = file.read({{"\u00e9", "y"}, {}, "", Labels{"ind\u00e9fini"}});
  CHECK(read.find("\u00e9")->text(0).empty());
  CHECK(read.find("y")->text(0) == "a;b");  // Greek's question mark splits no fields
}

TEST(threads_change_neither_cells_nor_errors) {
  const auto read = [](const std::string& csv, int threads) {
    return Table::from_csv("t.csv", csv).read({.required = {"id", "y"}, .threads = threads});
  };
  // With a line end in each quotation, a cut between lines is likely to fall inside one.
  for (const std::string note : {"plain", "\"a,b\"", "\"\n\n\n7,8,9\n\""}) {
    std::string csv = "id,note,y\n";
    int rows = 0;
    for (; csv.size() < 900'000; ++rows) {
      csv += std::to_string(rows) + "," + note + (rows % 7 ? ",1.5\n" : ",NA\n\n");
    }
    const Cells one = read(csv, 1), many = read(csv, 3);
    CHECK(one.rows() == rows && one.origin->lines == many.origin->lines);
    for (size_t k = 0; k < 2; ++k) {
      CHECK(one.columns[k].characters == many.columns[k].characters);
      CHECK(one.columns[k].offsets == many.columns[k].offsets);
    }
    const std::string line = "line " + std::to_string(std::ranges::count(csv, '\n') + 1) + ":";
    CHECK_ERROR(read(csv + "1,2,3,4\n", 3), line.c_str(), "lies past");
    CHECK_ERROR(read(csv + "1,\"2,3", 3), line.c_str(), "unclosed");
  }
}

TEST(other_encodings_need_the_key) {
  const Table latin = Table::from_csv("t.csv", "id,y\r\n1,a\r\n2,caf\xE9\r\n");
  CHECK_ERROR(column_of(latin, {{"y"}}), "t.csv, line 3", "encoding");
  CHECK(column_of(latin, {{"y"}, {}, "windows-1252"}).labels == Labels{"a", "café"});
  CHECK_ERROR(column_of(latin, {{"y"}, {}, "klingon"}), "klingon");
  CHECK_ERROR(column_of(latin, {{"y"}, {}, "UTF-8//IGNORE"}), "not known");
  CHECK(column_of(Table::from_csv("t.csv", "y\nba"), {{"y"}, {}, "windows-1258"}).labels ==
        Labels{"ba"});

  const Table wide = Table::from_csv("t.csv", std::string("\xFF\xFEy\0\n\0\x37\0", 8));
  CHECK_ERROR(column_of(wide, {{"y"}}), "UTF-16");
  CHECK(column_of(wide, {{"y"}, {}, "UTF-16"}).numbers == Numbers{7});
}

TEST(bad_shapes_are_refused) {
  CHECK_ERROR(y_of("id,y\n1,2\n2,3,4\n"), "line 3", "\"4\"", "past");
  CHECK_ERROR(y_of("id,y\n1,2,5\n2,3\n"), "line 2", "\"5\"", "past");
  CHECK_ERROR(y_of("id,y,y\n1,2,3\n"), "\"y\" heads two columns");
  CHECK_ERROR(y_of("id,Y, Y\n1,2,3\n"), "two columns");
  CHECK_ERROR(y_of("title\nid;yy;z\n1;2;3\n"), "no column \"y\"", "Did you mean \"yy\"");
  CHECK_ERROR(y_of(""), "empty");
  CHECK_ERROR(y_of("id,y,note\n1,2,\"open\n2,3,x\n"), "line 2", "quotation");
  CHECK_ERROR(y_of("id,y,note\n1,2,\"open\n2,3,\"b\"\n3,4,c\n"), "line 2", "quotation");
  CHECK_ERROR(Table::from_file("t", "no such folder/t.csv"), "no such folder/t.csv");
}

TEST(an_error_gives_the_line_the_column_and_the_cell) {
  const std::string csv = "title\nid,y,note\n1,2,\"a\nb\"\n\n2,3,\n3,oops,\n";
  CHECK_ERROR(y_of(csv), "t.csv, line 7, column \"y\"", "\"oops\"");
  try {
    y_of(csv);
  } catch (const Error& error) {
    CHECK(error.place().table == "t.csv" && error.place().row == 7 && error.place().column == "y");
  }
}

TEST(digit_grouping_is_never_guessed) {
  CHECK_ERROR(y_of(csv_of({"850", "1,234"})), "line 3", "two ways");
  CHECK_ERROR(y_of(csv_of({"1.5", "1,234"})), "decimal point");
  CHECK_ERROR(y_of(csv_of({"1,234.5"})), "not a number");
  CHECK_ERROR(y_of(csv_of({"1 234"})), "not a number");
  CHECK_ERROR(y_of("id;y\n1;850\n2;1.234\n"), "two ways");
  CHECK(y_of(csv_of({"0,125", "1,234"})).numbers == Numbers{0.125, 1.234});
  CHECK(y_of("id;y\n0,5;1,234\n").numbers == Numbers{1.234});
  CHECK(y_of("id,y\n1,1.234\n").numbers == Numbers{1.234});
}

TEST(quantities_and_mixtures_are_not_factors_unless_asked) {
  for (const char* cell : {"<0.5", "45%", "12 mg", "12mg", "2020-01-05", "5/1/20", "05JAN2020",
                           "Jan 5, 2020", "$12", "10:30", "#VALUE!"}) {
    CHECK_ERROR(y_of(csv_of({"none", cell})), "line 3", cell, "factor(y)");
    CHECK(y_of(csv_of({"none", cell}), {.levels = true}).labels.size() == 2);
  }
  CHECK_ERROR(y_of(csv_of({"a", "b", "3"})), "line 4", "\"3\"");
  CHECK_ERROR(y_of(csv_of({"950", "1 200", "1 400"})), "line 3", "\"1 200\" is not a number");
  const Labels declared = {"3", "a"};
  CHECK(y_of(csv_of({"a", "3"}), {.alone = true, .declared = &declared}).codes[0] == 1);
  CHECK_ERROR(y_of(csv_of({"b"}), {.alone = true, .declared = &declared}), "\"b\"", "[levels]");
}

TEST(odd_levels_stay_distinct_and_in_byte_order) {
  const Labels levels = {"18-39", "5-FU", ">=65", "HER2+", "HER2-", "a,b", "x]", "é"};
  CHECK(y_of(csv_of({levels.rbegin(), levels.rend()})).labels == levels);
}

TEST(labels_are_as_typed_and_sort_as_numbers) {
  CHECK(y_of(csv_of({"10", "7", " 007 ", "-1"}), {.labels = true}).labels ==
        Labels{"-1", "007", "7", "10"});
}

TEST(levels_that_look_alike_are_refused) {
  CHECK_ERROR(y_of(csv_of({"Dead", "alive", "dead"})), "\"Dead\"", "\"dead\"", "\"alive\"");
  CHECK_ERROR(y_of(csv_of({"high dose", "high  dose"})), "spacing");
  CHECK_ERROR(y_of(csv_of({"Élan", "élan"})), "case");
  CHECK_ERROR(y_of(csv_of({"10", "20", "20.0"}), {.levels = true}), "\"20\" and \"20.0\"");
  CHECK(y_of(csv_of({"1", "10", "1.10", "1.1"}), {.levels = true}).labels.size() == 4);
}

TEST(true_and_false_are_numbers_and_levels) {
  const Column column = y_of(csv_of({"true", "FALSE", "TRUE"}));
  CHECK(column.numbers == Numbers{1, 0, 1} && column.labels == Labels{"FALSE", "TRUE"});
}

TEST(missing_values_have_many_spellings_which_na_replaces) {
  const Labels usual = {"", "NA", "nan", "n/a", "#N/A", "Null", "MISSING", ".", ".A", ".z"};
  for (const double value : y_of(csv_of(usual)).numbers) CHECK(std::isnan(value));
  CHECK(std::isnan(y_of("id,y\n1\n2,3\n").numbers[0]));

  const Table table = Table::from_csv("t", csv_of({"-999", "-999.0", "", "NA", "EU"}));
  const Column column = column_of(table, {.required = {"y"}, .na = Labels{"-999"}});
  CHECK(column.codes == std::vector<int32_t>{-1, -1, -1, 1, 0});
}

TEST(arrays_are_copied_and_read_by_the_same_rules) {
  Numbers values = {1e15, 7, NAN, -999, 0.5};
  Table table("t");
  table.add_numbers("Y", values);
  values[1] = 8;
  const Column column =
      column_of(table, {.required = {"y"}, .na = Labels{"-999"}}, {.labels = true});
  CHECK(column.labels == Labels{"0.5", "7", "1000000000000000"});
  CHECK(column.codes == std::vector<int32_t>{2, 1, -1, -1, 0});
  CHECK_ERROR(table.add_numbers("Y", values), "one of that name");
  CHECK_ERROR(table.add_numbers("z", Numbers{1}), "1 row");

  Table text("t");
  text.add_text("y", std::vector<const char*>{" 1.5", nullptr, "NA", "x", "2"});
  CHECK_ERROR(column_of(text, {{"y"}}), "t, row 4", "\"x\"");
  CHECK_ERROR(text.add_text("z", std::vector<const char*>{"\xE9"}), "UTF-8");
}

TEST(short_decimals_round_as_the_standard_library_does) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 100000; ++i) {
    std::string text = std::to_string(random() >> (random() % 64));
    text.insert(random() % (text.size() + 1), ".");
    double expected = 0;
    std::from_chars(text.data(), text.data() + text.size(), expected);
    CHECK(parse_number(text) == expected);
  }
  for (const char* text : {"", ".", "-", "+-1", "--1", "1e", "0x10", "1.2.3", "nan", "1e999"}) {
    CHECK(!parse_number(text));
  }
}

TEST(a_whole_number_is_labelled_by_its_plain_digits) {
  CHECK(number_label(-0.0) == "0" && number_label(-12) == "-12" && number_label(0.1) == "0.1");
  CHECK(number_label(0x1p62) == "4611686018427387904");
  CHECK(number_label(0x1p63) == "9223372036854775808");
}
