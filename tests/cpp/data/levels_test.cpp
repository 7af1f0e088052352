#include "data/levels.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "data/bound_table.h"

namespace hornbeam {
namespace {

// Both short and long lists, since only long ones are hashed.
TEST(Levels, AColumnFindsItsKnownLevelsWhateverUnusedOnesItLists) {
  for (const int count : {6, 600}) {
    Feature feature{"town", ColumnKind::category};
    std::vector<std::string> listed;
    for (int i = count; i-- > 0;) listed.push_back("t" + std::to_string(1000 + i));
    std::vector<std::int32_t> codes;
    for (int i = 1; i < count; i += 2) {
      feature.levels.push_back(listed[i]);
      codes.insert(codes.end(), 3, i);
    }
    std::ranges::sort(feature.levels);
    listed[1][0] = 'T';  // which only a loose match finds
    const Schema schema{.columns = {"town"}, .features = {feature}};
    const Table table{.columns = {Column::categories("town", codes, listed)}};

    Notices notices;
    std::vector<double> cells(codes.size());
    BoundTable(table, schema, notices).read(0, 0, cells);
    EXPECT_TRUE(notices.empty());
    for (std::size_t row = 0; row < codes.size(); ++row) {
      const int position = (count - 1 - codes[row]) / 2;
      ASSERT_EQ(cells[row], position);
    }
  }
}

}  // namespace
}  // namespace hornbeam
