// Writing a file so that nothing is lost. The bytes go to a hidden file beside the destination, which takes
// its place only on `commit`, so an error, a kill or a full disk leaves the earlier file whole.
//
// The earlier file's permissions are kept and links are followed. A pipe, a device or /dev/stdout cannot be
// replaced, so it is written directly. Every failure is an error of kind `file` that names the path.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace hornbeam {

class OutputFile {
 public:
  // Fails at once where the path cannot be written, so a long job may open its output first.
  explicit OutputFile(std::filesystem::path path);
  // Without a commit, discards what was written.
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  // Not buffered: pass blocks rather than cells.
  void write(std::string_view bytes);
  void commit();

  // The hidden file, for a signal handler that must remove it. Empty when writing directly.
  const std::filesystem::path& draft() const { return draft_; }

 private:
  void open_draft();
  [[noreturn]] void fail_with_errno() const;

  std::filesystem::path path_;         // as the user gave it
  std::filesystem::path destination_;  // with links followed
  std::filesystem::path draft_;        // empty when writing directly
  int descriptor_ = -1;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

// In lower case and with its point, or empty. ".htm" counts as ".html".
std::string ending_of(const std::filesystem::path& path);
// A usage error where the path ends like a well-known format other than this, so that roc.png never holds
// SVG.
void check_ending(const std::filesystem::path& path, std::string_view ending);

}  // namespace hornbeam
