// The file around the records: signature, version, the estimator, the model, its trees, and a checksum.
#include "hornbeam/model_file.h"

#include <zlib-ng.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <functional>
#include <memory>
#include <system_error>

#include "base/executor.h"
#include "base/fail.h"
#include "io/model_file/check.h"
#include "io/model_file/fields.h"

namespace hornbeam {
namespace {

// As in PNG, the first byte and the line ends show up a transfer that took the file for text.
constexpr std::string_view kSignature = "\x89HBM\r\n\x1a\n";
constexpr std::uint32_t kVersion = 1;
constexpr std::size_t kHeaderBytes = kSignature.size() + sizeof(kVersion);
constexpr std::size_t kChecksumBytes = sizeof(std::uint32_t);
constexpr std::size_t kMaxGibibytes = 64;
// Threads take longer to start than less than this takes to do.
constexpr std::size_t kBytesForThreads = 1 << 19;

std::uint32_t extend_checksum(std::uint32_t checksum, std::string_view bytes) {
  return zng_crc32_z(checksum, reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
}

void check_size(std::uintmax_t bytes, std::string_view source) {
  if (bytes > kMaxGibibytes << 30) {
    fail(ErrorKind::data, "{} is over {} GiB, the limit for a model file", source, kMaxGibibytes);
  }
}

wire::Estimator estimator_of(const Parameters& parameters) {
  wire::Estimator estimator{.learner = parameters.learner, .task = parameters.task};
  for (const Setting* setting : settings_of(parameters.learner, parameters.task)) {
    if (setting->saved) estimator.settings.emplace(setting->name, setting->get(parameters));
  }
  return estimator;
}

// A setting that the file lacks keeps its default, and one that this release lacks is passed over.
Parameters parameters_of(const wire::Estimator& estimator) {
  Parameters parameters(estimator.learner, estimator.task);
  for (const Setting* setting : settings_of(estimator.learner, estimator.task)) {
    const auto saved = estimator.settings.find(std::string(setting->name));
    if (setting->saved && saved != estimator.settings.end()) set(parameters, setting->name, saved->second);
  }
  return parameters;
}

// The trees from `begin` that make a few megabytes, and at least one for each thread.
std::size_t end_of_batch(const std::vector<Tree>& trees, std::size_t begin, std::size_t threads) {
  constexpr std::size_t kBatchNodes = 1 << 20;
  std::size_t end = begin;
  for (std::size_t nodes = 0; end < trees.size() && (nodes < kBatchNodes || end - begin < threads); ++end) {
    nodes += trees[end].nodes.size();
  }
  return end;
}

// The model is checked on the way, because a file that will not load must not replace one that does.
void encode(const Model& model, const Monitor& monitor, const std::function<void(std::string_view)>& sink) {
  std::uint32_t checksum = 0;
  std::size_t size = 0;
  const auto emit = [&](std::string_view bytes) {
    check_size(size += bytes.size(), "it");
    checksum = extend_checksum(checksum, bytes);
    sink(bytes);
  };
  check_frame(model);
  wire::Writer writer;
  writer.fixed(kVersion);
  writer(estimator_of(model.parameters), model, model.trees.size());
  emit(std::string(kSignature) + writer.take());

  std::size_t nodes = 0;
  for (const Tree& tree : model.trees) nodes += tree.nodes.size();
  Executor executor(nodes * sizeof(Node) < kBytesForThreads ? 1 : model.parameters.n_jobs, monitor);
  executor.begin_stage("Saving the model", model.trees.size());
  for (std::size_t begin = 0; begin < model.trees.size();) {
    std::vector<std::string> batch(end_of_batch(model.trees, begin, executor.threads()) - begin);
    executor.for_each(batch.size(), [&](std::size_t i, std::size_t /*thread*/) {
      check_tree(model, begin + i);
      wire::Writer record;
      record(model.trees[begin + i]);
      batch[i] = record.take();
      executor.advance();
    });
    for (const std::string& record : batch) emit(record);
    begin += batch.size();
  }
  writer.fixed(checksum);
  emit(writer.take());
}

Model decode(std::string_view body, const Monitor& monitor) {
  wire::Reader reader(body);
  wire::Estimator estimator;
  reader(estimator);
  Model model(parameters_of(estimator));
  reader(model);

  constexpr std::size_t kLeastTreeBytes = 13;
  std::vector<wire::Reader> records;
  for (std::size_t left = reader.count(kLeastTreeBytes); left > 0; --left) records.push_back(reader.record());
  wire::Reader::require(reader.bytes_left() == 0, "bytes follow the last tree");
  model.trees.resize(records.size());
  check_frame(model);

  Executor executor(body.size() < kBytesForThreads ? std::optional(1) : std::nullopt, monitor);
  executor.begin_stage("Loading the model", records.size());
  executor.for_each(records.size(), [&](std::size_t tree, std::size_t /*thread*/) {
    wire::Reader record = records[tree];  // a copy, since neighbours share a cache line
    Tree decoded;
    wire::fields(record, decoded);
    model.trees[tree] = std::move(decoded);
    check_tree(model, tree);
    executor.advance();
  });
  return model;
}

void check_header(std::string_view bytes, std::string_view source) {
  if (bytes.empty()) fail(ErrorKind::data, "{} is empty, so it is not a Hornbeam model", source);
  if (!kSignature.starts_with(bytes.substr(0, kSignature.size()))) {
    fail(ErrorKind::data, "{} is not a Hornbeam model file", source);
  }
  if (bytes.size() < kHeaderBytes + kChecksumBytes) fail(ErrorKind::data, "{} is cut short", source);
  const auto version = wire::Reader(bytes.substr(kSignature.size())).fixed<std::uint32_t>();
  if (version > kVersion) {
    fail(ErrorKind::data,
         "{} is a model file of version {}, and this release reads up to version {}: upgrade Hornbeam",
         source, version, kVersion);
  }
  if (version == 0) fail(ErrorKind::data, "{} is damaged: it has no version", source);
}

// Looks at the first block before it reads on, so that a table or an endless stream is refused at once.
std::string read_model_file(const std::filesystem::path& path) {
  const auto fail_to_read = [&] {
    const std::string reason = std::generic_category().message(errno);
    fail(ErrorKind::file, "cannot read {}: {}", path.string(), reason);
  };
  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"), close);
  if (!file) fail_to_read();
  std::string bytes;
  std::string block(std::size_t{1} << 16, '\0');
  const auto read_block = [&] {
    bytes.append(block, 0, std::fread(block.data(), 1, block.size(), file.get()));
    if (std::ferror(file.get()) != 0) fail_to_read();
    check_size(bytes.size(), path.native());
  };
  read_block();
  check_header(bytes, path.native());
  std::error_code has_no_size;
  const std::uintmax_t size = std::filesystem::file_size(path, has_no_size);
  if (!has_no_size) {
    check_size(size, path.native());
    bytes.reserve(size);
  }
  while (std::feof(file.get()) == 0) read_block();
  return bytes;
}

// Gives a complaint about the contents its subject.
template <class Work>
auto introducing(std::string_view opening, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::interrupted || error.kind() == ErrorKind::file) throw;
    fail(ErrorKind::data, "{}: {}", opening, error.what());
  }
}

constexpr std::string_view kCannotSave = "the model cannot be saved";

}  // namespace

