// The vector loops that turn a node's rows into the values of a projection, and those into keys. Every array
// must be a `Buffer`'s, for its slack.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hornbeam {

// sums[i] += weight × values[ranks[i]], rounded as `Projection::value` rounds it.
void add_term(const std::uint32_t* ranks, std::size_t size, const double* values, double weight,
              double* sums);

// Spreads the finite sums evenly over the keys from 1 to below `key_count`, and gives NaN key 0. A higher sum
// never gets a lower key.
void spread_over_keys(const double* sums, std::size_t size, std::uint32_t key_count, std::uint32_t* keys);

}  // namespace hornbeam
