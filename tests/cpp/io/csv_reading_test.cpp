#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "hornbeam/csv.h"
#include "support/table_text.h"

namespace hornbeam {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;

class CsvReading : public ::testing::Test {
 protected:
  Table table(std::string_view bytes) {
    notices.clear();
    return parse_csv(bytes, "t.csv", options, notices).table;
  }
  std::string read(std::string_view bytes) { return table_text(table(bytes)); }
  std::string refusal(std::string_view bytes) {
    return error_of([&] { table(bytes); });
  }

  CsvOptions options;
  Notices notices;
};

const std::string kRows = "1.5,ash,10\n2,oak,20\n-3,ash,40\n";
const std::string kClean = "x,tree,y\n" + kRows;
const std::string kTable = "x=1.5|2|-3 tree='ash'|'oak'|'ash' y=10|20|40";

TEST_F(CsvReading, EveryWayOfSavingGivesTheSameTableWithoutAWord) {
  for (const std::string& file : std::vector<std::string>{
           kClean, "\ufeff" + kClean, kClean + "\n \n", "sep=,\n" + kClean,
           "x,tree,y\r\n1.5,ash,10\r2,oak,20\n-3,ash,40", "x;tree;y\n1,5;ash;10\n2;oak;20\n-3;ash;40\n",
           "x\ttree\ty\n1.5\tash\t10\n2\toak\t20\n-3\tash\t40\n",
           "x|tree|y|\n1.5|ash|10|\n2|oak|20|\n-3|ash|40|\n",
           "x,tree,y\n1.5,ash,10,\n2,oak,20,\n-3,ash,40,\n",
           "\"x\",\"tree\",\"y\"\n\"1,5\",\"ash\",\"10\"\n\"2\", \"oak\" ,\"20\"\n\"-3\",\"ash\",\"40\"\n",
           "'x','tree','y'\n1.5,'ash',10\n2,'oak',20\n-3,'ash',40\n",
           "x , tree, y\n 1.50, ash ,$10\n2e0, oak,$20.00\n(3), ash,=\"40\"\n"}) {
    EXPECT_EQ(read(file), kTable) << file;
    EXPECT_EQ(notices, Notices()) << file;
  }
}

TEST_F(CsvReading, WhatSurroundsTheTableIsSkippedWithANotice) {
  for (const std::string& file : std::vector<std::string>{
           "Tree report\n\n" + kClean, "Tree report,,\n,,\n" + kClean, "# made by us; 2024\n" + kClean,
           "Exported,2024-01-31,\nRows,3,\nBy,Forestry office,\n" + kClean, "Site,Site,Result\n" + kClean,
           "Target,y,\n" + kClean, "Site,,Result\n" + kClean, "```csv\n" + kClean + "```\n",
           "x,tree,y\nm,,kg\n" + kRows, "x,tree,y\n[m],[-],$\n" + kRows, kClean + ",Total,70\n",
           kClean + "Total,,70\n,,\nSource: our survey\n", kClean + ",,\n,,\n",
           "x,tree,y\n1.5,ash,10\nx,tree,y\n2,oak,20\n-3,ash,40\n",
           ",x,tree,y\n0,1.5,ash,10\n1,2,oak,20\n2,-3,ash,40\n",
           "\"x\",\"tree\",\"y\"\n\"a\",1.5,\"ash\",10\n\"b\",2,\"oak\",20\n\"c\",-3,\"ash\",40\n",
           "x,tree,y,y\n1.5,ash,10,10\n2,oak,20,20\n-3,ash,40,40\n"}) {
    for (const auto& expected : {Notices{}, Notices{"y"}}) {
      options.expected = expected;
      EXPECT_EQ(read(file), kTable) << file;
      EXPECT_NE(notices, Notices()) << file;
    }
  }
}

TEST_F(CsvReading, RowsThatOnlyLookLikeSurroundingsStay) {
  EXPECT_EQ(read("firm,y\nTotal,1\nShell,2\nTotal,3\n"), "firm='Total'|'Shell'|'Total' y=1|2|3");
  EXPECT_EQ(read("x,t\nn/a,a\n1,b\n2,a\n"), "x=_|1|2 t='a'|'b'|'a'");
  EXPECT_EQ(read("x\n\n1\n\n2\n\"\"\n\n"), "x=_|1|_|2|_");
  EXPECT_EQ(read("a,b\n,\n1,\n,2\n,\n"), "a=_|1|_|_ b=_|_|2|_");
  EXPECT_EQ(read("a,b\n1,1\n2,2\n3,3\n"), "a=1|2|3 b=1|2|3");
  EXPECT_EQ(read("a,,c\nu,v,w\np,q,r\n"), "a='u'|'p' Unnamed: 1='v'|'q' c='w'|'r'");
  EXPECT_EQ(read("a,a\n1,2\n"), "a=1 a.1=2");
}

TEST_F(CsvReading, ATotalIsSkippedOnlyIfItsNumbersBearItOut) {
  const std::string firms = "firm,y\nShell,10\nBP,21\n";
  EXPECT_EQ(read(firms + "Total,40\n"), "firm='Shell'|'BP'|'Total' y=10|21|40");
  EXPECT_THAT(notices, Contains(AllOf(HasSubstr("Kept 1 row"), HasSubstr("'Total' on line 4"))));
  for (const std::string total : {"Total,31\n", "Grand Total:,15.5\n", "ИТОГО,31\nSource: us\n"}) {
    EXPECT_EQ(read(firms + total), "firm='Shell'|'BP' y=10|21");
    EXPECT_EQ(notices.back(), "Skipped 1 row of totals, on line 4 of t.csv.");
  }
  EXPECT_EQ(read("x,y,z\n1,\"1,200\",u\n2,300,u\nTotal,\"1,500\"\n"), "x=1|2 y=1200|300 z='u'|'u'");
  EXPECT_EQ(read("firm,y\nBP,1\nTotal,1\nBP,0\n"), "firm='BP'|'Total'|'BP' y=1|1|0");
}

TEST_F(CsvReading, SubtotalsAreSkipped) {
  const Table read = table("g,y\nA,1\nA,2\nA Total,3\nB,7\nB Total,7\nC,4\nC,9\nC Total,13\nTotal,23\n");
  EXPECT_EQ(table_text(read), "g='A'|'A'|'B'|'C'|'C' y=1|2|7|4|9");
  EXPECT_EQ(read.describe_row(3), "line 7 of t.csv");
  EXPECT_EQ(notices, Notices{"Skipped 4 rows of totals, from line 4 of t.csv."});
}

TEST_F(CsvReading, SkipsAnUnlabelledRowOfSums) {
  std::string file = "a,b\n";
  for (int i = 1; i <= 10; ++i) file += std::to_string(i) + "," + std::to_string(2 * i) + "\n";
  EXPECT_EQ(table(file + "55,110\n").rows(), 10U);
  EXPECT_EQ(table(file + "55,111\n").rows(), 11U);
}

TEST_F(CsvReading, TellsNamesFromRows) {
  EXPECT_EQ(read(kRows), "x0=1.5|2|-3 x1='ash'|'oak'|'ash' x2=10|20|40");
  EXPECT_THAT(notices, Contains(HasSubstr("--header")));
  EXPECT_EQ(read("a,u\nb,v\na,u\n"), "x0='a'|'b'|'a' x1='u'|'v'|'u'");
  EXPECT_EQ(read("land,2023,2024\nFR,5,3\nDE,4,1\n"), "land='FR'|'DE' 2023=5|4 2024=3|1");
  EXPECT_EQ(read("price\n1,5\n2,25\n"), "price=1.5|2.25");
  options.header = true;
  options.skip = 1;
  EXPECT_EQ(read("a,b\n1,2\n3,4\n"), "1=3 2=4");
}

TEST_F(CsvReading, UndoesQuoting) {
  EXPECT_EQ(read("a,b\n\"x,\r\ny\",\"5\"\" disk\"\n5\" tape,\"Bob\" Smith\n"),
            "a='x,\r\ny'|'5\" tape' b='5\" disk'|'\"Bob\" Smith'");
  EXPECT_EQ(read("a,b\n\"say \\\"hi\\\", twice\",1\n"), "a='say \"hi\", twice' b=1");
  EXPECT_EQ(read("a,b\n\"C:\\\",1\n"), "a='C:\\' b=1");
  EXPECT_EQ(read("a,b\n'80s,1\n'90s,2\n"), "a=''80s'|''90s' b=1|2");
}

TEST_F(CsvReading, AmbiguityNamesItsFlag) {
  EXPECT_THAT(refusal("a;b\n1.234;x\n"), AllOf(HasSubstr("'1.234'"), HasSubstr("--decimal")));
  EXPECT_EQ(read("a;b\n1.234;2,5\n"), "a=1234 b=2.5");
  EXPECT_EQ(read("a,b\n1.234,2\n"), "a=1.234 b=2");
  EXPECT_THAT(refusal("a,b\n01/02/2024,x\n"), HasSubstr("--date-order"));
  EXPECT_EQ(read("a,b\n01/02/2024,31/01/2024\n"), "a=2024-02-01 b=2024-01-31");
  EXPECT_THAT(refusal("a,b\n1,2\n1,gr\xf6\xdf"
                      "e\n"),
              AllOf(HasSubstr("line 3"), HasSubstr("--encoding")));
  options = {.encoding = "latin1", .decimal = '.', .date_order = DateOrder::mdy};
  EXPECT_EQ(read("a;b;c\n1.234;01/02/2024;gr\xf6\xdf"
                 "e\n"),
            "a=1.234 b=2024-01-02 c='größe'");
}

TEST_F(CsvReading, SaysWhatItAssumesOfDates) {
  EXPECT_EQ(read("a,b\n31/01/68,31/01/1968\n"), "a=2068-01-31 b=1968-01-31");
  EXPECT_THAT(notices, ::testing::ElementsAre(HasSubstr("'a' has years of two digits")));
  std::string file = "a,b\n";
  for (int i = 0; i < 100; ++i) file += i < 60 ? "2024-01-31,1\n" : "open,1\n";
  EXPECT_EQ(table(file).columns[0].kind, ColumnKind::category);
  EXPECT_THAT(notices, Contains(HasSubstr("'a' is mostly dates")));
}

TEST_F(CsvReading, AColumnThatIsNotUsedCannotStopTheReading) {
  options.unused = {"a"};
  EXPECT_EQ(read("a,b\n01/02/2024,1\n"), "a=_ b=1");
}

TEST_F(CsvReading, KnowsMissingFromLevels) {
  EXPECT_EQ(read("a,b,c\nNA,NA,None\n1,oak,oak\n#N/A,?,null\n"), "a=_|1|_ b=_|'oak'|_ c='None'|'oak'|_");
  EXPECT_EQ(read("a,b\n oak,1\n  ,2\n=\"oak\",3\noak\u00a0,4\n"), "a='oak'|_|'oak'|'oak' b=1|2|3|4");
  EXPECT_EQ(read("region,y\nEU,1\nNA,2\n"), "region='EU'|'NA' y=1|2");
  options = {.missing = {"-999"}, .categorical = {"b,c"}};
  EXPECT_EQ(read("a,b,c\n-999,NA,007\n1,oak,NA\n"), "a=_|1 b='NA'|'oak' c='007'|_");
}

TEST_F(CsvReading, AWordAmongLabelsIsALabel) {
  options.labels = "y";
  EXPECT_EQ(read("x,y\n0,1\n0,1.0\n0,other\n0,1\n0,NA\n"), "x=0|0|0|0|0 y='1'|'1'|'other'|'1'|_");
  EXPECT_EQ(read("x,y\n0,1\n0,2.0\n0,NA\n"), "x=0|0|0 y=1|2|_");
}

TEST_F(CsvReading, AnAbsentTargetNamesTheLikelyCause) {
  options.expected = {"y"};
  EXPECT_THAT(refusal("x y\n1 2\n"), HasSubstr("--separator"));
  EXPECT_THAT(refusal(kRows), HasSubstr("--header"));
  EXPECT_THAT(refusal("x,z\n1,2\n"), HasSubstr("t.csv has no column 'y'"));
}

TEST_F(CsvReading, UnitsAreJudgedByDistinctTextsAndMustBeClear) {
  std::string file = "a,b\n";
  for (int i = 0; i < 10; ++i) file += "2 door,1\n4 door,1\n";
  EXPECT_EQ(table(file).columns[0].kind, ColumnKind::category);
  EXPECT_EQ(read("a,b\n5%,1\n10%,1\n20,1\n30%,1\n"), "a=0.05|0.1|_|0.3 b=1|1|1|1");
}

TEST_F(CsvReading, RefusesWhatItCannotReadByLine) {
  EXPECT_THAT(refusal(""), HasSubstr("t.csv is empty"));
  EXPECT_THAT(refusal("a,b\n"), HasSubstr("no rows"));
  EXPECT_THAT(refusal("a,b\n\"x\ny\",1\n\n1,2,3\n4,5\n"), HasSubstr("line 5 of t.csv has 3 fields"));
  EXPECT_THAT(refusal("a,b\n1,2,3\n"), HasSubstr("line 2 of t.csv has 3 fields"));
  EXPECT_THAT(refusal("a,b,c\n1,2\n"), HasSubstr("line 2 of t.csv has 2 fields"));
  EXPECT_THAT(refusal(kClean + "4,el"), HasSubstr("line 5 of t.csv has 2 fields"));
  EXPECT_THAT(refusal("a,b\n1,\"x\n2,y\n3,\"z\n"), HasSubstr("line 2 of t.csv opens a quote"));
  EXPECT_THAT(refusal("a,b\n1," + std::string(1'100'000, 'x')), HasSubstr("limit of 1 MB"));
  EXPECT_THAT(refusal(std::string(1'000'001, ',')), HasSubstr("more than 1,000,000 fields"));
}

TEST_F(CsvReading, LateRowsCountAsMuchAsTheFirst) {
  std::string file = "a;b;c;d\n";
  for (int i = 0; i < 300; ++i) file += "7;;01/02/2024;1.500\n";
  for (int i = 0; i < 300; ++i) file += "k;None;13/02/2024;2,5\n";
  const Table read = table(file);
  EXPECT_EQ(table_text(take_rows(read, std::vector<std::uint32_t>{0, 599})),
            "a='7'|'k' b=_|'None' c=2024-02-01|2024-02-13 d=1500|2.5");
}

TEST_F(CsvReading, WholeNumbersAtTheTopSettleNoDecimalMark) {
  std::string file = "a,b\n";
  for (int i = 0; i < 300; ++i) file += "7,1\n";
  const Table read = table(file + "\"1,234\",1\n\"2,5\",1\n1.500,1\n");
  EXPECT_EQ(table_text(take_rows(read, std::vector<std::uint32_t>{300, 301, 302})),
            "a=1.234|2.5|1500 b=1|1|1");
}

TEST_F(CsvReading, DoubtfulNumbersFollowTheMarkThatALaterCellSettles) {
  std::string file = "g;a\n";
  for (int i = 0; i < 100; ++i) file += "u;1,100\n";
  const auto ends = [&](const std::string& more) {
    const Table read = table(file + more);
    return cells_text(take_rows(read, std::vector<std::uint32_t>{0, 100, 101}).columns[1]);
  };
  EXPECT_EQ(ends("u; -2,007\nu;0,5\n"), "1.1|-2.007|0.5");
  EXPECT_EQ(ends("u; -2,007\nu;0.5\n"), "1100|-2007|0.5");
  EXPECT_EQ(ends("u Total;110,000\nv;-2,007\nv;0.5\n"), "1100|-2007|0.5");
  EXPECT_THAT(refusal(file), AllOf(HasSubstr("'1,100'"), HasSubstr("--decimal")));
}

TEST_F(CsvReading, DatesInBothOrdersAreRefusedWhereverTheyAre) {
  std::string file = "a,b\n";
  for (int i = 0; i < 300; ++i) file += "13/02/2024,1\n";
  file += "02/01/2024,1\n02/13/2024,1\n";
  EXPECT_THAT(refusal(file), AllOf(HasSubstr("'02/13/2024'"), HasSubstr("--date-order")));
  EXPECT_THAT(refusal("a,b\n13/02/2024,1\n02/13/2024,1\n"), HasSubstr("--date-order"));
  options.date_order = DateOrder::dmy;
  EXPECT_EQ(table(file).rows(), 302U);
  EXPECT_THAT(notices, Contains(HasSubstr("'02/13/2024' on line 303")));
}

TEST_F(CsvReading, AMissingValueIsMissingInAnySpelling) {
  options = {.missing = {"-999", "9999-12-31", "7"}, .categorical = {"c"}};
  EXPECT_EQ(read("a,b,c,d\n-999.00,31 Dec 9999,-999.0,-$999\n1,2024-01-31,07,$5\n-9.99e2,9999-12-31,7,$6\n"),
            "a=_|1|_ b=_|2024-01-31|_ c=_|'07'|_ d=_|5|6");
  EXPECT_EQ(notices, Notices());
}

TEST_F(CsvReading, ThreadsAndChunksChangeNothing) {
  const std::vector<std::string> texts = {"a,\r\nb", "say \"hi\"", "plain", "x\ny\nz", std::string(90, 'w')};
  std::mt19937 random(3);
  CsvWriter writer;
  std::vector<std::string> written;
  std::size_t line = 2;
  for (int row = 0; row < 70000; ++row) {
    if (row > 0) line += 1 + static_cast<std::size_t>(std::ranges::count(written.back(), '\n'));
    writer.text(written.emplace_back(texts[random() % texts.size()]));
    writer.number(row);
    writer.end_row();
  }
  for (const int threads : {1, 3}) {
    options.n_jobs = threads;
    const Table read = table("t,n\n" + writer.buffer());
    EXPECT_TRUE(cells_text(read.columns[0]) == cells_text(Column::texts("t", written)));
    EXPECT_EQ(read.describe_row(69999), "line " + std::to_string(line) + " of t.csv");
  }
}

}  // namespace
}  // namespace hornbeam