std::string to_bytes(const Model& model, const Monitor& monitor) {
  std::string bytes;
  introducing(kCannotSave, [&] { encode(model, monitor, [&](std::string_view more) { bytes += more; }); });
  return bytes;
}

Model from_bytes(std::string_view bytes, std::string_view source, const Monitor& monitor) {
  check_header(bytes, source);
  check_size(bytes.size(), source);
  const std::string_view checked = bytes.substr(0, bytes.size() - kChecksumBytes);
  if (wire::Reader(bytes.substr(checked.size())).fixed<std::uint32_t>() != extend_checksum(0, checked)) {
    fail(ErrorKind::data, "{} is damaged or cut short: its checksum does not match", source);
  }
  return introducing(fmt::format("{} is not a valid model", source),
                     [&] { return decode(checked.substr(kHeaderBytes), monitor); });
}

void write_model(const Model& model, OutputFile& file, const Monitor& monitor) {
  introducing(kCannotSave, [&] { encode(model, monitor, [&](std::string_view more) { file.write(more); }); });
}

void save_model(const Model& model, const std::filesystem::path& path, const Monitor& monitor) {
  OutputFile file(path);
  write_model(model, file, monitor);
  file.commit();
}

Model load_model(const std::filesystem::path& path, const Monitor& monitor) {
  return from_bytes(read_model_file(path), path.native(), monitor);
}

}  // namespace hornbeam
