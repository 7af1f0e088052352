#include "io/csv/byte_source.h"

#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>
#define WITH_GZFILEOP  // zlib-ng.h declares its file functions only on request
#include <zlib-ng.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <new>
#include <system_error>
#include <utility>

#include "base/fail.h"
#include "hornbeam/text.h"

namespace hornbeam::csv {
namespace {

[[noreturn]] void fail_to_read(const std::string& name) {
  const int error = errno;
  if (error == EINTR) fail(ErrorKind::interrupted, "interrupted");
  fail(ErrorKind::file, "cannot read {}: {}.", name, std::generic_category().message(error));
}

// zlib-ng passes a file that is not compressed straight through.
class FileSource final : public ByteSource {
 public:
  explicit FileSource(const std::string& path) : name_(name_of_path(path)) {
    const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) fail_to_read(name_);
    struct stat status{};
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
      size_ = static_cast<double>(status.st_size);
    file_.reset(zng_gzdopen(descriptor, "rb"));
    if (!file_) {
      close(descriptor);
      throw std::bad_alloc();
    }
    zng_gzbuffer(file_.get(), kBufferBytes);
  }

  std::size_t read(std::span<char> out) override {
    const int count = zng_gzread(file_.get(), out.data(), static_cast<unsigned>(out.size()));
    int error = Z_OK;
    zng_gzerror(file_.get(), &error);
    if (error == Z_ERRNO) fail_to_read(name_);
    if (error == Z_MEM_ERROR) throw std::bad_alloc();
    if (error != Z_OK) fail(ErrorKind::data, "{} is a gzip file that is damaged or cut short.", name_);
    return static_cast<std::size_t>(count);
  }

  std::optional<double> progress() const override {
    if (size_ == 0) return std::nullopt;
    return static_cast<double>(zng_gzoffset(file_.get())) / size_;
  }

 private:
  // A read of twice as much, as a chunk's is, goes past the buffer and saves a copy.
  static constexpr std::uint32_t kBufferBytes = 32 << 10;

  std::string name_;
  double size_ = 0;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_{nullptr, zng_gzclose};
};

class MemorySource final : public ByteSource {
 public:
  explicit MemorySource(std::string_view bytes) : bytes_(bytes) {}

  std::size_t read(std::span<char> out) override {
    const std::size_t count = bytes_.copy(out.data(), out.size(), position_);
    position_ += count;
    return count;
  }

  std::optional<double> progress() const override {
    return static_cast<double>(position_ + 1) / static_cast<double>(bytes_.size() + 1);
  }

 private:
  std::string_view bytes_;
  std::size_t position_ = 0;
};

class DecodedSource final : public ByteSource {
 public:
  DecodedSource(std::unique_ptr<ByteSource> source, std::string encoding, std::string name)
      : source_(std::move(source)),
        encoding_(std::move(encoding)),
        name_(std::move(name)),
        converter_(iconv_open("UTF-8", encoding_.c_str())) {
    if (reinterpret_cast<std::intptr_t>(converter_) != -1) return;
    fail(ErrorKind::usage,
         "--encoding {} is not known. Usual ones are windows-1252, latin1, utf-16 and shift_jis.",
         quote(encoding_));
  }
  ~DecodedSource() override { iconv_close(converter_); }

  std::size_t read(std::span<char> out) override {
    char* to = out.data();
    std::size_t room = out.size();
    while (room == out.size()) {
      const bool more = pending_.size() >= kBlock / 2 || refill();
      if (pending_.empty()) break;
      char* from = pending_.data();
      std::size_t left = pending_.size();
      const bool failed = iconv(converter_, &from, &left, &to, &room) == SIZE_MAX;
      if (failed && (errno == EILSEQ || (errno == EINVAL && !more))) {
        fail(ErrorKind::data, "{} is not valid {} text. Give its true encoding with --encoding.", name_,
             quote(encoding_));
      }
      pending_.erase(0, pending_.size() - left);
    }
    return out.size() - room;
  }

  std::optional<double> progress() const override { return source_->progress(); }

 private:
  static constexpr std::size_t kBlock = std::size_t{1} << 16;

  bool refill() {
    const std::size_t kept = pending_.size();
    pending_.resize(kept + kBlock);
    pending_.resize(kept + source_->read(std::span(pending_).subspan(kept)));
    return pending_.size() > kept;
  }

  std::unique_ptr<ByteSource> source_;
  std::string encoding_;
  std::string name_;
  iconv_t converter_;
  std::string pending_;
};

}  // namespace

std::string name_of_path(const std::string& path) {
  return path == "-" ? "standard input" : terminal_safe(path);
}

std::unique_ptr<ByteSource> open_file(const std::string& path) { return std::make_unique<FileSource>(path); }

std::unique_ptr<ByteSource> open_memory(std::string_view bytes) {
  return std::make_unique<MemorySource>(bytes);
}

std::unique_ptr<ByteSource> decode(std::unique_ptr<ByteSource> source, const std::string& encoding,
                                   const std::string& name) {
  if (encoding.empty()) return source;
  return std::make_unique<DecodedSource>(std::move(source), encoding, name);
}

}  // namespace hornbeam::csv
