#include "io/export/onnx_graph.h"

#include <limits>

#include "base/fail.h"
#include "io/model_file/wire.h"

namespace hornbeam::onnx {
namespace {

constexpr std::string_view kMachineLearning = "ai.onnx.ml";

// A message is its fields end to end. The numbers given to them below are onnx.proto's.
std::string field(std::uint32_t number, std::string_view bytes) {
  wire::Writer writer;
  writer(number << 3 | 2, bytes.size());
  return writer.take().append(bytes);
}

std::string field(std::uint32_t number, std::int64_t value) {
  wire::Writer writer;
  writer(number << 3, static_cast<std::uint64_t>(value));
  return writer.take();
}

std::string field(std::uint32_t number, Type type) { return field(number, static_cast<std::int64_t>(type)); }

std::string field(std::uint32_t number, const Integers& values) {
  wire::Writer packed;
  for (const std::int64_t value : values) packed(static_cast<std::uint64_t>(value));
  return field(number, packed.take());
}

std::string field(std::uint32_t number, const Names& texts) {
  std::string repeated;
  for (const std::string& text : texts) repeated += field(number, text);
  return repeated;
}

template <std::floating_point T>
std::string field(std::uint32_t number, const std::vector<T>& values) {
  return field(number,
               std::string_view(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)));
}

std::string value_info(const std::string& name, Type type, std::size_t columns) {
  std::string shape = field(1, field(2, "rows"));
  if (columns > 0) shape += field(1, field(1, static_cast<std::int64_t>(columns)));
  return field(1, name) + field(2, field(1, field(1, type) + field(2, shape)));
}

// `type` is an AttributeProto.AttributeType.
std::string named_attribute(const std::string& name, std::int64_t type, const std::string& value) {
  return field(1, name) + field(20, type) + value;
}

}  // namespace

std::string tensor(const std::vector<double>& numbers, const Integers& shape) {
  return field(1, shape.empty() ? Integers{std::ssize(numbers)} : shape) + field(2, Type::real) +
         field(9, numbers);
}
std::string tensor(const Integers& numbers) {
  return field(1, std::ssize(numbers)) + field(2, Type::int64) + field(7, numbers);
}
std::string tensor(const Names& texts) {
  return field(1, std::ssize(texts)) + field(2, Type::string) + field(6, texts);
}

std::string attribute(const std::string& name, std::int64_t number) {
  return named_attribute(name, 2, field(3, number));
}
std::string attribute(const std::string& name, const std::string& text) {
  return named_attribute(name, 3, field(4, text));
}
std::string attribute(const std::string& name, const Integers& numbers) {
  return named_attribute(name, 7, field(8, numbers));
}
std::string attribute(const std::string& name, const std::vector<float>& numbers) {
  return named_attribute(name, 6, field(7, numbers));
}
std::string attribute(const std::string& name, const Names& texts) {
  return named_attribute(name, 8, field(9, texts));
}
std::string tensor_attribute(const std::string& name, const std::string& tensor) {
  return named_attribute(name, 4, field(5, tensor));
}

// To ONNX an empty name means no value at all.
std::string Graph::claim(std::string name) {
  while (name.empty() || !names_.insert(name).second) name += '_';
  return name;
}

std::string Graph::input(const std::string& name, Type type, std::size_t columns) {
  std::string claimed = claim(name);
  graph_ += field(11, value_info(claimed, type, columns));
  return claimed;
}

std::string Graph::constant(const std::string& tensor) {
  std::string name = claim(fmt::format("constant{}", names_.size()));
  graph_ += field(5, tensor + field(8, name));
  return name;
}

std::string Graph::add_node(const std::string& op, const Names& inputs, const Names& attributes,
                            const std::string& name) {
  std::string result = claim(name);
  graph_ += field(1, field(1, inputs) + field(2, result) + field(4, op) + field(5, attributes) +
                         field(7, op.starts_with("TreeEnsemble") ? kMachineLearning : ""));
  return result;
}

std::string Graph::apply(const std::string& op, const Names& inputs, const Names& attributes) {
  matches_text_ |= op == "RegexFullMatch";
  return add_node(op, inputs, attributes, fmt::format("{}{}", op, names_.size()));
}

std::string Graph::cast(const std::string& value, Type type) {
  return apply("Cast", {value}, {attribute("to", static_cast<std::int64_t>(type))});
}

void Graph::output(const std::string& name, const std::string& value, Type type, std::size_t columns) {
  const std::string result = add_node("Identity", {value}, {}, name);
  graph_ += field(12, value_info(result, type, columns));
}

// The oldest versions that have the operators, so that the most runtimes can load the model.
std::string Graph::finish() const {
  const std::int64_t format = matches_text_ ? 9 : 8;
  const std::int64_t operators = matches_text_ ? 20 : 16;
  const std::int64_t tree_operators = 3;
  std::string model = field(1, format) + field(2, "hornbeam") + field(8, field(1, "") + field(2, operators)) +
                      field(8, field(1, kMachineLearning) + field(2, tree_operators)) +
                      field(7, field(2, "hornbeam") + graph_);
  if (model.size() > std::numeric_limits<std::int32_t>::max()) {
    fail(ErrorKind::data, "the model is over 2 GiB as ONNX, which is that format's limit");
  }
  return model;
}

}  // namespace hornbeam::onnx
