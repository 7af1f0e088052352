// The fixed text of the C export. A `$` stands for the user's prefix. The model itself is tables (c.cpp),
// which compile quickly at any size or depth, where nested `if`s would not.
#pragma once

#include <string_view>

namespace hornbeam::c_source {

inline constexpr std::string_view kOpening =
    R"(/* A Hornbeam model in C99. It allocates nothing and may be called from any thread. Link with -lm.

   A row is $_columns doubles, in the order of $_column_name: a number, a date in seconds since 1970 UTC,
   or what $_level returns for a category. NAN is a missing value. */
#include <math.h>
#include <stddef.h>
#include <string.h>

#ifdef __FAST_MATH__
#error "Fast-math options break missing values."
#endif

)";

inline constexpr std::string_view kSharedDeclarations = R"(const char *$_column_name(int column);
/* NAN for NULL or an unknown level. ASCII case and outer spaces count only where they tell levels apart. */
double $_level(int column, const char *text);
)";

inline constexpr std::string_view kRegressorDeclarations = R"(double $_predict(const double *row);
)";

inline constexpr std::string_view kClassifierDeclarations = R"(const char *$_class_name(int position);
/* Writes $_classes probabilities. */
void $_predict_proba(const double *row, double *probabilities);
/* The position of the most probable class. */
int $_predict(const double *row);
)";

inline constexpr std::string_view kTypes = R"(
enum { $_leaf, $_threshold, $_subset, $_multiway, $_oblique, $_equation };

/* A node's values, levels or terms are the `count` from `start`. `number` is its threshold or intercept. */
typedef struct { int kind, missing_child, column, first_child, start, count; double number; } $_node;
typedef struct { int root, first_output; } $_tree;
typedef struct { int column; double weight, if_missing, low, high; } $_term;
/* In order of column, then of text. A cell matches if it equals the text once it is put in that form. */
enum { $_exact, $_trimmed, $_folded };
typedef struct { int column; const char *text; int form, level; } $_spelling;

/* Each table ends with an unused entry, since C has no empty arrays. */
)";

inline constexpr std::string_view kShared = R"(
const char *$_column_name(int column) {
  return column >= 0 && column < $_columns ? $_column_names[column] : NULL;
}

static int $_compare(const char *text, size_t length, int form, const char *known) {
  for (size_t i = 0; i < length; ++i) {
    const int c = (unsigned char)text[i];
    const int difference = (form == $_folded && c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) - (unsigned char)known[i];
    if (difference != 0) return difference;
  }
  return known[length] == '\0' ? 0 : -1;
}

static double $_find(int column, const char *text, size_t length, int form) {
  size_t low = 0, high = sizeof $_spellings / sizeof *$_spellings - 1;
  while (low < high) {
    const size_t middle = low + (high - low) / 2;
    const $_spelling *it = &$_spellings[middle];
    const int order = column != it->column ? column - it->column : $_compare(text, length, form, it->text);
    if (order == 0) return it->form >= form ? (double)it->level : (double)NAN;
    if (order < 0) high = middle; else low = middle + 1;
  }
  return (double)NAN;
}

/* The length of the space with which the text starts or ends, or 0. */
static size_t $_space(const char *text, size_t length, int at_end) {
  for (const char *const *space = $_spaces; *space != NULL; ++space) {
    const size_t size = strlen(*space);
    if (size <= length && memcmp(at_end ? text + length - size : text, *space, size) == 0) return size;
  }
  return 0;
}

double $_level(int column, const char *text) {
  if (text == NULL) return (double)NAN;
  size_t length = strlen(text), size;
  double level = $_find(column, text, length, $_exact);
  if (!isnan(level)) return level;
  for (; (size = $_space(text, length, 0)) > 0; length -= size) text += size;
  while ((size = $_space(text, length, 1)) > 0) length -= size;
  for (const char *const *missing = $_missing_texts; *missing != NULL; ++missing) {
    if ($_compare(text, length, $_trimmed, *missing) == 0) return (double)NAN;
  }
  level = $_find(column, text, length, $_trimmed);
  return isnan(level) ? $_find(column, text, length, $_folded) : level;
}

/* NAN too for a value that training was told stands for a missing one, such as -999. */
static double $_cell(const double *row, int column) {
  for (int i = $_missing_starts[column]; i < $_missing_starts[column + 1]; ++i) {
    if (row[column] == $_missing_values[i]) return (double)NAN;
  }
  return row[column];
}

/* `volatile` keeps a compiler from fusing the product with the sum, which could move a row across a split. */
static double $_weighted_sum(const $_node *node, const double *row) {
  double sum = node->kind == $_equation ? node->number : 0;
  for (int i = 0; i < node->count; ++i) {
    const $_term *term = &$_terms[node->start + i];
    double x = $_cell(row, term->column);
    if (node->kind == $_equation) x = isnan(x) ? term->if_missing : fmin(fmax(x, term->low), term->high);
    const volatile double product = term->weight * x;
    sum += product;
  }
  return sum;
}

static int $_child(const $_node *node, const double *row) {
  const double x = node->kind == $_oblique ? $_weighted_sum(node, row) : $_cell(row, node->column);
  if (isnan(x)) return node->missing_child;
  if (node->kind == $_threshold || node->kind == $_oblique) return x > node->number;
  int low = 0, high = node->count;
  while (low < high) {
    const int middle = low + (high - low) / 2;
    const double level = $_levels[node->start + middle];
    if (x < level) high = middle;
    else if (x > level) low = middle + 1;
    else return node->kind == $_subset ? 1 - node->missing_child : middle;
  }
  return node->missing_child;
}

static void $_raw_scores(const double *row, double *raw) {
  for (int k = 0; k < $_outputs; ++k) raw[k] = 0;
  for (const $_tree *tree = $_trees; tree->root >= 0; ++tree) {
    const $_node *node = &$_nodes[tree->root];
    while (node->first_child > 0) node = &$_nodes[node->first_child + $_child(node, row)];
    if (node->kind == $_equation) raw[tree->first_output] += $_weighted_sum(node, row);
    else for (int k = 0; k < node->count; ++k) raw[tree->first_output + k] += $_values[node->start + k];
  }
  for (int k = 0; k < $_outputs; ++k) raw[k] = $_base[k] + $_scale * raw[k];
}
)";

inline constexpr std::string_view kClassifier = R"(
const char *$_class_name(int position) {
  return position >= 0 && position < $_classes ? $_class_names[position] : NULL;
}

static int $_highest(const double *numbers) {
  int best = 0;
  for (int k = 1; k < $_classes; ++k) if (numbers[k] > numbers[best]) best = k;
  return best;
}

int $_predict(const double *row) {
  double probabilities[$_classes];
  $_predict_proba(row, probabilities);
  return $_highest(probabilities);
}

void $_predict_proba(const double *row, double *probabilities) {
)";

inline constexpr std::string_view kScores = "  $_raw_scores(row, probabilities);\n";
inline constexpr std::string_view kLogOdds =
    "  probabilities[0] = 0;\n  $_raw_scores(row, probabilities + 1);\n";

inline constexpr std::string_view kSoftmax = R"(  const double top = probabilities[$_highest(probabilities)];
  double total = 0;
  for (int k = 0; k < $_classes; ++k) total += probabilities[k] = exp(probabilities[k] - top);
  for (int k = 0; k < $_classes; ++k) probabilities[k] /= total;
)";

inline constexpr std::string_view kRegressor = R"(
double $_predict(const double *row) {
  double raw;
  $_raw_scores(row, &raw);
)";

}  // namespace hornbeam::c_source
