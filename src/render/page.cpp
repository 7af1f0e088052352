#include "render/page.h"

#include <fmt/format.h>

#include <charconv>

#include "render/canvas.h"

namespace hornbeam {
namespace {

constexpr std::string_view kStyle = R"css(
*{box-sizing:border-box}
html{-webkit-text-size-adjust:100%;text-size-adjust:100%}
body{margin:0;background:#fff;color:#1f2933;font:16px/1.5 Arial,Helvetica,'Liberation Sans',Arimo,sans-serif}
main{max-width:1120px;margin:0 auto;padding:36px 24px 56px}
h1,h2,p,li,td{overflow-wrap:break-word}
h1{font-size:30px;line-height:1.2;margin:0 0 6px}
h2{font-size:20px;margin:40px 0 8px;padding-top:20px;border-top:1px solid #e6e9ec;break-after:avoid}
p,ul{max-width:46em;margin:8px 0}
ul{padding-left:1.2em}
.subtitle{color:#5f6b76;max-width:none}
.verdict{max-width:none;margin:20px 0 0;padding:16px 20px;font-size:18px;background:#eef6fb;
border-left:4px solid #0072b2;border-radius:0 6px 6px 0}
.scroll{overflow-x:auto;margin:14px 0}
table{border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}
th,td{padding:6px 12px;text-align:right;vertical-align:top;border-bottom:1px solid #e6e9ec;white-space:nowrap}
th{color:#5f6b76;font-weight:normal;vertical-align:bottom;border-color:#b9c0c7;white-space:normal}
tr{break-inside:avoid}
.left{text-align:left;white-space:normal}
td span{display:inline-block;padding-left:1em;text-indent:-1em}
.marked{background:#eef6fb;font-weight:bold}
.charts{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(100%,max(320px,40%)),1fr));gap:14px;margin:14px 0}
figure,.wide{border:1px solid #e6e9ec;border-radius:8px;break-inside:avoid}
figure{margin:0;overflow:hidden}
.pair{display:flex;flex-wrap:wrap;align-items:center;gap:14px 24px}.pair figure{flex:0 1 430px}
.pair .scroll{margin:0;flex:1 1 480px}.pair table{width:100%;font-size:13px}.pair td,.pair th{padding:5px}
svg{display:block;width:100%;height:auto}
.charts svg{max-width:520px;margin:0 auto}
@media (max-width:600px){main{padding:20px 12px 40px}h1{font-size:23px}.verdict{font-size:16px;padding:12px 14px}
table{font-size:13px}th,td{padding:5px 6px}}
@media print{main{padding:0;max-width:none}body{font-size:13px;print-color-adjust:exact}table{font-size:11px}
h1{font-size:24px}h2{font-size:17px;margin-top:22px;padding-top:12px}.verdict{font-size:15px}
h2+p{break-after:avoid;break-inside:avoid}th,td{padding:4px 8px}
.scroll{overflow:visible}.wide div{min-width:0!important}.wide svg{max-height:21cm}
.charts{grid-template-columns:1fr 1fr}.pair{flex-wrap:nowrap;gap:14px;break-inside:avoid}
.pair figure{flex:0 0 42%}.pair table{font-size:10px}.pair td,.pair th{padding:3px}}
)css";

std::string cell_html(std::string_view text) {
  if (text.find('\n') == std::string_view::npos) return escape_markup(text);
  std::string html = "<span>";
  for (const char c : escape_markup(text)) html += c == '\n' ? "</span> <span>" : std::string(1, c);
  return html + "</span>";
}

int width_of(std::string_view svg) {
  constexpr std::string_view kAttribute = " width=\"";
  svg.remove_prefix(svg.find(kAttribute) + kAttribute.size());
  int width = 0;
  std::from_chars(svg.data(), svg.data() + svg.size(), width);
  return width;
}

}  // namespace

Page::Page(std::string_view title, std::string_view subtitle, std::string_view verdict)
    : title_(escape_markup(title)),
      body_(fmt::format("<h1>{}</h1>\n<p class=\"subtitle\">{}</p>\n<p class=\"verdict\">{}</p>\n", title_,
                        escape_markup(subtitle), escape_markup(verdict))) {}

void Page::section(std::string_view heading) {
  body_ += fmt::format("<h2>{}</h2>\n", escape_markup(heading));
}

void Page::paragraph(std::string_view text) { body_ += fmt::format("<p>{}</p>\n", escape_markup(text)); }

void Page::list(std::span<const std::string> items) {
  if (items.empty()) return;
  body_ += "<ul>";
  for (const std::string& item : items) body_ += fmt::format("<li>{}</li>", escape_markup(item));
  body_ += "</ul>\n";
}

void Page::table(const Grid& grid) {
  const auto align = [&](std::size_t column) {
    return grid.headings[column].align == Align::left ? " class=\"left\"" : "";
  };
  body_ += "<div class=\"scroll\"><table><thead><tr>";
  for (std::size_t column = 0; column < grid.headings.size(); ++column) {
    body_ += fmt::format("<th{}>{}</th>", align(column), escape_markup(grid.headings[column].text));
  }
  body_ += "</tr></thead><tbody>\n";
  for (std::size_t row = 0; row < grid.rows.size(); ++row) {
    body_ += row == grid.marked_row ? "<tr class=\"marked\">" : "<tr>";
    for (std::size_t column = 0; column < grid.headings.size(); ++column) {
      const bool filled = column < grid.rows[row].size();
      body_ += fmt::format("<td{}>{}</td>", align(column), filled ? cell_html(grid.rows[row][column]) : "");
    }
    body_ += "</tr>\n";
  }
  body_ += "</tbody></table></div>\n";
}

void Page::charts(std::span<const std::string> pictures) {
  body_ += "<div class=\"charts\">\n";
  for (const std::string& svg : pictures) body_ += fmt::format("<figure>{}</figure>\n", svg);
  body_ += "</div>\n";
}

void Page::chart_beside_table(std::string_view svg, const Grid& grid) {
  body_ += fmt::format("<div class=\"charts pair\"><figure>{}</figure>\n", svg);
  table(grid);
  body_ += "</div>\n";
}

void Page::wide_picture(std::string_view svg) {
  const int width = width_of(svg);
  body_ +=
      fmt::format("<div class=\"scroll wide\"><div style=\"min-width:{}px;max-width:{}px\">{}</div></div>\n",
                  width * 3 / 4, width * 9 / 8, svg);
}

std::string Page::finish() const {
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; "
      "img-src data:\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      // Without an icon of its own, a served page would ask for one.
      "<link rel=\"icon\" href=\"data:,\">\n"
      "<title>{}</title>\n<style>{}</style>\n</head>\n<body>\n<main>\n{}</main>\n</body>\n</html>\n",
      title_, kStyle, body_);
}

}  // namespace hornbeam
