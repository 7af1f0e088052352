#include "loss/objective.h"

#include <cmath>

#include "hornbeam/metrics.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loss/objective.cpp"
#include <hwy/foreach_target.h>
// Highway's other headers come after the one above.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "base/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hornbeam::HWY_NAMESPACE {
namespace {

using D = hn::ScalableTag<double>;
using V = hn::Vec<D>;
constexpr D d;

struct Derivatives {
  V residual;
  V hessian;
};

HWY_INLINE V all(double x) { return hn::Set(d, x); }

// Bounded, so that neither a runaway score nor a sum of such terms overflows.
HWY_INLINE V exp(V x) { return hn::Exp(d, hn::Clamp(x, all(-600), all(600))); }

template <class Formula>
HWY_INLINE void each_loss(ScoredRows rows, double* losses, Formula formula) {
  each_vector(d, rows.size, [=](auto at) HWY_ATTR {
    at.store(formula(at.load(d, rows.targets), at.load(d, rows.scores)), d, losses);
  });
}

template <class Formula>
HWY_INLINE void each_derivative(ScoredRows rows, double* residuals, double* hessians, Formula formula) {
  each_vector(d, rows.size, [=](auto at) HWY_ATTR {
    V score = at.load(d, rows.scores);
    if (rows.normalisers != nullptr) score = hn::Sub(score, at.load(d, rows.normalisers));
    const Derivatives found = formula(at.load(d, rows.targets), score);
    at.store(found.residual, d, residuals);
    at.store(found.hessian, d, hessians);
  });
}

// In two passes, because one chain of an exponential and a logarithm is too long for rows to overlap.
HWY_INLINE void logistic_losses(ScoredRows rows, double* losses) {
  each_loss(rows, losses, [](V, V f) HWY_ATTR { return hn::Add(all(1), exp(hn::Neg(hn::Abs(f)))); });
  each_vector(d, rows.size, [=](auto at) HWY_ATTR {
    const V f = at.load(d, rows.scores);
    const V against = hn::IfThenElse(hn::Gt(at.load(d, rows.targets), all(0)), hn::Neg(f), f);
    at.store(hn::Add(hn::Max(against, all(0)), hn::Log(d, at.load(d, losses))), d, losses);
  });
}

// The smaller probability is computed directly, and keeps its digits however near the larger is to 1.
HWY_INLINE Derivatives logistic_derivatives(V y, V f) {
  const V odds = exp(hn::Neg(hn::Abs(f)));
  const V larger = hn::Div(all(1), hn::Add(all(1), odds));
  const V smaller = hn::Mul(odds, larger);
  const auto second = hn::Gt(y, all(0));
  const V miss = hn::IfThenElse(hn::Xor(second, hn::Gt(f, all(0))), larger, smaller);
  return {hn::IfThenElse(second, miss, hn::Neg(miss)), hn::Mul(smaller, larger)};
}

HWY_INLINE Derivatives softmax_derivatives(V y, V log_probability, double output, double damping) {
  const V p = exp(log_probability);
  const V rest = hn::Sub(all(1), p);
  return {hn::IfThenElse(hn::Eq(y, all(output)), rest, hn::Neg(p)),
          hn::Mul(hn::Mul(p, hn::Max(rest, all(0))), all(damping))};
}

HWY_INLINE V huber_loss(V error, double delta) {
  const V size = hn::Abs(error);
  const V inner = hn::Min(size, all(delta));
  return hn::Mul(inner, hn::Sub(size, hn::Mul(inner, all(0.5))));
}

HWY_INLINE V pinball_slope(V error, double quantile) {
  return hn::IfThenElse(hn::Gt(error, all(0)), all(quantile),
                        hn::IfThenElseZero(hn::Lt(error, all(0)), all(quantile - 1)));
}

HWY_INLINE V tweedie_loss(V y, V f, double power) {
  const V observed = hn::Mul(y, exp(hn::Mul(f, all(1 - power))));
  return hn::Add(hn::Mul(observed, all(2 / (power - 1))),
                 hn::Mul(exp(hn::Mul(f, all(2 - power))), all(2 / (2 - power))));
}

// `observed` is y μ^(1 - p) and `expected` is μ^(2 - p), for the variance power p.
HWY_INLINE Derivatives log_link_derivatives(V observed, V expected, double power, Step step) {
  const V second = hn::Add(hn::Mul(observed, all(power - 1)), hn::Mul(expected, all(2 - power)));
  return {hn::Sub(observed, expected), step == Step::newton ? second : expected};
}

HWY_FLATTEN void find_normalisers(std::size_t outputs, ScoredRows rows, double* normalisers) {
  each_vector(d, rows.size, [=](auto at) HWY_ATTR {
    const auto score = [&](std::size_t k) HWY_ATTR { return at.load(d, rows.scores + k * rows.stride); };
    V highest = score(0);
    for (std::size_t k = 1; k < outputs; ++k) highest = hn::Max(highest, score(k));
    V sum = all(0);
    for (std::size_t k = 0; k < outputs; ++k) sum = hn::Add(sum, exp(hn::Sub(score(k), highest)));
    at.store(hn::Add(highest, hn::Log(d, sum)), d, normalisers);
  });
}

HWY_FLATTEN void find_losses(Objective objective, const ScoredRows& rows, double* losses) {
  const auto each = [&](auto formula) HWY_ATTR { each_loss(rows, losses, formula); };
  switch (objective.loss) {
    case Loss::log_loss:
      return logistic_losses(rows, losses);
    case Loss::squared_error:
      return each([](V y, V f) HWY_ATTR { return hn::Mul(hn::Sub(y, f), hn::Sub(y, f)); });
    case Loss::absolute_error:
      return each([](V y, V f) HWY_ATTR { return hn::Abs(hn::Sub(y, f)); });
    case Loss::huber:
      return each([&](V y, V f) HWY_ATTR { return huber_loss(hn::Sub(y, f), objective.huber_delta); });
    case Loss::quantile:
      return each([&](V y, V f) HWY_ATTR {
        return hn::Mul(hn::Sub(y, f), pinball_slope(hn::Sub(y, f), objective.quantile));
      });
    case Loss::poisson:
      return each([](V y, V f) HWY_ATTR {
        return hn::Mul(all(2), hn::Sub(exp(f), hn::IfThenElseZero(hn::Gt(y, all(0)), hn::Mul(y, f))));
      });
    case Loss::gamma:
      return each([](V y, V f) HWY_ATTR { return hn::Mul(all(2), hn::Add(f, hn::Mul(y, exp(hn::Neg(f))))); });
    case Loss::tweedie:
      return each([&](V y, V f) HWY_ATTR { return tweedie_loss(y, f, objective.tweedie_power); });
  }
}

void find_log_link_derivatives(const Objective& objective, Step step, const ScoredRows& rows,
                               double* residuals, double* hessians) {
  const auto each = [&](auto formula) HWY_ATTR { each_derivative(rows, residuals, hessians, formula); };
  const double power = objective.tweedie_power;
  if (objective.loss == Loss::poisson) {
    each([&](V y, V f) HWY_ATTR { return log_link_derivatives(y, exp(f), 1, step); });
  } else if (objective.loss == Loss::gamma) {
    each([&](V y, V f)
             HWY_ATTR { return log_link_derivatives(hn::Mul(y, exp(hn::Neg(f))), all(1), 2, step); });
  } else {
    each([&](V y, V f) HWY_ATTR {
      return log_link_derivatives(hn::Mul(y, exp(hn::Mul(f, all(1 - power)))),
                                  exp(hn::Mul(f, all(2 - power))), power, step);
    });
  }
}

HWY_FLATTEN void find_derivatives(Objective objective, Step step, const ScoredRows& rows, std::size_t output,
                                  double* residuals, double* hessians) {
  const auto each = [&](auto formula) HWY_ATTR { each_derivative(rows, residuals, hessians, formula); };
  const auto of_error = [&](auto residual) HWY_ATTR {
    each([&](V y, V f) HWY_ATTR { return Derivatives{residual(hn::Sub(y, f)), all(1)}; });
  };
  const double delta = objective.huber_delta;
  // All classes step at once, so Friedman (2001) shortens each step by (K - 1) / K.
  const auto classes = static_cast<double>(objective.outputs);
  const double damping = step == Step::gradient && classes > 1 ? classes / (classes - 1) : 1;
  switch (objective.loss) {
    case Loss::log_loss:
      if (objective.outputs == 1) return each([](V y, V f) HWY_ATTR { return logistic_derivatives(y, f); });
      return each([&](V y, V f)
                      HWY_ATTR { return softmax_derivatives(y, f, static_cast<double>(output), damping); });
    case Loss::squared_error:
      return of_error([](V error) HWY_ATTR { return error; });
    case Loss::absolute_error:
      return of_error([](V error) HWY_ATTR { return hn::Mul(all(2), pinball_slope(error, 0.5)); });
    case Loss::huber:
      return of_error([&](V error) HWY_ATTR { return hn::Clamp(error, all(-delta), all(delta)); });
    case Loss::quantile:
      return of_error([&](V error) HWY_ATTR { return pinball_slope(error, objective.quantile); });
    default:
      return find_log_link_derivatives(objective, step, rows, residuals, hessians);
  }
}

}  // namespace
}  // namespace hornbeam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hornbeam {

