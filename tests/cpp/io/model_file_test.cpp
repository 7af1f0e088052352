#include "hornbeam/model_file.h"

#include <gmock/gmock.h>

#include <bit>
#include <functional>
#include <limits>

#include "hornbeam/error.h"
#include "hornbeam/export.h"
#include "io/model_file/fields.h"
#include "support/model_bytes.h"
#include "support/random_model.h"

namespace hornbeam {
namespace {

using ::testing::HasSubstr;
using testing::ModelShape;
using ::testing::ThrowsMessage;
using testing::with_checksum;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

Model random_model(const ModelShape& shape, std::uint64_t seed = 1) {
  return *testing::RandomModels(shape, seed).model();
}

Model decorated_tree() {
  Model model =
      random_model({.rounds = 1, .leaves = 30, .multiway = true, .oblique = true, .equations = true});
  model.parameters.max_depth = 7;
  model.parameters.categorical_features = {"x4", "größe"};
  model.schema.weight = "w";
  model.trees[0].cover[0] += 0.1;
  model.trees[0].statistics[0] = {9, 0.1, 0.2, 0.3, 0.4, kInfinity};
  model.record = {
      .rows = 1ULL << 40,
      .notices = {"One notice."},
      .importances = model.record.importances,
      .figures = {{"RMSE", Sample::test, 0.3}},
      .curves = {{"RMSE", Sample::validation, {3, 2.1, kNan}}},
      .pruning = Pruning{"squared error", {{0, 30, 0.1, 0.2, 0.3}, {0.5, 1, 0.7}}, 0.1, model.trees[0]},
      .oob_importance = PermutationImportance{"RMSE", {1, 2, 3, 4, 5, 6}, {6, 5, 4, 3, 2, 1}}};
  return model;
}

Model quantile_forest() {
  Model model = random_model({});
  model.parameters.quantiles = true;
  for (Tree& tree : model.trees) {
    tree.sample_starts = {0};
    for (const double value : tree.values) {
      tree.samples.insert(tree.samples.end(), {value - 1, value + 1});
      tree.sample_starts.push_back(static_cast<std::uint32_t>(tree.samples.size()));
    }
  }
  return model;
}

auto refuses(const std::string& reason) { return ThrowsMessage<Error>(HasSubstr(reason)); }

// JSON shows every field by code that shares nothing with the file's.
TEST(ModelFile, EveryFormSurvivesARoundTrip) {
  for (const Model& model :
       {decorated_tree(), quantile_forest(), random_model({.classes = 3, .multiway = true}),
        random_model({.classes = 2, .link = Link::logistic}),
        random_model({.classes = 4, .link = Link::softmax}),
        random_model({.link = Link::exp, .exposure = true}),
        random_model({.rounds = 1, .leaves = 3000, .chain = true})}) {
    const std::string bytes = to_bytes(model);
    const Model loaded = from_bytes(bytes);
    EXPECT_EQ(to_json(loaded), to_json(model));
    EXPECT_EQ(to_bytes(loaded), bytes);
  }
}

TEST(ModelFile, EveryRealNumberKeepsItsBits) {
  for (const double value : {0.0, -0.0, 0.5, -31.5, 0.1, double{0.1F}, 33554431.5, 33554432.5, 1700000001.5,
                             1e39, 5e-324, 1.7e308, kInfinity, -kInfinity, kNan}) {
    wire::Writer writer;
    writer(value);
    const std::string bytes = writer.take();
    double read = 1;
    wire::Reader{bytes}(read);
    EXPECT_EQ(std::bit_cast<std::uint64_t>(read), std::bit_cast<std::uint64_t>(value)) << value;
  }
}

TEST(ModelFile, BytesDoNotDependOnThreadsOrVerbosity) {
  Model model = random_model({.rounds = 30, .leaves = 800});
  model.parameters.n_jobs = 1;
  const std::string bytes = to_bytes(model);
  model.parameters.n_jobs = 7;
  model.parameters.verbose = true;
  EXPECT_TRUE(to_bytes(model) == bytes);
  EXPECT_TRUE(to_bytes(from_bytes(bytes)) == bytes);
}

TEST(ModelFile, ARegressionForestTakesUnderFourteenBytesANode) {
  const Model model = random_model({.numbers = 50, .categories = 0, .leaves = 2000});
  std::size_t nodes = 0;
  for (const Tree& tree : model.trees) nodes += tree.nodes.size();
  EXPECT_LT(to_bytes(model).size(), 14 * nodes);
}

TEST(ModelFile, ARecordMayGainFields) {
  wire::Writer writer;
  writer.record(
      [&] { writer(std::string("RMSE"), Sample::test, 0.25, std::string("from a later release")); });
  writer(7U);
  const std::string bytes = writer.take();
  Figure figure;
  std::uint32_t next = 0;
  wire::Reader{bytes}(figure, next);
  EXPECT_EQ(figure.value, 0.25);
  EXPECT_EQ(next, 7);
}

TEST(ModelFile, SaysWhatIsWrongWithAFile) {
  std::string bytes = to_bytes(random_model({}));
  EXPECT_THAT([] { from_bytes("", "a.hb"); }, refuses("a.hb is empty"));
  EXPECT_THAT([] { from_bytes("age,income\n", "a.csv"); }, refuses("a.csv is not a Hornbeam model"));
  EXPECT_THAT([] { load_model("absent.hb"); }, refuses("cannot read absent.hb: No such file"));
  EXPECT_THAT([] { load_model("."); }, refuses("directory"));
  EXPECT_THAT([] { load_model("/dev/zero"); }, refuses("not a Hornbeam model"));
  bytes[8] = 2;
  EXPECT_THAT([&] { from_bytes(bytes); }, refuses("version 2"));
}

TEST(ModelFile, RefusesEveryPrefixAndEveryChangedByte) {
  const std::string bytes = to_bytes(random_model({.leaves = 4}));
  for (std::size_t at = 1; at < bytes.size(); ++at) {
    EXPECT_THAT([&] { from_bytes(bytes.substr(0, at)); }, refuses("cut short"));
    EXPECT_THROW(from_bytes(with_checksum(bytes.substr(0, std::min(at, bytes.size() - 5)))), Error);
    std::string changed = bytes;
    changed[at] ^= 0x10;
    EXPECT_THROW(from_bytes(changed), Error);
  }
}

Node& first_of(NodeKind kind, Model& model) {
  return *std::ranges::find(model.trees[0].nodes, kind, &Node::kind);
}

void replace(Node& node, Node other) {
  other.set_first_child(node.first_child());
  node = other;
}

TEST(CheckModel, NamesEachBrokenInvariant) {
  const std::vector<std::pair<std::string, std::function<void(Model&)>>> faults{
      {"children are out of range", [](Model& m) { m.trees[0].nodes[0].set_first_child(0); }},
      {"two parents", [](Model& m) { m.trees[0].nodes[0].set_first_child(2); }},
      {"one root", [](Model& m) { m.trees[0].nodes[0] = Node::leaf(0); }},
      {"value is out of range", [](Model& m) { first_of(NodeKind::leaf, m) = Node::leaf(999); }},
      {"another node's value", [](Model& m) { first_of(NodeKind::leaf, m) = Node::leaf(0); }},
      {"numeric feature",
       [](Model& m) { replace(first_of(NodeKind::threshold, m), Node::threshold(6, 1, 0)); }},
      {"not a number",
       [](Model& m) { replace(first_of(NodeKind::threshold, m), Node::threshold(0, kNan, 0)); }},
      {"levels are out",
       [](Model& m) { replace(first_of(NodeKind::subset, m), Node::subset(4, ~0U, 2, 0)); }},
      {"ascend", [](Model& m) { std::ranges::fill(m.trees[0].levels, 1); }},
      {"level is unknown", [](Model& m) { m.schema.features[4].levels.clear(); }},
      {"bad term", [](Model& m) { m.trees[0].projections[0].terms[0].feature = 9; }},
      {"bad term", [](Model& m) { m.trees[0].equations[0].terms[0].low = 9; }},
      {"not finite", [](Model& m) { m.trees[0].values[0] = kInfinity; }},
      {"cover", [](Model& m) { m.trees[0].cover[0] = -1; }},
      {"outputs", [](Model& m) { m.trees[0].first_output = ~0U; }},
      {"statistics", [](Model& m) { m.record.pruning->full_tree->statistics.pop_back(); }},
      {"out of order", [](Model& m) { m.record.pruning->path[0].alpha = 1; }},
      {"importance", [](Model& m) { m.record.importances.clear(); }},
      {"control codes", [](Model& m) { m.record.figures[0].metric = "\x1b[2J"; }},
      {"link", [](Model& m) { m.link = Link::logistic; }},
      {"rounds", [](Model& m) { m.trees_per_round = 0; }},
      {"no column", [](Model& m) { m.schema.features[0].column = 6; }},
      {"UTF-8", [](Model& m) { m.schema.features[4].levels[0] = "\xff"; }},
  };
  for (const auto& fault : faults) {
    Model model = decorated_tree();
    fault.second(model);
    EXPECT_THAT([&] { check_model(model); }, refuses(fault.first));
    EXPECT_THAT([&] { to_bytes(model); }, refuses("cannot be saved"));
  }
}

}  // namespace
}  // namespace hornbeam
