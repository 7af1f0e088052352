#include "hornbeam/output_file.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>

#include "hornbeam/error.h"

namespace hornbeam {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class OutputFileTest : public ::testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = fs::temp_directory_path() / "hornbeam-XXXXXX";
    folder_ = ::mkdtemp(pattern.data());
    path_ = folder_ / "model.hb";
    std::ofstream(path_) << "earlier";
  }
  void TearDown() override { fs::remove_all(folder_); }

  static std::string contents(const fs::path& path) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return text.str();
  }
  std::ptrdiff_t files() const { return std::distance(fs::directory_iterator(folder_), {}); }

  fs::path folder_;
  fs::path path_;
};

TEST_F(OutputFileTest, ReplacesOnlyOnCommit) {
  OutputFile file(path_);
  file.write("la");
  file.write("ter");
  EXPECT_EQ(contents(path_), "earlier");
  file.commit();
  EXPECT_EQ(contents(path_), "later");
  EXPECT_EQ(files(), 1);
}

TEST_F(OutputFileTest, LeavesNothingBehindWithoutACommit) {
  OutputFile(path_).write("later");
  EXPECT_EQ(contents(path_), "earlier");
  EXPECT_EQ(files(), 1);
}

TEST_F(OutputFileTest, AKillLeavesTheEarlierFile) {
  const auto die_while_writing = [&] {
    OutputFile file(path_);
    file.write("la");
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(die_while_writing(), ::testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(contents(path_), "earlier");
}

TEST_F(OutputFileTest, RunningOutOfRoomLeavesTheEarlierFile) {
  const auto write_past_a_quota = [&] {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit quota{1000, 1000};
    ::setrlimit(RLIMIT_FSIZE, &quota);
    try {
      write_file(path_, std::string(5000, 'x'));
    } catch (const Error& error) {
      std::_Exit(error.kind() == ErrorKind::file ? 7 : 1);
    }
  };
  EXPECT_EXIT(write_past_a_quota(), ::testing::ExitedWithCode(7), "");
  EXPECT_EQ(contents(path_), "earlier");
  EXPECT_EQ(files(), 1);
}

TEST_F(OutputFileTest, KeepsPermissions) {
  const fs::perms unusual = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
  fs::permissions(path_, unusual);
  write_file(path_, "later");
  EXPECT_EQ(fs::status(path_).permissions(), unusual);
}

TEST_F(OutputFileTest, ANewFileFollowsTheUmask) {
  write_file(folder_ / "new", "x");
  EXPECT_EQ(fs::status(folder_ / "new").permissions(), fs::status(path_).permissions());
}

TEST_F(OutputFileTest, FollowsLinksEvenToNothing) {
  fs::create_symlink("model.hb", folder_ / "current");
  fs::create_symlink("next.hb", folder_ / "dangling");
  write_file(folder_ / "current", "later");
  write_file(folder_ / "dangling", "next");
  EXPECT_TRUE(fs::is_symlink(folder_ / "current") && fs::is_symlink(folder_ / "dangling"));
  EXPECT_EQ(contents(path_), "later");
  EXPECT_EQ(contents(folder_ / "next.hb"), "next");
}

TEST_F(OutputFileTest, WritesIntoAPipe) {
  const fs::path pipe = folder_ / "pipe";
  ASSERT_EQ(::mkfifo(pipe.c_str(), 0600), 0);
  const int reader = ::open(pipe.c_str(), O_RDONLY | O_NONBLOCK);
  write_file(pipe, "piped");
  std::string received(5, ' ');
  EXPECT_EQ(::read(reader, received.data(), received.size()), 5);
  EXPECT_EQ(received, "piped");
  ::close(reader);
}

TEST_F(OutputFileTest, StandardOutputThatAppendsToAFileKeepsAppending) {
  const auto write_to_standard_output = [&] {
    ::dup2(::open(path_.c_str(), O_WRONLY | O_APPEND), STDOUT_FILENO);
    write_file("/dev/stdout", ", later");
    std::_Exit(0);
  };
  EXPECT_EXIT(write_to_standard_output(), ::testing::ExitedWithCode(0), "");
  EXPECT_EQ(contents(path_), "earlier, later");
}

TEST_F(OutputFileTest, NamesWhatCannotBeWritten) {
  fs::create_symlink("loop", folder_ / "loop");
  for (const fs::path& path : {folder_ / "no" / "model.hb", folder_, folder_ / "loop"}) {
    EXPECT_THAT([&] { write_file(path, "x"); }, ThrowsMessage<Error>(HasSubstr(path.string())));
  }
}

}  // namespace
}  // namespace hornbeam
