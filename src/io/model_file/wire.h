// The model file's primitives. `Writer` and `Reader` are called alike, as `io(a, b, c)`, so that one list of
// fields (fields.h) serves both and the two cannot drift apart.
//
// A struct is a record: its length, then its fields. A reader skips what follows the fields that it knows,
// which is how a later release adds one. Every element of a list takes at least a byte and is built only as
// it is read, so memory stays in proportion to the file.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "hornbeam/error.h"

namespace hornbeam::wire {

static_assert(std::endian::native == std::endian::little);

// `T` is `U`, const or not: the writer sees the one and the reader the other.
template <class T, class U>
concept Is = std::same_as<std::remove_const_t<T>, U>;

// A real number's first varint. From `kHalves` on, it is the number itself, as a signed count of halves:
// covers are mostly whole, and so is twice the midpoint of two whole numbers.
enum RealForm : std::uint8_t { kDouble, kFloat, kHalves };

constexpr std::uint64_t zigzag(std::int64_t value) {
  return (static_cast<std::uint64_t>(value) << 1) ^ static_cast<std::uint64_t>(value >> 63);
}
constexpr std::int64_t unzigzag(std::uint64_t code) {
  return static_cast<std::int64_t>((code >> 1) ^ (0 - (code & 1)));
}

class Writer {
 public:
  template <class... Fields>
  void operator()(const Fields&... values) {
    (put(values), ...);
  }

  template <class... Fields>
  void added(const Fields&... values) {
    (*this)(values...);
  }

  template <class Body>
  void record(const Body& body) {
    const std::size_t start = bytes_.size();
    body();
    Writer length;
    length(bytes_.size() - start);
    bytes_.insert(start, length.bytes_);
  }

  template <class T>
  void fixed(T value) {
    const auto raw = std::bit_cast<std::array<char, sizeof(T)>>(value);
    bytes_.append(raw.data(), raw.size());
  }

  std::string take() { return std::exchange(bytes_, {}); }

 private:
  template <std::unsigned_integral T>
  void put(T value) {
    std::uint64_t rest = value;
    for (; rest >= 0x80; rest >>= 7) bytes_.push_back(static_cast<char>(rest | 0x80));
    bytes_.push_back(static_cast<char>(rest));
  }
  void put(char value) { fixed(value); }
  void put(std::int64_t value) { put(zigzag(value)); }

  void put(double value) {
    constexpr double kMaxHalves = 0x1p26;  // beyond this, a float may be shorter
    const auto is_value = [&](double other) {
      return std::bit_cast<std::uint64_t>(other) == std::bit_cast<std::uint64_t>(value);
    };
    const auto halves = std::abs(2 * value) < kMaxHalves ? static_cast<std::int64_t>(2 * value) : 0;
    if (is_value(static_cast<double>(halves) / 2)) {
      put(kHalves + zigzag(halves));
    } else if (std::abs(value) <= std::numeric_limits<float>::max() && is_value(static_cast<float>(value))) {
      put(kFloat);
      fixed(static_cast<float>(value));
    } else {
      put(kDouble);
      fixed(value);
    }
  }

  template <class T>
    requires std::is_enum_v<T>
  void put(T value) {
    put(static_cast<std::uint64_t>(value));
  }

  void put(const std::string& text) {
    put(text.size());
    bytes_ += text;
  }

  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }

  template <class T>
  void put(const std::vector<T>& list) {
    put(list.size());
    for (const T& element : list) put(element);
  }

  // Levels and offsets ascend in runs, so their differences are short.
  void put(const std::vector<std::uint32_t>& list) {
    put(list.size());
    std::int64_t previous = 0;
    for (const std::int64_t element : list) put(element - std::exchange(previous, element));
  }

  template <class T>
  void put(const std::map<std::string, T>& mapping) {
    put(mapping.size());
    for (const auto& [key, value] : mapping) (*this)(key, value);
  }

  void put(std::monostate /*nothing*/) {}
  template <class... Forms>
  void put(const std::variant<Forms...>& value) {
    put(value.index());
    std::visit([&](const auto& form) { put(form); }, value);
  }

  template <class T>
    requires std::is_class_v<T>
  void put(const T& value) {
    record([&] { fields(*this, value); });
  }

