// What some rows are to a model, so that figures on its own training rows are never called test figures.
#pragma once

#include "hornbeam/predict.h"

namespace hornbeam {

// Training rows if they are just those that the model was fitted to, in any order; otherwise test rows.
// Where the model cannot tell, as an imported one may not, they are test rows and a notice says so.
Sample recognise_rows(const Predictor& predictor, const Dataset& data, const PredictOptions& options = {});

}  // namespace hornbeam
