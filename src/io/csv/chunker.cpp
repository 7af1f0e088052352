#include "io/csv/chunker.h"

#include <fmt/format.h>

#include <algorithm>

#include "data/limits.h"

namespace hornbeam::csv {
namespace {

constexpr std::size_t kHeadBytes = std::size_t{64} << 10;
constexpr std::size_t kTailBytes = std::size_t{4} << 10;

}  // namespace

void Chunker::fill(std::string& text, std::size_t size) {
  constexpr std::size_t kLeastRoom = 64;
  std::size_t filled = text.size();
  if (filled >= size || ended_) return;
  text.resize(size + kLeastRoom);
  while (filled < size && !ended_) {
    const std::size_t count = source_->read(std::span(text).subspan(filled));
    filled += count;
    bytes_read_ += count;
    ended_ = count == 0;
  }
  text.resize(filled);
}

std::string_view Chunker::head() {
  constexpr std::size_t kHeadLines = 16;
  for (std::size_t size = kHeadBytes;; size *= 4) {
    fill(pending_, size);
    if (ended_) return pending_;
    std::size_t lines = 0;
    for (std::size_t at = 0; at < pending_.size() && lines < kHeadLines; ++at)
      lines += pending_[at] == '\n' || pending_[at] == '\r' ? 1 : 0;
    if (lines < kHeadLines && size < kMaxRecordBytes) continue;
    return lines == 0 ? pending_ : std::string_view(pending_).substr(0, pending_.find_last_of("\r\n") + 1);
  }
}

void Chunker::skip_byte_order_mark() {
  constexpr std::string_view kMark = "\ufeff";
  fill(pending_, kHeadBytes);
  if (pending_.starts_with(kMark)) skip_bytes(kMark.size());
}

bool Chunker::ends_within(std::size_t bytes) {
  fill(pending_, bytes);
  return ended_;
}

std::optional<double> Chunker::progress() const {
  const auto read = source_->progress();
  if (!read) return std::nullopt;
  return *read * (1 - static_cast<double>(pending_.size()) / static_cast<double>(bytes_read_ + 1));
}

void Chunker::skip_line() {
  std::size_t end = std::string::npos;
  while (end == std::string::npos && !done()) {
    fill(pending_, kTailBytes);
    end = pending_.find_first_of("\r\n");
    skip_bytes(end);
  }
  fill(pending_, 2);
  skip_bytes(pending_.starts_with("\r\n") ? 2 : 1);
}

void Chunker::next(std::size_t bytes, const Dialect& dialect, Chunk& chunk) {
  chunk.text.assign(pending_);
  pending_.clear();
  chunk.fault.reset();
  for (;; bytes *= 2) {
    fill(chunk.text, bytes + kTailBytes);
    chunk.last = ended_;
    if (ended_) return;
    if (const std::size_t end = last_record_end(chunk.text, chunk.text.size() - kTailBytes, dialect);
        end > 0) {
      pending_.assign(chunk.text, end);
      chunk.text.resize(end);
      return;
    }
    if (bytes < kMaxRecordBytes) continue;
    chunk.fault = Fault{0, fmt::format("starts a row longer than the limit of {} MB. Is a quote not closed?",
                                       kMaxRecordBytes >> 20)};
    ended_ = true;
    return;
  }
}

}  // namespace hornbeam::csv
