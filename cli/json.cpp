#include "json.h"

#include <nlohmann/json.hpp>

namespace hornbeam::cli {

using Document = nlohmann::ordered_json;

Json::Json() : value_(std::make_unique<Document>()) {}
Json::Json(bool value) : value_(std::make_unique<Document>(value)) {}
Json::Json(std::int64_t value) : value_(std::make_unique<Document>(value)) {}
Json::Json(double value) : value_(std::make_unique<Document>(value)) {}
Json::Json(std::string_view value) : value_(std::make_unique<Document>(value)) {}
Json::Json(const Json& other) : value_(std::make_unique<Document>(*other.value_)) {}
Json::Json(Json&& other) noexcept = default;
Json::~Json() = default;

Json& Json::operator=(Json other) noexcept {
  value_.swap(other.value_);
  return *this;
}

Json Json::array() {
  Json json;
  *json.value_ = Document::array();
  return json;
}

Json Json::object(std::initializer_list<std::pair<std::string_view, Json>> members) {
  Json json;
  *json.value_ = Document::object();
  for (const auto& [key, value] : members) json.set(key, value);
  return json;
}

void Json::push(Json value) { value_->push_back(std::move(*value.value_)); }

void Json::set(std::string_view key, Json value) { (*value_)[std::string(key)] = std::move(*value.value_); }

std::string Json::dump(bool ascii) const {
  return value_->dump(2, ' ', ascii, Document::error_handler_t::replace);
}

std::string Json::dump_line(bool ascii) const {
  return value_->dump(-1, ' ', ascii, Document::error_handler_t::replace);
}

}  // namespace hornbeam::cli
