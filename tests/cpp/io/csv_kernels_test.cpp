// The reader's vector loops and its dictionary, on every SIMD target, against plain ways to the same result.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <map>
#include <random>

#include "hornbeam/csv.h"
#include "hornbeam/dictionary.h"
#include "io/csv/chunk.h"
#include "io/csv/short_numbers.h"

namespace hornbeam::csv {
namespace {

template <class Check>
void on_every_target(const Check& check) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    SCOPED_TRACE(hwy::TargetName(target));
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

std::string random_text(std::mt19937& random, std::string_view letters, std::size_t size) {
  std::string text;
  while (text.size() < size) text += letters[random() % letters.size()];
  return text;
}

TEST(CsvKernels, NumbersAreExactlyThoseOfStrtod) {
  std::mt19937 random(2);
  std::string file = "a,b\n";
  std::vector<double> expected;
  for (int row = 0; row < 20000; ++row) {
    const std::size_t most_digits = row < 6000 ? 6 : row < 12000 ? 16 : 24;
    std::string text = random_text(random, "0123456789", 1 + random() % most_digits);
    if (random() % 4 != 0) text.insert(random() % (text.size() + 1), 1, '.');
    if (random() % 2 == 0) text.insert(0, 1, '-');
    if (row % 5 == 0)
      text += std::array{"e+", "E-", "e"}[random() % 3] + random_text(random, "0123456789", 2);
    file += text + ",0\n";
    expected.push_back(std::strtod(text.c_str(), nullptr));
  }
  on_every_target([&] {
    Notices notices;
    std::vector<double> cells(expected.size());
    parse_csv(file, "t.csv", {}, notices).table.columns[0].read(0, cells);
    EXPECT_EQ(cells, expected);
  });
}

TEST(CsvKernels, ShortNumbersAreReadAndNothingElse) {
  on_every_target([] {
    std::mt19937 random(5);
    for (std::size_t round = 0; round < 300; ++round) {
      Chunk chunk;
      const std::size_t rows = 1 + round % kTileRows;
      for (std::size_t row = 0; row < rows; ++row)
        chunk.text += random_text(random,
                                  "-..:/\xff"
                                  "0011223456789",
                                  random() % (round % 2 == 0 ? 9 : 19)) +
                      ",1\n";
      chunk.split({});
      std::vector<Field> fields;
      fields.reserve(rows);
      for (const Record& record : chunk.records) fields.push_back(chunk.fields_of(record).front());
      std::vector<double> values(rows);
      const ShortNumbers found = read_short_numbers(chunk.text.data(), fields, '.', values.data());
      for (std::size_t row = 0; row < rows; ++row) {
        const std::string text(chunk.view(fields[row]));
        char* end = nullptr;
        const double value = std::strtod(text.c_str(), &end);
        const bool is_number = !text.empty() && text.size() <= 16 && *end == '\0';
        ASSERT_EQ((found.read >> row & 1) != 0, is_number) << text;
        ASSERT_EQ((found.empty >> row & 1) != 0, text.empty()) << text;
        if (!is_number && !text.empty()) continue;
        ASSERT_TRUE(is_number
                        ? std::bit_cast<std::uint64_t>(values[row]) == std::bit_cast<std::uint64_t>(value)
                        : std::isnan(values[row]))
            << text;
      }
    }
  });
}

TEST(CsvKernels, SplittingGivesBackTheFieldsThatWereWritten) {
  std::mt19937 random(4);
  std::string text;
  std::vector<std::vector<std::string>> written(400);
  for (std::vector<std::string>& row : written) {
    for (std::size_t left = 2 + random() % 40; left > 0; --left) {
      const bool quoted = random() % 3 == 0;
      const std::size_t size = random() % 500 == 0 ? 5000 : random() % (random() % 9 == 0 ? 150 : 4);
      row.push_back(random_text(random, quoted ? "abcdefgh ,\n\r\"" : "ab ", size));
      text.append(quoted && random() % 4 == 0 ? 1 : 0, ' ').append(quoted ? "\"" : "");
      for (const char c : row.back()) text.append(c == '"' ? 2 : 1, c);
      text.append(quoted ? "\"" : "").append(left > 1 ? "," : std::array{"\n", "\r\n", "\r"}[random() % 3]);
    }
  }
  on_every_target([&] {
    Chunk chunk{.text = text};
    chunk.split({});
    std::vector<std::vector<std::string>> read;
    for (const Record& record : chunk.records) {
      read.emplace_back();
      for (const Field field : chunk.fields_of(record)) read.back().emplace_back(chunk.view(field));
    }
    EXPECT_TRUE(read == written);
  });
}

TEST(CsvKernels, AChunkEndsWhereSplittingEndsARecord) {
  std::mt19937 random(7);
  std::string text;
  for (int field = 0; field < 6000; ++field) {
    text += std::array{"5\"", "\"a\nb\"", "\",\n\"", "\"\"", "\"a\"\"\n\"", "ab", " \"\n \""}[random() % 7];
    text += random() % 3 == 0 ? "\n" : ",";
  }
  Chunk chunk{.text = text};
  chunk.split({});
  ASSERT_FALSE(chunk.fault);
  for (std::size_t limit = 100; limit < text.size(); limit += 97) {
    const auto after = std::ranges::upper_bound(chunk.records, limit, {}, &Record::begin);
    ASSERT_EQ(last_record_end(text, limit, {}), (after - 1)->begin) << limit;
  }
}

TEST(CsvKernels, ADictionaryNumbersTextsAsAMapDoes) {
  std::mt19937 random(6);
  Dictionary exact;
  Dictionary padded;
  std::map<std::string, std::int32_t> codes;
  std::vector<std::string> texts;
  for (int i = 0; i < 50000; ++i) {
    const std::string bytes = random_text(random, std::string_view("aaab\0\xff", 6), 40);
    const std::string_view text(bytes.data(), 1 + random() % 20);
    const auto [entry, is_new] =
        codes.try_emplace(std::string(text), static_cast<std::int32_t>(codes.size()));
    if (is_new) texts.push_back(entry->first);
    std::int32_t code = 0;
    padded.codes_of_padded({&text, 1}, &code);
    ASSERT_EQ(code, entry->second);
    ASSERT_EQ(exact.code_of(text), entry->second);
  }
  Dictionary joined;
  joined.code_of(texts[1]);
  const std::vector<std::int32_t> moved = joined.absorb(padded);
  std::swap(texts[0], texts[1]);
  EXPECT_EQ(std::vector(moved.begin(), moved.begin() + 3), (std::vector{1, 0, 2}));
  EXPECT_TRUE(joined.take_texts() == texts);
}

}  // namespace
}  // namespace hornbeam::csv