  std::string bytes_;
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  template <class... Fields>
  void operator()(Fields&... values) {
    (get(values), ...);
  }

  // Fields at a record's end that earlier files lack.
  template <class... Fields>
  void added(Fields&... values) {
    if (!rest_.empty()) (*this)(values...);
  }

  // The next record, which this reader then passes over.
  Reader record() { return Reader(take(count())); }

  template <class T>
  T fixed() {
    std::array<char, sizeof(T)> raw{};
    take(raw.size()).copy(raw.data(), raw.size());
    return std::bit_cast<T>(raw);
  }

  // The length of a list whose elements each take at least `least_bytes`.
  std::size_t count(std::size_t least_bytes = 1) {
    const std::uint64_t value = varint();
    require(value <= rest_.size() / least_bytes, "a length exceeds what is left of the file");
    return value;
  }

  std::size_t bytes_left() const { return rest_.size(); }

  static void require(bool holds, const char* fault) {
    if (!holds) [[unlikely]]
      refuse(fault);
  }

  // `from + difference`, which must fit an index.
  static std::uint32_t offset(std::uint32_t from, std::int64_t difference) {
    const std::uint64_t sum = from + static_cast<std::uint64_t>(difference);
    require(sum <= std::numeric_limits<std::uint32_t>::max(), "an index is out of range");
    return static_cast<std::uint32_t>(sum);
  }

 private:
  [[noreturn, gnu::noinline]] static void refuse(const char* fault) { throw Error(ErrorKind::data, fault); }

  std::string_view take(std::size_t size) {
    require(size <= rest_.size(), "a record ends before its last field");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      const std::uint64_t byte = fixed<std::uint8_t>();
      value |= (byte & 0x7F) << shift;
      require(shift < 63 || byte <= 1, "a number has more than 64 bits");
      if (byte < 0x80) return value;
    }
  }

  template <std::unsigned_integral T>
  void get(T& value) {
    const std::uint64_t wide = varint();
    require(wide <= std::numeric_limits<T>::max(), "a number is too large for its field");
    value = static_cast<T>(wide);
  }
  void get(char& value) { value = fixed<char>(); }
  void get(std::int64_t& value) { value = unzigzag(varint()); }

  void get(double& value) {
    const std::uint64_t form = varint();
    if (form == kDouble) {
      value = fixed<double>();
    } else if (form == kFloat) {
      value = fixed<float>();
    } else {
      value = static_cast<double>(unzigzag(form - kHalves)) / 2;
    }
  }

  template <class T>
    requires std::is_enum_v<T>
  void get(T& value) {
    const std::uint64_t position = varint();
    require(position <= static_cast<std::uint64_t>(last_of(*this, T{})), "a choice has an unknown value");
    value = static_cast<T>(position);
  }

  void get(std::string& text) { text = take(count()); }

  template <class T>
  void get(std::optional<T>& value) {
    bool present = false;
    get(present);
    if (present) get(value.emplace());
  }

  template <class T>
  void get(std::vector<T>& list) {
    const std::size_t size = count();
    if constexpr (std::is_arithmetic_v<T>) list.reserve(size);
    for (std::size_t i = 0; i < size; ++i) get(list.emplace_back());
  }

  void get(std::vector<std::uint32_t>& list) {
    list.resize(count());
    std::uint32_t previous = 0;
    for (std::uint32_t& element : list) previous = element = offset(previous, unzigzag(varint()));
  }

  template <class T>
  void get(std::map<std::string, T>& mapping) {
    for (std::size_t left = count(); left > 0; --left) {
      std::string key;
      get(key);
      const auto [entry, is_new] = mapping.try_emplace(std::move(key));
      require(is_new, "a name is listed twice");
      get(entry->second);
    }
  }

  void get(std::monostate& /*nothing*/) {}
  template <class... Forms>
  void get(std::variant<Forms...>& value) {
    const std::uint64_t wanted = varint();
    require(wanted < sizeof...(Forms), "a setting has an unknown form");
    std::uint64_t position = 0;
    ((position++ == wanted ? get(value.template emplace<Forms>()) : void()), ...);
  }

  template <class T>
    requires std::is_class_v<T>
  void get(T& value) {
    Reader body = record();
    fields(body, value);
  }

  std::string_view rest_;
};

}  // namespace hornbeam::wire
