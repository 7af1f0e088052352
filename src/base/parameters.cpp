// Each learner's defaults, and the settings that cannot apply beside one another.
#include "hornbeam/parameters.h"

#include <initializer_list>

#include "base/fail.h"
#include "base/setting_checks.h"
#include "hornbeam/settings.h"

namespace hornbeam {
namespace {

class Conflicts {
 public:
  Conflicts(const Parameters& parameters, Spelling spelling)
      : parameters_(parameters), changed_(changed_settings(parameters)), spelling_(spelling) {}

  // Where `condition` holds, the value of `cause` leaves each of `names` without effect or meaning.
  void exclude(bool condition, std::string_view cause, std::initializer_list<std::string_view> names) const {
    if (!condition) return;
    for (const Setting* setting : changed_) {
      for (const std::string_view name : names) {
        if (setting->name != name) continue;
        fail(ErrorKind::usage, "{} cannot apply with {}.", spell(name), spell(cause));
      }
    }
  }

  // `name` has an effect only where `other` is `word`, which `met` tells.
  void require(std::string_view name, bool met, std::string_view other, const char* word) const {
    for (const Setting* setting : changed_) {
      if (met || setting->name != name) continue;
      fail(ErrorKind::usage, "{} applies only with {}.", spell(name),
           spell_setting(other, std::string(word), spelling_));
    }
  }

  [[noreturn]] void refuse(std::string_view name, std::string_view reason) const {
    fail(ErrorKind::usage, "{} is not allowed: {}.", spell(name), reason);
  }

 private:
  std::string spell(std::string_view name) const {
    return spell_setting(name, get(parameters_, name), spelling_);
  }

  const Parameters& parameters_;
  std::vector<const Setting*> changed_;
  Spelling spelling_;
};

void check_common(const Parameters& p, const Conflicts& conflicts) {
  if (p.n_jobs == 0) conflicts.refuse("n_jobs", "give a number of threads, or -1 for every core");
  conflicts.require("shrink", p.effective_criterion() == Criterion::poisson, "criterion", "poisson");
  conflicts.exclude(p.criterion == Criterion::absolute_error, "criterion", {"exposure"});
  conflicts.exclude(p.exposure.has_value(), "exposure", {"leaves", "quantiles"});
  if (!p.exposure) return;
  for (const std::string& column : p.categorical_features) {
    conflicts.exclude(column == *p.exposure, "exposure", {"categorical_features"});
  }
  conflicts.exclude(p.monotonic_cst.contains(*p.exposure), "exposure", {"monotonic_cst"});
}

void check_tree(const Parameters& p, const Conflicts& conflicts) {
  conflicts.exclude(p.criterion != Criterion::squared_error, "criterion", {"leaves"});
  conflicts.exclude(p.prune != Prune::cv, "prune", {"ccp_alpha", "select", "cv"});
  conflicts.exclude(p.ccp_alpha.has_value(), "ccp_alpha", {"select", "cv"});
  conflicts.exclude(p.prune == Prune::pessimistic, "prune", {"prune_loss"});
  conflicts.exclude(!p.takes_validation(), "prune", {"validation_fraction"});
}

void check_boosting(const Parameters& p, const Conflicts& conflicts) {
  conflicts.exclude(p.interaction_depth.has_value(), "interaction_depth", {"max_leaf_nodes"});
  conflicts.exclude(p.n_estimators.rule == TreeCount::Rule::fixed, "n_estimators", {"cv"});
  conflicts.exclude(!p.takes_validation(), "n_estimators", {"validation_fraction"});
  conflicts.exclude(p.validation_fraction.has_value(), "validation_fraction", {"cv"});
  conflicts.require("quantile", p.loss == Loss::quantile, "loss", "quantile");
  conflicts.require("huber_delta", p.loss == Loss::huber, "loss", "huber");
  conflicts.require("tweedie_power", p.loss == Loss::tweedie, "loss", "tweedie");
  const Loss loss = p.effective_loss();
  const bool log_link = loss == Loss::poisson || loss == Loss::gamma || loss == Loss::tweedie;
  conflicts.exclude(!log_link, "loss", {"exposure"});
  for (const auto& [column, direction] : p.monotonic_cst) {
    if (direction != 1 && direction != -1 && direction != 0) {
      conflicts.refuse("monotonic_cst", "a direction is 1 (rising), -1 (falling) or 0 (free)");
    }
  }
}

}  // namespace

Parameters::Parameters(Learner learner, Task task) : learner(learner), task(task) {
  if (task == Task::regression) {
    criterion = Criterion::squared_error;
    loss = Loss::squared_error;
  }
  switch (learner) {
    case Learner::tree:
      min_samples_leaf = 1;
      break;
    case Learner::bagging:
      max_features = {Amount::Rule::share, 1};
      break;
    case Learner::forest:
      if (task == Task::classification) max_features.rule = Amount::Rule::sqrt;
      break;
    case Learner::boosting:
      n_estimators.rule = TreeCount::Rule::automatic;
      cv = 5;
      break;
  }
}

bool Parameters::takes_folds() const {
  if (learner == Learner::tree) return prune == Prune::cv && !ccp_alpha;
  return learner == Learner::boosting && n_estimators.rule != TreeCount::Rule::fixed && !validation_fraction;
}

bool Parameters::takes_validation() const {
  if (learner == Learner::tree) return prune == Prune::reduced_error || prune == Prune::early_stop;
  return learner == Learner::boosting && n_estimators.rule != TreeCount::Rule::cv;
}

void Parameters::validate(Spelling spelling) const {
  check_domains(*this, spelling);
  const Conflicts conflicts(*this, spelling);
  check_common(*this, conflicts);
  if (learner == Learner::tree) check_tree(*this, conflicts);
  if (learner == Learner::boosting) check_boosting(*this, conflicts);
}

}  // namespace hornbeam
