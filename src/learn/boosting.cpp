#include "learn/boosting.h"

#include <algorithm>

#include "base/fail.h"
#include "hornbeam/infer_schema.h"
#include "learn/boosting/panel.h"
#include "learn/folds.h"

namespace hornbeam {
namespace {

// The models that choose the number of rounds. There are none if that is given, or nothing can be held out.
std::vector<RowRoles> testing_roles(const BoostingProblem& problem, const FitOptions& options) {
  const BoostingRows& rows = problem.rows;
  if (problem.plan.stopping == Stopping::never) return {};
  if (problem.plan.stopping == Stopping::validation_rows) return {roles_as_given(rows)};
  if (problem.plan.stopping == Stopping::hold_out) {
    return random_hold_out(rows, problem.parameters, problem.plan.hold_out_share, problem.cluster);
  }
  if (options.folds.empty()) return random_folds(rows, problem.parameters, problem.cluster);
  if (problem.cluster != nullptr) fail(ErrorKind::usage, "cv must be a number of folds on a cluster");
  check_folds(options.folds, {rows.targets, rows.weights});
  std::vector<RowRoles> roles;
  roles.reserve(options.folds.size());
  for (const Fold& fold : options.folds) roles.push_back(roles_in(fold, rows));
  return roles;
}

// What the held-out rows said of one style.
struct Trial {
  std::size_t rounds = 0;  // the best
  Curve held_out;
  Curve training;

  double loss() const { return held_out.values[rounds - 1]; }
};

// Runs the trials, then fits the models that are kept.
class Procedure {
 public:
  Procedure(const BoostingProblem& problem, BoostingJournal* journal, Model& model)
      : problem_(problem), plan_(problem.plan), journal_(journal), model_(model) {}

  void run(std::vector<RowRoles> roles) {
    if (roles.empty()) {
      const bool counted = problem_.parameters.n_estimators.rule == TreeCount::Rule::fixed;
      refit({{plan_.styles[0]}}, counted ? plan_.most_rounds : 1);
    } else if (plan_.refits == 0) {
      keep_trial(std::move(roles));
    } else {
      try_and_refit(roles);
    }
  }

 private:
  // The lists of the panel before are no longer needed, unless they are the journal's.
  std::span<std::vector<GrownTree>> next_lists(std::size_t count) {
    if (journal_ == nullptr) return own_lists_ = BoostingJournal(count);
    used_lists_ += count;
    journal_->resize(std::max(journal_->size(), used_lists_));
    return std::span(*journal_).subspan(used_lists_ - count, count);
  }

  Panel trial_panel(std::size_t style, std::vector<RowRoles> roles) {
    const std::size_t count = roles.size();
    return {problem_, std::vector(count, Part{plan_.styles[style]}), std::move(roles), next_lists(count),
            style * count};
  }

  Trial run_trial(Panel& panel, std::size_t most_rounds) {
    const bool folded = plan_.stopping == Stopping::folds;
    const bool counted = problem_.parameters.n_estimators.rule == TreeCount::Rule::fixed;
    problem_.executor.begin_stage(folded ? "Boosting folds" : "Boosting", counted ? most_rounds : 0);
    const std::size_t rounds = panel.advance_to_best(most_rounds);
    return {rounds, panel.curve(folded ? Sample::cross_validated : Sample::validation),
            panel.curve(Sample::training)};
  }

  void keep_trial(std::vector<RowRoles> roles) {
    Panel panel = trial_panel(0, std::move(roles));
    Trial trial = run_trial(panel, plan_.most_rounds);
    record(std::move(trial.held_out), trial.rounds);
    record(std::move(trial.training), trial.rounds);
    panel.write(trial.rounds, journal_ != nullptr, model_);
  }

  void try_and_refit(const std::vector<RowRoles>& roles) {
    std::vector<Trial> trials;
    std::vector<std::size_t> best_rounds;
    std::vector<HeldOut> held_out;
    for (std::size_t style = 0; style < plan_.styles.size(); ++style) {
      Panel panel = trial_panel(style, roles);
      // The other styles take longer strides, so one that needs more of them does not suit the table.
      const std::size_t most_rounds = style == 0 ? plan_.most_rounds : trials[0].held_out.values.size();
      best_rounds.push_back(trials.emplace_back(run_trial(panel, most_rounds)).rounds);
      if (plan_.blends) held_out.push_back(panel.held_out(best_rounds.back()));
    }
    const Blend blend = plan_.blends ? find_blend(problem_, held_out) : Blend{{1}};
    // The model has the rounds and the curves of the style that did best alone.
    Trial& best = *std::ranges::min_element(trials, {}, &Trial::loss);
    record(std::move(best.held_out), best.rounds);
    const std::vector<Part> parts = plan_refits(plan_, best_rounds, blend.weights, best.rounds);
    // The trial's rows were other ones, so its training curve gives no figure of the model.
    if (!is_plain(parts)) model_.record.curves.push_back(std::move(best.training));
    refit(parts, best.rounds);
    model_.base[0] += blend.shift;
  }

  bool is_plain(const std::vector<Part>& parts) const { return parts.size() == 1 && !plan_.blends; }

  void refit(const std::vector<Part>& parts, std::size_t rounds) {
    problem_.executor.begin_stage("Boosting", rounds * parts[0].steps);
    Panel panel(problem_, parts, std::vector(parts.size(), roles_as_given(problem_.rows)),
                next_lists(parts.size()), 0);
    panel.advance(rounds);
    if (is_plain(parts)) record(panel.curve(Sample::training), rounds);
    panel.write(rounds, journal_ != nullptr, model_);
  }

  void record(Curve curve, std::size_t rounds) {
    model_.record.figures.push_back({curve.metric, curve.sample, curve.values[rounds - 1]});
    model_.record.curves.push_back(std::move(curve));
  }

  const BoostingProblem& problem_;
  const BoostingPlan& plan_;
  BoostingJournal* journal_;
  BoostingJournal own_lists_;
  std::size_t used_lists_ = 0;
  Model& model_;
};

}  // namespace

Model fit_boosting(const Dataset& data, const Parameters& parameters, const FitOptions& options) {
  Notices notices;
  Model model = fit_boosting(data, parameters, options, {.schema = infer_schema(data, parameters, notices)});
  model.record.notices.insert(model.record.notices.begin(), notices.begin(), notices.end());
  return model;
}

Model fit_boosting(const Dataset& data, const Parameters& parameters, const FitOptions& options,
                   const BoostingShare& share) {
  Model model(parameters);
  model.schema = share.schema;
  Executor executor(parameters.n_jobs, options.monitor);
  const BoostingProblem problem(data, share.schema, parameters, options, share.row_numbers, share.cluster,
                                executor, model.record.notices);
  model.record.rows = problem.rows.whole_table;
  model.record.fingerprint = problem.fingerprint;
  Procedure(problem, share.journal, model).run(testing_roles(problem, options));
  return model;
}

}  // namespace hornbeam
