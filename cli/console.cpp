#include "console.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "hornbeam/error.h"
#include "hornbeam/text.h"

namespace hornbeam::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::string_view kEraseLine = "\r\x1b[K";

// Shared with the signal handler, which may not allocate or lock.
std::array<char, PATH_MAX> draft_path{};
std::atomic<bool> has_draft = false;
std::atomic<bool> bar_is_shown = false;

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

void stop_now(int signal) {
  constexpr int kInterrupted = 130;
  if (has_draft) ::unlink(draft_path.data());
  erase_progress();
  if (signal == SIGINT) ::_exit(kInterrupted);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void print_labelled(std::string_view label, int colour, std::string_view text) {
  const char* no_colour = std::getenv("NO_COLOR");
  const bool coloured = stderr_is_terminal() && (no_colour == nullptr || *no_colour == '\0');
  erase_progress();
  const std::string start = coloured ? fmt::format("\x1b[1;{}m{}\x1b[0m", colour, label) : std::string(label);
  write_all(STDERR_FILENO, start + " " + terminal_safe(text) + "\n");
}

std::string safe_lines(std::string_view text) {
  std::string safe;
  for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    safe += terminal_safe(text.substr(0, end)) + '\n';
    text.remove_prefix(end + 1);
  }
  return safe + terminal_safe(text);
}

std::size_t terminal_width() {
  constexpr std::size_t kUsual = 80;
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : kUsual;
}

// Parts are dropped from the right rather than wrapped, since only one line can be erased.
std::string fitted(const std::vector<std::string>& parts, std::size_t width) {
  std::string line;
  for (const std::string& part : parts) {
    if (part.empty()) continue;
    const std::string longer = line.empty() ? part : line + "  " + part;
    if (display_width(longer) >= width) break;
    line = longer;
  }
  return line;
}

std::string bar(double share) {
  constexpr int kCells = 20;
  std::string cells;
  for (int cell = 0; cell < kCells; ++cell) cells += cell + 0.5 <= share * kCells ? "█" : "░";
  return cells;
}

const Clock::time_point kStart = Clock::now();

}  // namespace

void prepare_process() {
  // A closed standard stream would pass its number to the output file, and with it our messages.
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(descriptor, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
  // These become errors of `write`, so that a closed pipe cannot stop a model from being saved.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGINT, stop_now);
  for (const int signal : {SIGTERM, SIGHUP}) {
    if (std::signal(signal, stop_now) == SIG_IGN) std::signal(signal, SIG_IGN);  // as under nohup
  }
}

void remove_on_signal(const std::string& path) {
  has_draft = false;
  if (path.empty() || path.size() >= draft_path.size()) return;
  draft_path[path.copy(draft_path.data(), path.size())] = '\0';
  has_draft = true;
}

bool stdout_is_terminal() { return ::isatty(STDOUT_FILENO) == 1; }

bool stderr_is_terminal() {
  const char* kind = std::getenv("TERM");
  return ::isatty(STDERR_FILENO) == 1 && (kind == nullptr || std::string_view(kind) != "dumb");
}

bool write_stdout(std::string_view text) {
  erase_progress();
  if (stdout_is_terminal() ? write_all(STDOUT_FILENO, safe_lines(text)) : write_all(STDOUT_FILENO, text))
    return true;
  if (errno == EPIPE) return false;
  throw Error(ErrorKind::file,
              "cannot write to standard output: " + std::generic_category().message(errno) + ".");
}

void print_remarks(std::string_view lines) {
  erase_progress();
  write_all(STDERR_FILENO, safe_lines(lines));
}

void print_notice(std::string_view text) {
  constexpr int kYellow = 33;
  print_labelled("note:", kYellow, text);
}

void print_error(std::string_view text) {
  constexpr int kRed = 31;
  print_labelled("error:", kRed, text);
}

void show_progress(const Progress& progress) {
  const std::chrono::duration<double> elapsed = Clock::now() - kStart;
  const bool known = progress.total > 0;
  const double share =
      known ? std::min(1.0, static_cast<double>(progress.done) / static_cast<double>(progress.total)) : 0;
  const std::string stage = terminal_safe(progress.stage.empty() ? "Working" : progress.stage);
  const std::string percent = known ? fmt::format("{:3}%", static_cast<int>(100 * share)) : "";
  const std::string time = fmt::format("{:.0f} s", elapsed.count());
  if (stderr_is_terminal()) {
    constexpr double kNoticeableSeconds = 0.3;
    if (elapsed.count() < kNoticeableSeconds) return;
    bar_is_shown = true;
    const std::string line = fitted(
        {stage, known ? bar(share) : "", percent, time, terminal_safe(progress.detail)}, terminal_width());
    write_all(STDERR_FILENO, "\r" + line + "\x1b[K");
    return;
  }
  constexpr double kSecondsBetweenLines = 2;
  static double next_line = 0;
  if (elapsed.count() < next_line) return;
  next_line = elapsed.count() + kSecondsBetweenLines;
  print_remarks(fitted({stage, percent, time, progress.detail}, SIZE_MAX) + "\n");
}

void erase_progress() {
  if (bar_is_shown.exchange(false)) write_all(STDERR_FILENO, kEraseLine);
}

}  // namespace hornbeam::cli
