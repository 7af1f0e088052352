// The answers that belong to a dataset's rows, checked and in the form that learners and metrics take.
#pragma once

#include <cstddef>
#include <vector>

#include "hornbeam/parameters.h"
#include "hornbeam/schema.h"
#include "hornbeam/table.h"

namespace hornbeam {

struct Targets {
  std::vector<double> values;     // finite: the number, or the class's position in the schema
  std::vector<double> weights;    // finite, not negative, not all zero; empty where none were given
  std::vector<double> exposures;  // finite and not negative; empty where the schema has none

  std::size_t rows() const { return values.size(); }
  double weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }
  double exposure(std::size_t row) const { return exposures.empty() ? 1 : exposures[row]; }
};

// What the model knows of its target column, to read it as it reads a feature.
Feature target_feature(const Schema& schema);

// A missing target, an unknown label, or a bad weight or exposure is an error that names the row.
Targets read_targets(const Dataset& data, const Schema& schema);

// Empty where the schema has no exposure; an error where it has one and the table does not.
std::vector<double> read_exposures(const Table& table, const Schema& schema);

// Multiplies the row weights by the class weights.
void apply_class_weight(const ClassWeight& class_weight, const Schema& schema, Targets& targets);

// For Poisson and Tweedie: a negative target, or a positive one with zero exposure, is an error that names
// the row.
void check_counts(const Targets& targets, const Dataset& data);

}  // namespace hornbeam
