#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

#include "data/bound_table.h"
#include "data/targets.h"
#include "hornbeam/infer_schema.h"
#include "support/table_text.h"

namespace hornbeam {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::vector<double> ramp(std::size_t rows) {
  std::vector<double> values(rows);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

std::vector<std::string> numbered(const std::string& stem, std::size_t rows, std::size_t distinct) {
  std::vector<std::string> texts;
  texts.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) texts.push_back(stem + std::to_string(row % distinct));
  return texts;
}

class SchemaTest : public ::testing::Test {
 protected:
  Schema train(std::vector<Column> columns) {
    const std::size_t rows = columns.front().rows;
    return infer_schema({{std::move(columns)}, Column::numbers("y", ramp(rows))}, parameters, notices);
  }

  static Dataset labelled(const Column& target) {
    return {{{Column::numbers("x", ramp(target.rows))}}, target};
  }
  Schema classes_of(const Column& target) {
    return infer_schema(labelled(target), Parameters(Learner::tree, Task::classification), notices);
  }

  // Each feature as the routing rule gets it.
  std::string ask(const Schema& schema, std::vector<Column> columns, bool named = true) {
    const Table table{std::move(columns), named};
    const BoundTable bound(table, schema, notices);
    Table seen;
    for (std::size_t i = 0; i < schema.features.size(); ++i) {
      std::vector<double> cells(table.rows());
      bound.read(i, 0, cells);
      seen.columns.push_back(Column::numbers(schema.features[i].name, cells));
    }
    return table_text(seen);
  }

