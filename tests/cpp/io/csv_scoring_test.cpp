#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>
#define WITH_GZFILEOP  // zlib-ng.h declares its file functions only on request
#include <zlib-ng.h>

#include <filesystem>
#include <fstream>

#include "hornbeam/csv.h"
#include "support/table_text.h"

namespace hornbeam {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class CsvScoring : public ::testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(path); }

  const std::string& save(const std::string& bytes) {
    std::ofstream(path, std::ios::binary) << bytes;
    return path;
  }
  std::string first_batch(const std::string& bytes) {
    return table_text(CsvBatches(save(bytes), schema, {}, {}).next().value_or(CsvBatch{}).table);
  }

  std::string path = ::testing::TempDir() + "csv_scoring_" + std::to_string(getpid());
  Schema schema{.columns = {"x", "town"},
                .features = {{"x", ColumnKind::number, 0, {}},
                             {"town", ColumnKind::category, 1, {"12", "NA", "Zürich"}}},
                .target = "y",
                .task = Task::classification,
                .classes = {"no", "yes"}};
  Notices notices;
};

TEST_F(CsvScoring, ReadsColumnsAsTheModelKnowsThem) {
  EXPECT_EQ(first_batch("when,TOWN,x\n01/02/2024,12.0,n/a\n01/02/2024,NA,2\n,ZÜRICH,3\n"),
            "x=_|2|3 town='12'|'NA'|'Zürich'");
  EXPECT_EQ(first_batch("1,12\n2,12\n"), "x=1|2 town='12'|'12'");
  EXPECT_THAT(error_of([&] { first_batch("x,twon\n1,12\n"); }), HasSubstr("Is 'twon' meant to be 'town'?"));
  EXPECT_THAT(error_of([&] { first_batch("x,town,x\n1,12,2\n"); }),
              HasSubstr("two different columns named 'x'"));
}

TEST_F(CsvScoring, StreamsWithOneNoticeAColumn) {
  std::string file = "id,x,town\n";
  const std::size_t rows = 160000;
  for (std::size_t row = 0; row < rows; ++row) file += row % 4 == 3 ? " 007,1,Zurich\n" : " 007,1,Zürich\n";
  CsvBatches batches(save(file), schema, {"ID"}, {});
  std::vector<std::string> kept;
  std::size_t count = 0;
  while (const auto batch = batches.next()) {
    ASSERT_EQ(batch->kept[0].size(), batch->table.rows());
    EXPECT_THAT(batch->table.describe_row(0), HasSubstr("line " + std::to_string(kept.size() + 2) + " "));
    kept.insert(kept.end(), batch->kept[0].begin(), batch->kept[0].end());
    ++count;
  }
  EXPECT_GT(count, 1U);
  EXPECT_TRUE(kept == std::vector<std::string>(rows, " 007"));
  EXPECT_THAT(batches.kept_names(), ElementsAre("id"));
  EXPECT_THAT(batches.notices(),
              ElementsAre(AllOf(HasSubstr("40,000 rows"), HasSubstr("line 5 "), HasSubstr("'Zürich'"))));
}

TEST_F(CsvScoring, ChecksATotalAgainstEveryBatch) {
  const std::size_t rows = 160000;
  std::string file = "id,x,town,y\n";
  for (std::size_t row = 0; row < rows; ++row) file += "some long name,1,12,2\n";
  for (const auto& [last, extra] :
       {std::pair{"Total,160000,,", 0U}, {"Total,,,320000", 0U}, {"Total,5,,", 1U}}) {
    CsvBatches batches(save(file + last), schema, {"id"}, {});
    std::size_t count = 0;
    while (const auto batch = batches.next()) {
      ASSERT_EQ(batch->kept[0].size(), batch->table.rows());
      count += batch->table.rows();
    }
    EXPECT_EQ(count, rows + extra) << last;
  }
}