HWY_EXPORT(find_normalisers);
HWY_EXPORT(find_losses);
HWY_EXPORT(find_derivatives);

Link Objective::link() const {
  if (loss == Loss::log_loss) return outputs == 1 ? Link::logistic : Link::softmax;
  return loss == Loss::poisson || loss == Loss::gamma || loss == Loss::tweedie ? Link::exp : Link::identity;
}

std::string_view Objective::metric() const {
  switch (loss) {
    case Loss::log_loss:
      return metric::kLogLoss;
    case Loss::squared_error:
      return metric::kRmse;
    case Loss::absolute_error:
      return metric::kMae;
    case Loss::huber:
      return "Huber loss";
    case Loss::quantile:
      return metric::kPinballLoss;
    case Loss::poisson:
      return metric::kPoissonDeviance;
    case Loss::gamma:
      return metric::kGammaDeviance;
    default:
      return metric::kTweedieDeviance;
  }
}

double Objective::report(double mean_loss) const {
  return loss == Loss::squared_error ? std::sqrt(mean_loss) : mean_loss;
}

void softmax_normalisers(const Objective& objective, const ScoredRows& rows, double* normalisers) {
  HWY_DYNAMIC_DISPATCH(find_normalisers)(objective.outputs, rows, normalisers);
}

double constant_loss(const Objective& objective, double target) {
  if (target <= 0 || objective.link() != Link::exp) return 0;
  if (objective.loss == Loss::poisson) return 2 * target * (std::log(target) - 1);
  if (objective.loss == Loss::gamma) return -2 * (std::log(target) + 1);
  const double power = objective.tweedie_power;
  return 2 * std::pow(target, 2 - power) / ((1 - power) * (2 - power));
}

void varying_losses(const Objective& objective, const ScoredRows& rows, double* losses) {
  if (objective.outputs == 1) return HWY_DYNAMIC_DISPATCH(find_losses)(objective, rows, losses);
  for (std::size_t i = 0; i < rows.size; ++i) {
    losses[i] =
        rows.normalisers[i] - rows.scores[static_cast<std::size_t>(rows.targets[i]) * rows.stride + i];
  }
}

void derivatives(const Objective& objective, Step step, const ScoredRows& rows, std::size_t output,
                 double* residuals, double* hessians) {
  ScoredRows of_output = rows;
  of_output.scores += output * rows.stride;
  HWY_DYNAMIC_DISPATCH(find_derivatives)(objective, step, of_output, output, residuals, hessians);
}

}  // namespace hornbeam
#endif
