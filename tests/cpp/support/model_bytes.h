// Bytes that get past the model file's checksum, so that a test reaches the checks behind it.
#pragma once

#include <zlib-ng.h>

#include <string>

namespace hornbeam::testing {

inline std::string with_checksum(std::string bytes) {
  const std::uint32_t checksum =
      zng_crc32_z(0, reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  for (int shift = 0; shift < 32; shift += 8) bytes.push_back(static_cast<char>(checksum >> shift));
  return bytes;
}

}  // namespace hornbeam::testing
