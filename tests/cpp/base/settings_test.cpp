#include "hornbeam/settings.h"

#include <gmock/gmock.h>

#include <set>

#include "hornbeam/error.h"

namespace hornbeam {
namespace {

using testing::HasSubstr;
using Flags = std::vector<std::pair<std::string, std::string>>;
using Mapping = std::map<std::string, double>;

constexpr Task kClasses = Task::classification;
constexpr Task kNumbers = Task::regression;

std::vector<Parameters> every_estimator() {
  std::vector<Parameters> all;
  for (const Learner learner : {Learner::tree, Learner::bagging, Learner::forest, Learner::boosting}) {
    for (const Task task : {kClasses, kNumbers}) all.emplace_back(learner, task);
  }
  return all;
}

// The message that the flags lead to, or nothing where they are accepted.
std::string refusal(Parameters parameters, const Flags& flags) {
  try {
    for (const auto& [name, text] : flags) set_from_text(parameters, name, text);
    parameters.validate(Spelling::flag);
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), ErrorKind::usage);
    return error.what();
  }
  return "";
}

TEST(Settings, EveryDefaultIsInItsDomainAndEachNameComesOnce) {
  for (Parameters parameters : every_estimator()) {
    std::set<std::string_view> names;
    for (const Setting* setting : settings_of(parameters.learner, parameters.task)) {
      EXPECT_TRUE(names.insert(setting->name).second) << setting->name;
      set(parameters, setting->name, get(parameters, setting->name));
    }
    EXPECT_TRUE(changed_settings(parameters).empty());
    EXPECT_EQ(refusal(parameters, {}), "");
  }
}

TEST(Settings, EveryWordComesBackAsItWasSet) {
  for (Parameters parameters : every_estimator()) {
    for (const Setting* setting : settings_of(parameters.learner, parameters.task)) {
      for (const std::string_view word : setting->domain.words) {
        set_from_text(parameters, setting->name, word);
        EXPECT_EQ(get(parameters, setting->name), Value(std::string(word)));
      }
    }
  }
}

TEST(Settings, ACountDiffersFromAShare) {
  Parameters forest(Learner::forest, kClasses);
  set_from_text(forest, "max_features", "1");
  EXPECT_EQ(forest.max_features, (Amount{Amount::Rule::count, 1}));
  for (const char* all : {"1.0", "none"}) {
    set_from_text(forest, "max_features", all);
    EXPECT_EQ(forest.max_features, (Amount{Amount::Rule::share, 1}));
  }
  EXPECT_EQ(spell_value(get(forest, "max_features"), Spelling::flag), "1.0");
}

TEST(Settings, KeysMayHoldCommasAndEqualsSigns) {
  Parameters tree(Learner::tree, kClasses);
  set_from_text(tree, "class_weight", "<=50K=2,x,y=0.5, 1=3");
  EXPECT_EQ(tree.class_weight.by_label, (Mapping{{"<=50K", 2}, {"x,y", 0.5}, {"1", 3}}));
  EXPECT_NE(refusal(tree, {{"class_weight", "a=1,b"}}), "");
  EXPECT_NE(refusal(tree, {{"class_weight", "a=1,a=2"}}), "");
}

TEST(Settings, RefusesValuesOutsideTheDomain) {
  const Parameters tree(Learner::tree, kClasses);
  EXPECT_EQ(refusal(tree, {{"max_depth", "0"}}),
            "--max-depth 0 is not allowed: it must be a whole number of at least 1, or none.");
  for (const char* text : {"2.5", "4294967297", "3x", "", "-1"})
    EXPECT_NE(refusal(tree, {{"max_depth", text}}), "");
  for (const char* text : {"nan", "inf", "0,5"}) EXPECT_NE(refusal(tree, {{"ccp_alpha", text}}), "");
  EXPECT_THAT(refusal(tree, {{"criterion", "entrpy"}}), HasSubstr("Did you mean 'entropy'?"));
  EXPECT_THAT(refusal(tree, {{"criterion", "poisson"}}), HasSubstr("for classification"));
  EXPECT_THAT(refusal(tree, {{"max_dept", "3"}}), HasSubstr("Did you mean '--max-depth'?"));
  EXPECT_THAT(refusal(tree, {{"exposure", "years"}}), HasSubstr("only to regression"));
  EXPECT_THAT(refusal(tree, {{"learning_rate", "0.1"}}), HasSubstr("does not apply"));
}

TEST(Settings, ChecksFieldsThatWereAssignedDirectly) {
  Parameters bagging(Learner::bagging, kNumbers);
  bagging.max_features = {Amount::Rule::sqrt};
  EXPECT_THAT(refusal(bagging, {}), HasSubstr("--max-features does not apply"));
  Parameters tree(Learner::tree, kNumbers);
  tree.criterion = Criterion::gini;
  EXPECT_THAT(refusal(tree, {}), HasSubstr("--criterion gini is not allowed"));
}

void expect_conflicts(const Parameters& parameters, const std::vector<Flags>& pairs) {
  for (const Flags& pair : pairs) {
    EXPECT_THAT(refusal(parameters, pair), HasSubstr("cannot apply with")) << pair[0].first;
    for (const auto& flag : pair) EXPECT_EQ(refusal(parameters, {flag}), "");
  }
}

TEST(Settings, ASettingThatCannotApplyIsAnError) {
  const Parameters tree(Learner::tree, kNumbers);
  const Parameters boosting(Learner::boosting, kNumbers);
  expect_conflicts(tree, {{{"leaves", "linear"}, {"exposure", "years"}},
                          {{"leaves", "linear"}, {"criterion", "poisson"}},
                          {{"criterion", "absolute_error"}, {"exposure", "years"}},
                          {{"prune", "none"}, {"ccp_alpha", "0.1"}},
                          {{"prune", "reduced_error"}, {"cv", "3"}},
                          {{"ccp_alpha", "0"}, {"select", "1se"}}});
  expect_conflicts(boosting, {{{"interaction_depth", "2"}, {"max_leaf_nodes", "3"}},
                              {{"n_estimators", "10"}, {"cv", "3"}},
                              {{"n_estimators", "cv"}, {"validation_fraction", "0.2"}},
                              {{"loss", "huber"}, {"exposure", "years"}}});
  EXPECT_EQ(refusal(boosting, {{"quantile", "0.9"}}), "--quantile 0.9 applies only with --loss quantile.");
  EXPECT_NE(refusal(boosting, {{"monotonic_cst", "age=0.5"}}), "");
  EXPECT_NE(refusal(tree, {{"shrink", "2"}}), "");
  EXPECT_NE(refusal(tree, {{"validation_fraction", "0.2"}}), "");
}

TEST(Settings, DefaultsNeverConflict) {
  EXPECT_EQ(refusal({Learner::tree, kNumbers}, {{"prune", "none"}, {"cv", "10"}, {"shrink", "1"}}), "");
  EXPECT_EQ(refusal({Learner::tree, kNumbers}, {{"exposure", "years"}, {"shrink", "2"}}), "");
}

}  // namespace
}  // namespace hornbeam