  Parameters parameters{Learner::tree, Task::regression};
  Notices notices;
};

TEST_F(SchemaTest, MatchesColumnsByNameOrElseByPosition) {
  const Schema schema = train({Column::numbers("p", {0}), Column::numbers("größe m", {0})});
  const Column one = Column::numbers("GRO\u0308SSE.M ", {1});
  const Column two = Column::numbers("p", {2});
  EXPECT_EQ(ask(schema, {one, Column::texts("extra", {"z"}), two}), "p=2 größe m=1");
  EXPECT_EQ(ask(schema, {one, two}, false), "p=1 größe m=2");
  EXPECT_THAT(error_of([&] { ask(schema, {one}); }), HasSubstr("lacks the column 'p'"));
  EXPECT_THAT(error_of([&] { ask(schema, {one}, false); }), HasSubstr("has 1 column"));
}

TEST_F(SchemaTest, OneColumnNeverStandsInForAnother) {
  const Schema schema = train({Column::numbers("a", {0}), Column::numbers("A", {0})});
  EXPECT_THAT(error_of([&] { ask(schema, {Column::numbers("a", {1})}); }), HasSubstr("lacks the column 'A'"));
  EXPECT_THAT(error_of([&] { train({Column::numbers("a", {0}), Column::numbers("a", {0})}); }),
              HasSubstr("several columns named 'a'"));
}

TEST_F(SchemaTest, ARepeatedNameIsRefusedUnlessTrainingHadIt) {
  const Column first = Column::numbers("a", {1});
  const Column second = Column::numbers("a", {2});
  EXPECT_THAT(error_of([&] { ask(train({first}), {first, second}); }),
              HasSubstr("several columns named 'a'"));
  const Schema both = train({first, Column::numbers("a.1", {0})});
  EXPECT_EQ(ask(both, {first, second}), "a=1 a.1=2");
  EXPECT_THAT(error_of([&] { ask(both, {first, second, second}); }), HasSubstr("several columns named 'a'"));
  const Column other = Column::numbers("b", {3});
  EXPECT_EQ(ask(train({first}), {first, other, other}), "a=1");
}

TEST_F(SchemaTest, LevelsDependOnTheirTextsAlone) {
  const Schema schema = train({Column::categories("t", {2, 0, 3}, {"oak", "unused", "ash", "elm"})});
  EXPECT_THAT(schema.features[0].levels, ElementsAre("ash", "elm", "oak"));
  EXPECT_EQ(ask(schema, {Column::texts("t", {"oak"})}), "t=2");
  EXPECT_EQ(ask(schema, {Column::texts("t", {" Elm", "", "ASH", "n/a"})}), "t=1|_|0|_");
  EXPECT_THAT(notices, IsEmpty());
}

TEST_F(SchemaTest, ALooseMatchMustBeUnambiguous) {
  const Schema schema = train({Column::texts("t", {"ab", "AB"})});
  EXPECT_EQ(ask(schema, {Column::texts("t", {"ab", "AB", "Ab"})}), "t=1|0|_");
}

TEST_F(SchemaTest, AnUnseenLevelIsMissingWithOneNotice) {
  const Schema schema = train({Column::texts("t", {"ash", "oak"})});
  EXPECT_EQ(ask(schema, {Column::texts("t", {"oaks", "ash", "oaks"})}), "t=_|0|_");
  EXPECT_THAT(notices,
              ElementsAre(AllOf(HasSubstr("'t'"), HasSubstr("2 rows"), HasSubstr("level is 'oak'"))));
}

TEST_F(SchemaTest, RefusesALargeBatchThatIsMostlyUnknown) {
  const Schema schema = train({Column::texts("t", {"k0", "k1"})});
  EXPECT_EQ(error_of([&] { ask(schema, {Column::texts("t", numbered("k", 99, 5))}); }), "no error");
  EXPECT_EQ(error_of([&] { ask(schema, {Column::texts("t", numbered("k", 100, 4))}); }), "no error");
  EXPECT_THAT(error_of([&] { ask(schema, {Column::texts("t", numbered("k", 100, 5))}); }),
              HasSubstr("most of column 't'"));
}

TEST_F(SchemaTest, NumbersCanBeLevels) {
  parameters.categorical_features = {"0"};
  const std::vector<std::int64_t> ids = {9007199254740993, -4, 9007199254740992, 12};
  const Schema schema = train({{.name = "n", .rows = 4, .cells = Strided<std::int64_t>{ids.data()}}});
  EXPECT_THAT(schema.features[0].levels, ElementsAre("-4", "12", "9007199254740992", "9007199254740993"));
  EXPECT_EQ(ask(schema, {Column::numbers("n", {12.0, -4})}), "n=1|0");
  EXPECT_EQ(ask(schema, {Column::texts("n", {"12.0", "9007199254740993"})}), "n=1|3");
  EXPECT_THAT(train({Column::texts("n", {"12", "12.0", "2"})}).features[0].levels, ElementsAre("2", "12"));
}

TEST_F(SchemaTest, TextCanBeNumbers) {
  const Schema schema = train({Column::numbers("n", {0})});
  EXPECT_EQ(ask(schema, {Column::texts("n", {"1.5", "n/a", "3", "True"})}), "n=1.5|_|3|1");
  EXPECT_THAT(notices, IsEmpty());
  EXPECT_THAT(error_of([&] { ask(schema, {Column::texts("n", numbered("k", 9, 2))}); }),
              HasSubstr("most of column"));
}

TEST_F(SchemaTest, BooleansHaveOneSpelling) {
  const Schema schema = train({Column::texts("b", {"True", "FALSE"})});
  EXPECT_THAT(schema.features[0].levels, ElementsAre("false", "true"));
  EXPECT_EQ(ask(schema, {Column::numbers("b", {1, 0})}), "b=1|0");
}

TEST_F(SchemaTest, AnImpliedZeroIsZero) {
  const std::vector<std::int32_t> rows = {1, 3};
  const std::vector<double> values = {5, 7};
  const Table table{{{.name = "s", .rows = 4, .cells = Sparse{rows, values.data()}}}};
  EXPECT_EQ(ask(train(table.columns), table.columns), "s=0|5|0|7");
  Schema imported = train(table.columns);
  imported.absent_is_missing = true;
  EXPECT_EQ(ask(imported, table.columns), "s=_|5|_|7");
  const Table taken = take_rows(table, std::vector<std::uint32_t>{3, 0, 3, 1});
  EXPECT_EQ(table_text(taken), "s=7|0|7|5");
  EXPECT_TRUE(std::holds_alternative<Sparse>(taken.columns[0].cells));
  EXPECT_THAT(taken.describe_row(0), HasSubstr("row 3"));
}

TEST_F(SchemaTest, LeavesOutIdsAndFreeTextOnly) {
  const Schema schema =
      train({Column::texts("key", numbered("k", 60, 60)), Column::numbers("x", ramp(60)),
             Column::numbers("customer_id", ramp(60)), Column::texts("town", numbered("t", 60, 40)),
             Column::texts("remark", numbered("paid late on day ", 60, 40))});
  ASSERT_EQ(schema.features.size(), 2U);
  EXPECT_EQ(schema.features[0].column, 1U);
  EXPECT_EQ(schema.features[1].column, 3U);
  EXPECT_THAT(notices, ElementsAre(HasSubstr("'key' and 'customer_id'"), HasSubstr("'remark'")));
  EXPECT_EQ(
      train({Column::texts("tree", numbered("k", 9, 9)), Column::numbers("x", ramp(9))}).features.size(), 2U);
}

TEST_F(SchemaTest, OrdersClasses) {
  const Schema integers = classes_of(Column::numbers("y", {20, 5, 70, -1, 5}));
  EXPECT_THAT(integers.classes, ElementsAre("-1", "5", "20", "70"));
  EXPECT_EQ(integers.label_type, LabelType::integer);
  const Schema texts = classes_of(Column::texts("y", {"5", "20", "NA"}));
  EXPECT_THAT(texts.classes, ElementsAre("20", "5", "NA"));
  EXPECT_THAT(read_targets(labelled(Column::texts("y", {"5", "20", "NA"})), texts).values,
              ElementsAre(1, 0, 2));
  const Schema booleans = classes_of(Column::texts("y", {"True", "false"}));
  EXPECT_THAT(booleans.classes, ElementsAre("false", "True"));
  EXPECT_EQ(booleans.label_type, LabelType::boolean);
}

TEST_F(SchemaTest, RefusesATargetThatIsNoLabel) {
  EXPECT_THAT(error_of([&] { classes_of(Column::numbers("y", {1, 2.5})); }),
              HasSubstr("continuous (2.5 in row 1"));
  EXPECT_EQ(classes_of(Column::numbers("y", ramp(1000))).classes.size(), 1000U);
  EXPECT_THAT(error_of([&] { classes_of(Column::numbers("y", ramp(1001))); }), HasSubstr("more than 1,000"));
}

TEST_F(SchemaTest, BadAnswersNameTheirRow) {
  const Schema schema = train({Column::numbers("x", ramp(3))});
  Dataset data = labelled(Column::numbers("y", {20, NAN, 40}));
  EXPECT_THAT(error_of([&] { read_targets(data, schema); }), AllOf(HasSubstr("row 1"), HasSubstr("missing")));
  data.target = Column::numbers("y", {1, 2, 3});
  data.weight = Column::numbers("w", {1, 1, -1});
  EXPECT_THAT(error_of([&] { read_targets(data, schema); }), HasSubstr("weight 'w' in row 2"));
  const Schema classes = classes_of(Column::texts("y", {"a", "b"}));
  EXPECT_THAT(error_of([&] { read_targets(labelled(Column::texts("y", {"a", "c"})), classes); }),
              HasSubstr("'c', which is not among"));
}

TEST_F(SchemaTest, OnlyCountsNeedTheExposure) {
  parameters.exposure = "years";
  const Schema schema = train({Column::numbers("years", {1}), Column::numbers("x", {0})});
  const Column x = Column::numbers("x", {4});
  EXPECT_EQ(ask(schema, {x}), "x=4");
  EXPECT_THAT(read_exposures({{x, Column::numbers("Years", {0.5})}}, schema), ElementsAre(0.5));
  EXPECT_THAT(error_of([&] { read_exposures({{x}}, schema); }), HasSubstr("exposure column 'years'"));
}

TEST_F(SchemaTest, BalancedClassWeightsEqualiseTheTotals) {
  const Column target = Column::texts("y", {"a", "a", "a", "b"});
  const Schema schema = classes_of(target);
  Targets targets = read_targets(labelled(target), schema);
  apply_class_weight({.balanced = true}, schema, targets);
  EXPECT_THAT(targets.weights, ElementsAre(4.0 / 6, 4.0 / 6, 4.0 / 6, 2));
  EXPECT_THAT(error_of([&] { apply_class_weight({.by_label = {{"c", 2}}}, schema, targets); }),
              HasSubstr("'c'"));
}

}  // namespace
}  // namespace hornbeam