TEST_F(CsvScoring, WhatTheFileLeavesOpenIsReadAsInTraining) {
  schema.features = {{.name = "x", .kind = ColumnKind::date, .format = {DateOrder::dmy}},
                     {.name = "town", .kind = ColumnKind::date, .column = 1, .format = {DateOrder::mdy}}};
  EXPECT_EQ(first_batch("x,town\n03/04/2024,03/04/2024\n"), "x=2024-04-03 town=2024-03-04");
  EXPECT_EQ(first_batch("x,town\n13/04/2024,03/04/2024\n"), "x=2024-04-13 town=2024-03-04");
  schema.features[1].format = {DateOrder::dmy};
  EXPECT_EQ(first_batch("x,town\n04/13/2024,03/04/2024\n"), "x=2024-04-13 town=2024-03-04");

  schema.features = {{.name = "x", .format = {.decimal = ','}}};
  EXPECT_EQ(first_batch("x;town\n1,234;a\n"), "x=1.234");
  EXPECT_EQ(first_batch("x;town\n1.234;a\n"), "x=1234");
  EXPECT_EQ(first_batch("x,town\n1.234,a\n"), "x=1.234");
  schema.features[0].format.decimal = '.';
  EXPECT_EQ(first_batch("x\ttown\n1,234\ta\n"), "x=1234");
  EXPECT_THAT(error_of([&] { first_batch("x;town\n1,234;a\n"); }), HasSubstr("--decimal"));
}

TEST_F(CsvScoring, ALateDateCanRefuteTheOrderOfTraining) {
  schema.features = {{.name = "x", .kind = ColumnKind::date, .format = {DateOrder::dmy}}};
  const auto last_date = [&](const std::string& usual) {
    std::string file = "x,town\n";
    for (int row = 0; row < 30000; ++row) file += usual + "," + std::string(90, 'w') + "\n";
    CsvBatches batches(save(file + "04/13/2024,w\n"), schema, {}, {});
    std::string dates;
    while (const auto batch = batches.next()) dates = cells_text(batch->table.columns[0]);
    return dates.substr(dates.rfind('|') + 1);
  };
  EXPECT_THAT(error_of([&] { last_date("04/12/2024"); }), HasSubstr("--date-order"));
  EXPECT_EQ(last_date("2024-04-12"), "2024-04-13");
}

TEST_F(CsvScoring, LeavesOutAndCountsRowsWithoutATarget) {
  const Table table = read_csv(save("x,town,y\n1,12,YES\n2,12,NA\n3,12,maybe\n"), schema, {}, notices).table;
  const Dataset data = make_dataset(table, {.target = "y"}, notices);
  EXPECT_EQ(cells_text(data.target), "'yes'|'maybe'");
  EXPECT_THAT(data.features.describe_row(1), HasSubstr("line 4"));
  EXPECT_THAT(notices, ElementsAre(AllOf(HasSubstr("1 row"), HasSubstr("line 3"))));
}

TEST_F(CsvScoring, ReadsGzipWholeOrNotAtAll) {
  gzFile file = zng_gzopen(path.c_str(), "wb");
  zng_gzputs(file, "a,b\n1,2\n3,4\n");
  zng_gzclose(file);
  EXPECT_EQ(table_text(read_csv(path, {}, notices).table), "a=1|3 b=2|4");
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 5);
  EXPECT_THAT(error_of([&] { read_csv(path, {}, notices); }), HasSubstr("cut short"));
}

TEST(GuessTask, TakesOnlyFewRecurringWholeNumbersForLabels) {
  EXPECT_EQ(guess_task(Column::texts("y", {"a", "b"})), Task::classification);
  EXPECT_EQ(guess_task(Column::numbers("y", {5, 5, 5, 5, 20, 20, 20, 20, 70})), Task::classification);
  EXPECT_EQ(guess_task(Column::numbers("y", {0, 0, 8, 8, 1, 3})), Task::regression);
  EXPECT_EQ(guess_task(Column::numbers("y", {0.5, 0.5, 1, 1})), Task::regression);
}

TEST(CsvWriter, TextStaysText) {
  CsvWriter writer;
  for (const char* text : {"=1+1", " @SUM(A1)", "-2+3", "-2.5", "+x", "a;=1", "5\"", "<=50K"})
    writer.text(text);
  writer.number(-0.1);
  writer.end_row();
  writer.number(NAN);
  writer.end_row();
  EXPECT_EQ(writer.buffer(), "'=1+1,' @SUM(A1),'-2+3,-2.5,'+x,\"a;=1\",\"5\"\"\",<=50K,-0.1\n\"\"\n");
  CsvWriter terminal(true);
  terminal.text("\x1b[2J");
  EXPECT_EQ(terminal.buffer(), "\\x1b[2J");
}

}  // namespace
}  // namespace hornbeam
