// Fits a pruned tree to the example table, saves it, and scores the rows from the saved file.
//
//   loans examples/loans.csv loans.hb
#include <hornbeam/csv.h>
#include <hornbeam/error.h>
#include <hornbeam/fit.h>
#include <hornbeam/model_file.h>
#include <hornbeam/predict.h>
#include <hornbeam/render.h>

#include <iostream>
#include <memory>

namespace hb = hornbeam;

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::cerr << "usage: loans TABLE MODEL\n";
    return 2;
  }
  hb::Notices notices;
  const hb::Table table = hb::read_csv(argv[1], {}, notices).table;
  const hb::Dataset data = hb::make_dataset(table, {.target = "Status", .ignore = {"id"}}, notices);

  hb::Parameters parameters(hb::Learner::tree, hb::Task::classification);
  parameters.select = hb::Select::one_se;
  const hb::Model tree = hb::fit(data, parameters).model;
  std::cout << hb::to_text(tree);
  hb::save_model(tree, argv[2]);

  const hb::Predictor predictor(std::make_shared<const hb::Model>(hb::load_model(argv[2])));
  const std::vector<double> probabilities = predictor.predict(table);  // rows × classes
  std::cout << "The first loan's chance of " << tree.schema.classes[0] << " is " << probabilities[0] << '\n';
} catch (const hb::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
