// Declared in the public header, which new code includes.
#pragma once

#include "hornbeam/infer_schema.h"  // IWYU pragma: export
