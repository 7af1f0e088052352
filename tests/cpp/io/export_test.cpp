// What the exports compute is tested where they run, in tests/python/test_exports.py.
#include "hornbeam/export.h"

#include <gmock/gmock.h>

#include "hornbeam/error.h"
#include "support/random_model.h"

namespace hornbeam {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Export, NoTreeIsTooDeep) {
  const auto model = testing::RandomModels({.rounds = 1, .leaves = 20000, .chain = true}, 1).model();
  ASSERT_GT(model->trees[0].depth(), 5000);
  for (const std::string& text : {to_json(*model), to_sql(*model), to_c(*model), to_onnx(*model)}) {
    EXPECT_GT(text.size(), model->trees[0].nodes.size());
  }
}

TEST(Export, AZeroByteIsRefusedWhereItWouldEndTheText) {
  const auto model = testing::RandomModels({.classes = 2}, 1).model();
  model->schema.classes[0] = std::string("a\0b", 3);
  EXPECT_THAT([&] { to_sql(*model); }, ThrowsMessage<Error>(HasSubstr("zero byte")));
  EXPECT_THAT([&] { to_c(*model); }, ThrowsMessage<Error>(HasSubstr("zero byte")));
  EXPECT_THAT(to_json(*model), HasSubstr(R"("a\u0000b")"));
}

}  // namespace
}  // namespace hornbeam
