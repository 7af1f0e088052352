#include "assess/ridge_glm.h"

#include <Eigen/SparseCore>
#include <algorithm>
#include <cmath>

namespace hornbeam {
namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using SparseView = Eigen::Map<const Eigen::SparseMatrix<double, Eigen::ColMajor, std::int64_t>>;

constexpr double kLargestExponent = 300;

double dot(const Matrix& a, const Matrix& b) { return a.cwiseProduct(b).sum(); }

void to_means(Link link, Eigen::Ref<Matrix> scores) {
  if (link == Link::logistic) scores = scores.unaryExpr([](double s) { return 1 / (1 + std::exp(-s)); });
  if (link == Link::exp)
    scores = scores.unaryExpr([](double s) { return std::exp(std::min(s, kLargestExponent)); });
  if (link != Link::softmax) return;
  for (auto row : scores.rowwise()) {
    const double highest = row.maxCoeff();
    row = row.unaryExpr([&](double s) { return std::exp(s - highest); });
    row /= row.sum();
  }
}

// With an exposure, the answer is a rate and the exposure joins the weight; the likelihood is the same.
class Problem {
 public:
  Problem(const Design& design, const Targets& targets, Link link, Eigen::Index outputs)
      : x_(static_cast<Eigen::Index>(targets.rows()), static_cast<Eigen::Index>(design.columns()),
           design.starts.back(), design.starts.data(), design.rows.data(), design.values.data()),
        link_(link),
        answers_(Matrix::Zero(x_.rows(), outputs)),
        weights_(x_.rows()) {
    double total = 0;
    double weighted_rows = 0;
    for (std::size_t row = 0; row < targets.rows(); ++row) {
      const auto i = static_cast<Eigen::Index>(row);
      const double exposure = targets.exposure(row);
      if (link == Link::softmax) {
        answers_(i, static_cast<Eigen::Index>(targets.values[row])) = 1;
      } else if (exposure > 0) {
        answers_(i, 0) = targets.values[row] / exposure;
      }
      weights_(i) = targets.weight(row) * exposure;
      total += targets.weight(row);
      weighted_rows += targets.weight(row) > 0 ? 1 : 0;
    }
    weights_ *= weighted_rows / total;
  }

  // The best constant, from which Newton's method has the least way to go.
  Matrix start() const {
    Matrix beta = Matrix::Zero(x_.cols(), answers_.cols());
    for (Eigen::Index k = 0; k < beta.cols(); ++k) {
      const double mean = weights_.dot(answers_.col(k)) / weights_.sum();
      const double log_mean = std::log(std::max(mean, 1e-12));
      beta(0, k) = link_ == Link::identity ? mean : log_mean;
      if (link_ == Link::logistic) beta(0, k) -= std::log(std::max(1 - mean, 1e-12));
    }
    return beta;
  }

  // Sets the point at which `curvature` and `diagonal` are taken, and returns the gradient there.
  Matrix move_to(const Matrix& beta) {
    means_ = times(beta);
    to_means(link_, means_);
    return gather(means_ - answers_) + penalty(beta);
  }

  // The Hessian times a direction.
  Matrix curvature(const Matrix& direction) const {
    Matrix change = times(direction);
    if (link_ == Link::softmax) {
      const Eigen::VectorXd common = means_.cwiseProduct(change).rowwise().sum();
      change = means_.cwiseProduct(change.colwise() - common);
    } else if (link_ != Link::identity) {
      change = change.cwiseProduct(variances());
    }
    return gather(change) + penalty(direction);
  }

  Matrix diagonal() const {
    const Matrix weighted = weights_.asDiagonal() * variances();
    return (x_.cwiseAbs2().transpose() * weighted).array() + 1;
  }

 private:
  Matrix variances() const {
    if (link_ == Link::identity) return Matrix::Ones(means_.rows(), 1);
    return link_ == Link::exp ? means_ : Matrix(means_.array() * (1 - means_.array()));
  }
  static Matrix penalty(Matrix beta) {
    beta.row(0).setZero();
    return beta;
  }
  // Eigen's product with a vector is several times faster than with a matrix of one column.
  Matrix times(const Matrix& beta) const {
    if (beta.cols() > 1) return x_ * beta;
    return Eigen::VectorXd(x_ * Eigen::VectorXd(beta));
  }
  Matrix gather(const Matrix& by_row) const {
    if (by_row.cols() > 1) return x_.transpose() * Matrix(weights_.asDiagonal() * by_row);
    return Eigen::VectorXd(x_.transpose() * Eigen::VectorXd(weights_.cwiseProduct(by_row.col(0))));
  }

  SparseView x_;
  Link link_;
  Matrix answers_;
  Eigen::VectorXd weights_;
  Matrix means_;
};

// Solves Hessian × step = −gradient until the residual has shrunk by `shrinkage`.
Matrix newton_step(const Problem& problem, const Matrix& gradient, double shrinkage, Executor& executor) {
  constexpr int kMostIterations = 150;
  const Matrix diagonal = problem.diagonal();
  Matrix step = Matrix::Zero(gradient.rows(), gradient.cols());
  Matrix residual = -gradient;
  Matrix direction = residual.cwiseQuotient(diagonal);
  double size = dot(residual, direction);
  const double goal = size * shrinkage * shrinkage;
  for (int iteration = 0; iteration < kMostIterations && size > goal; ++iteration) {
    executor.checkpoint();
    const Matrix bent = problem.curvature(direction);
    const double length = size / dot(direction, bent);
    if (!(length > 0) || std::isinf(length)) break;
    step += length * direction;
    residual -= length * bent;
    const Matrix scaled = residual.cwiseQuotient(diagonal);
    const double next_size = dot(residual, scaled);
    direction = scaled + next_size / size * direction;
    size = next_size;
  }
  return step;
}

}  // namespace

std::vector<double> fit_ridge_glm(const Design& design, const Targets& targets, Link link,
                                  std::size_t outputs, Executor& executor) {
  constexpr int kMostSteps = 50;
  constexpr int kMostHalvings = 40;
  Problem problem(design, targets, link, static_cast<Eigen::Index>(outputs));
  Matrix beta = problem.start();
  Matrix gradient = problem.move_to(beta);
  double first_descent = 0;
  for (int count = 0; count < kMostSteps; ++count) {
    Matrix step = newton_step(problem, gradient, link == Link::identity ? 1e-4 : 0.05, executor);
    // Twice the fall in the objective that the step promises, so the test below suits any scale of target.
    const double descent = -dot(gradient, step);
    if (count == 0) first_descent = descent;
    if (!(descent > 1e-11 * first_descent)) break;
    // The objective is convex, so a step has gone too far where the slope along it has turned well upward.
    for (int halvings = 0; halvings < kMostHalvings; ++halvings, step /= 2) {
      gradient = problem.move_to(beta + step);
      if (dot(gradient, step) <= std::ldexp(descent, -halvings) / 2) break;
    }
    beta += step;
  }
  return {beta.data(), beta.data() + beta.size()};
}

void scores_to_means(Link link, std::size_t outputs, std::vector<double>& scores) {
  Eigen::Map<Matrix> view(scores.data(), static_cast<Eigen::Index>(scores.size() / outputs),
                          static_cast<Eigen::Index>(outputs));
  to_means(link, view);
}

}  // namespace hornbeam
