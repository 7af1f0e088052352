// A JSON value for `--json`, behind a light header: nlohmann's takes seconds to compile in each command.
// Keys keep their order, and a number that is not finite becomes null.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hornbeam::cli {

class Json {
 public:
  Json();  // null
  Json(bool value);
  Json(std::int64_t value);
  Json(double value);
  Json(std::string_view value);
  Json(const char* value) : Json(std::string_view(value)) {}
  Json(const std::string& value) : Json(std::string_view(value)) {}
  template <std::integral T>
  Json(T value) : Json(static_cast<std::int64_t>(value)) {}
  template <class T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}
  template <class T>
  Json(const std::vector<T>& values) : Json(array()) {
    for (const T& value : values) push(value);
  }

  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(Json other) noexcept;
  ~Json();

  static Json array();
  static Json object(std::initializer_list<std::pair<std::string_view, Json>> members = {});

  void push(Json value);
  void set(std::string_view key, Json value);

  // Indented, or on one line. With `ascii`, every other character is escaped, so none can drive a terminal.
  std::string dump(bool ascii) const;
  std::string dump_line(bool ascii) const;

 private:
  std::unique_ptr<nlohmann::ordered_json> value_;
};

}  // namespace hornbeam::cli
