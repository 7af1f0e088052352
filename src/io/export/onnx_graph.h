// Just enough of onnx.proto to write a graph. Protocol buffers spell numbers and texts as the model file
// does, so its writer serves here too, and no protobuf library is needed.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace hornbeam::onnx {

enum class Type : std::uint8_t { int64 = 7, string = 8, boolean = 9, real = 11 };  // TensorProto.DataType

using Integers = std::vector<std::int64_t>;
using Names = std::vector<std::string>;

// Each of these returns an encoded TensorProto, which is flat unless it is given a shape.
std::string tensor(const std::vector<double>& numbers, const Integers& shape = {});
std::string tensor(const Integers& numbers);
std::string tensor(const Names& texts);

// Each of these returns an encoded AttributeProto.
std::string attribute(const std::string& name, std::int64_t number);
std::string attribute(const std::string& name, const std::string& text);
std::string attribute(const std::string& name, const Integers& numbers);
std::string attribute(const std::string& name, const std::vector<float>& numbers);
std::string attribute(const std::string& name, const Names& texts);
std::string tensor_attribute(const std::string& name, const std::string& tensor);

// Values are known by name. Each method returns the name of the value that it adds, which is the one asked
// for unless that is taken. Inputs and outputs have any number of rows, by `columns` if that is not 0.
class Graph {
 public:
  std::string input(const std::string& name, Type type, std::size_t columns = 0);
  std::string constant(const std::string& tensor);
  std::string apply(const std::string& op, const Names& inputs, const Names& attributes = {});
  std::string cast(const std::string& value, Type type);
  void output(const std::string& name, const std::string& value, Type type, std::size_t columns = 0);

  // The encoded ModelProto.
  std::string finish() const;

 private:
  std::string claim(std::string name);
  std::string add_node(const std::string& op, const Names& inputs, const Names& attributes,
                       const std::string& name);

  std::string graph_;
  std::set<std::string> names_;
  bool matches_text_ = false;
};

}  // namespace hornbeam::onnx
