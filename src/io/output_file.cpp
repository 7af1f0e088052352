#include "hornbeam/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <random>
#include <string>
#include <system_error>
#include <utility>

#include "base/fail.h"
#include "hornbeam/text.h"

namespace hornbeam {
namespace {

namespace fs = std::filesystem;

// Whether the path is /dev/fd/N under some spelling, as /dev/stdout's link is.
bool names_a_descriptor(const fs::path& path) {
  std::error_code absent;
  return fs::equivalent(path.parent_path(), "/dev/fd", absent);
}

// One link at a time, since the last may dangle, and since a descriptor must not be taken for its file.
fs::path follow_links(fs::path path) {
  constexpr int kMaxLinks = 40;
  for (int links = 0; links < kMaxLinks && !names_a_descriptor(path); ++links) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / next;
  }
  return path;
}

int share_descriptor(const std::string& number) {
  int descriptor = -1;
  std::from_chars(number.data(), number.data() + number.size(), descriptor);
  return ::fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
}

// Only root may give a file away, but any member may give it to a group. A group that cannot be kept loses
// its rights rather than passing them to ours.
void copy_rights(int descriptor, const struct stat& earlier) {
  const bool same_group = ::fchown(descriptor, earlier.st_uid, earlier.st_gid) == 0 ||
                          ::fchown(descriptor, static_cast<uid_t>(-1), earlier.st_gid) == 0;
  ::fchmod(descriptor, earlier.st_mode & (S_IRWXU | S_IRWXO | (same_group ? S_IRWXG : 0)));
}

}  // namespace

OutputFile::OutputFile(fs::path path) : path_(std::move(path)), destination_(follow_links(path_)) {
  if (path_.empty()) fail(ErrorKind::file, "cannot write to an empty path");
  std::error_code absent;
  const fs::file_type type = fs::status(destination_, absent).type();
  if (names_a_descriptor(destination_)) {
    descriptor_ = share_descriptor(destination_.filename().string());
  } else if (type == fs::file_type::regular || type == fs::file_type::not_found) {
    open_draft();
  } else {
    descriptor_ = ::open(destination_.c_str(), O_WRONLY | O_CLOEXEC);
  }
  if (descriptor_ < 0) fail_with_errno();
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!draft_.empty()) ::unlink(draft_.c_str());
}

void OutputFile::open_draft() {
  struct stat earlier{};
  const bool replaces = ::stat(destination_.c_str(), &earlier) == 0;
  // Renaming would succeed over a file that its owner has protected from writing.
  if (replaces && ::access(destination_.c_str(), W_OK) != 0) fail_with_errno();
  std::random_device random;
  draft_ = destination_.parent_path() / fmt::format(".hornbeam-{:08x}{:08x}.part", random(), random());
  constexpr mode_t kPrivate = 0600;
  constexpr mode_t kByUmask = 0666;
  descriptor_ =
      ::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? kPrivate : kByUmask);
  if (descriptor_ >= 0 && replaces) copy_rights(descriptor_, earlier);
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_with_errno();
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void OutputFile::commit() {
  // Otherwise a power cut could keep the new name and lose the new bytes.
  if (!draft_.empty() && ::fsync(descriptor_) != 0) fail_with_errno();
  if (::close(std::exchange(descriptor_, -1)) != 0) fail_with_errno();
  if (!draft_.empty() && ::rename(draft_.c_str(), destination_.c_str()) != 0) fail_with_errno();
  draft_.clear();
}

void OutputFile::fail_with_errno() const {
  const std::string reason = std::generic_category().message(errno);
  fail(ErrorKind::file, "cannot write {}: {}", path_.string(), reason);
}

void write_file(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

std::string ending_of(const fs::path& path) {
  const std::string ending = level_key(path.extension().string());
  return ending == ".htm" ? ".html" : ending;
}

void check_ending(const fs::path& path, std::string_view ending) {
  constexpr std::array kWellKnown{".csv",  ".gz",      ".hb",  ".html", ".jpeg", ".jpg", ".json",
                                  ".onnx", ".parquet", ".pdf", ".png",  ".svg",  ".tsv", ".xlsx"};
  const std::string given = ending_of(path);
  if (given == ending || std::ranges::count(kWellKnown, given) == 0) return;
  fail(ErrorKind::usage, "this writes a {0} file, not {1}. Use a name that ends in {0}.", ending, given);
}

}  // namespace hornbeam
