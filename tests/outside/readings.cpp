#include "readings.hpp"

#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <regex>

namespace refrace::test {
namespace {

// The first group of the first match, or nothing.
std::string part(const std::string& text, const std::string& pattern) {
  std::smatch match;
  std::regex_search(text, match, std::regex(pattern));
  return match[1];
}

// The groups of each match.
std::vector<Words> all_matches(const std::string& text, const std::string& pattern) {
  const std::regex expression(pattern);
  std::vector<Words> all;
  for (std::sregex_iterator each(text.begin(), text.end(), expression), end; each != end; ++each) {
    all.emplace_back(each->begin() + 1, each->end());
  }
  return all;
}

std::string without_days(const std::string& text) {
  static const std::regex kDay(R"(\d{4}-\d\d-\d\d, (?=commit))");
  return std::regex_replace(text, kDay, "");
}

std::string subject_of(const std::string& title) {
  if (title.starts_with("benchmark") || title.starts_with(kRegression)) return kRegression;
  return title.starts_with(kRace) ? kRace : kOtherHarm;
}

std::string change_in(const std::string& text) {
  return part(text, R"((\w+ went from \S+ to \d+))");
}

bool tells_of_new_baseline(const std::string& text) {
  return text.find("are the new baseline") != std::string::npos;
}

// The console and JUnit tell it in the same words.
Entry entry_told(const std::string& title, const std::string& status, const std::string& text) {
  return {subject_of(title), status == "fixed" ? part(text, R"((fixed on night \d+))") : status,
          part(text, R"(last good: (night .*?\)))"), part(text, R"(first bad: (night .*?\)))"),
          change_in(text)};
}

pugi::xml_document parsed(const std::string& text) {
  pugi::xml_document document;
  const pugi::xml_parse_result result = document.load_string(text.c_str());
  if (!result) throw std::runtime_error(result.description() + (":\n" + text));
  return document;
}

std::string text_at(pugi::xml_node node, const std::string& path) {
  return pugi::xpath_query(path.c_str()).evaluate_string(node);
}

std::string night_in_json(const nlohmann::json& number, const nlohmann::json& mark) {
  return "night " + number.dump() + " (commit " +
         mark.at("commit").get<std::string>().substr(0, 10) +
         (mark.at("modified") ? " with uncommitted changes" : "") +
         (mark.at("label").is_null() ? "" : ", label " + mark.at("label").get<std::string>()) + ")";
}

std::string change_in_json(const nlohmann::json& one) {
  if (!one.contains("measure")) return "";
  return one.at("measure").get<std::string>() + " went from " +
         std::to_string(one.at("before").get<int>()) + " to " +
         std::to_string(one.at("after").get<int>());
}

// The page and the Markdown tell it in the same words.
std::string night_tested(const std::string& text) {
  return "night " + part(text, R"(Night (\d+), ended)") + " (" + part(text, R"(Tested: (.*)\.)") +
         ")";
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Entry& entry) {
  return out << "\n  " << entry.subject << " | " << entry.status << " | " << entry.last_good
             << " | " << entry.first_bad << " | " << entry.change;
}

Reading read_console(const Finished& run) {
  const std::string text = without_days(unwrapped(run));
  Reading reading{
      .verdict = part(text, R"(^night \d+: (.*))"),
      .tonight = part(text, R"(^(night \d+))") + " (" + part(text, "\n  tonight +(.*)") + ")",
      .has_new_baseline = tells_of_new_baseline(text)};
  for (const Words& row : all_matches(text, R"(\n  (new|known|returned|fixed|gain) +\S+: (.*))")) {
    reading.entries.insert(row[0] == kGain ? Entry{.subject = kGain, .change = change_in(row[1])}
                                           : entry_told(row[1], row[0], row[1]));
    const std::string replay = part(row[1], "(refrace replay .*)");
    if (!replay.empty()) reading.replays[subject_of(row[1])] = replay;
  }
  return reading;
}

Reading read_junit(const std::string& text) {
  const pugi::xml_document document = parsed(without_days(text));
  Reading reading{.passed = text_at(document, "testsuites/@failures + testsuites/@errors") == "0",
                  .has_new_baseline = tells_of_new_baseline(text)};
  for (const pugi::xpath_node& one : document.select_nodes("//testcase[* or @name != 'search']")) {
    const std::string name = text_at(one.node(), "@name");
    const std::string details = text_at(one.node(), ".");
    if (name == "benchmarks") {
      if (details.starts_with("Gains"))
        reading.entries.insert({.subject = kGain, .change = change_in(details)});
      continue;
    }
    const std::string failure = text_at(one.node(), "*/@message");
    reading.entries.insert(
        entry_told(name, failure.empty() ? "fixed" : part(failure, "(\\w+):"), details));
    const std::string replay = part(details, "(refrace replay .*)");
    if (!replay.empty()) reading.replays[subject_of(name)] = replay;
  }
  return reading;
}

Reading read_json(const std::string& text) {
  const auto json = nlohmann::json::parse(text);
  Reading reading{.verdict = json.at("verdict"),
                  .tonight = night_in_json(json.at("nights"), json),
                  .passed = json.at("passed"),
                  .has_new_baseline = json.at("targets").at(0).at("gate") == "new-baseline"};
  for (const char* list : {"findings", "regressions", "fixed_regressions"}) {
    for (const auto& one : json.at(list)) {
      const auto night = [&](const char* key) {
        return one.at(key).is_null() ? "" : night_in_json(one.at(key).at("night"), one.at(key));
      };
      const std::string subject = subject_of(one.value("kind", kRegression));
      std::string status = one.at("status");
      if (!one.at("fixed").is_null()) status += " on night " + one.at("fixed").at("night").dump();
      reading.entries.insert(
          {subject, status, night("last_good"), night("first_bad"), change_in_json(one)});
      if (one.contains("replay")) reading.replays[subject] = one.at("replay");
    }
  }
  for (const auto& gain : json.at("improvements")) {
    reading.entries.insert({.subject = kGain, .change = change_in_json(gain)});
  }
  return reading;
}

Reading read_markdown(const std::string& text) {
  const std::string plain = without_days(std::regex_replace(text, std::regex(R"(\\(.))"), "$1"));
  Reading reading{.verdict = part(plain, R"(^## refrace \w+: (.*))"),
                  .tonight = night_tested(plain),
                  .passed = plain.starts_with("## refrace passed"),
                  .has_new_baseline = tells_of_new_baseline(plain)};
  const std::string row_pattern =
      R"(\n\| \**(\w+)\**, (\w+ night \d+) \| \S+ \| (.*) \| (night .*) \| (night .*) \|)";
  for (const Words& row : all_matches(plain, row_pattern)) {
    const std::string change = change_in(row[2]);
    reading.entries.insert({change.empty() ? subject_of(row[2]) : kRegression,
                            row[0] == "fixed" ? "fixed " + row[1] : row[0], row[3], row[4],
                            change});
  }
  for (const Words& gain : all_matches(plain, R"(\*\*Gain\*\* (.*))")) {
    reading.entries.insert({.subject = kGain, .change = change_in(gain[0])});
  }
  for (const Words& replay : all_matches(plain, R"((refrace replay .*/(.*)))")) {
    reading.replays[subject_of(replay[1])] = replay[0];
  }
  return reading;
}

Reading read_page(const std::string& text) {
  // Unlike the frame, with its style and script, this part is XML too.
  const std::size_t start = text.find("<main>");
  const pugi::xml_document page = parsed(text.substr(start, text.find("<script>", start) - start));
  const std::string heading = text_at(page, "//h1");
  Reading reading{.verdict = part(heading, R"(\w+: ?(.*))"),
                  .tonight = night_tested(text_at(page, "//header/p[2]")),
                  .passed = heading.starts_with("Passed"),
                  .has_new_baseline = tells_of_new_baseline(text)};
  for (const pugi::xpath_node& card : page.select_nodes("//details[@class = 'card']")) {
    const auto at = [&](const std::string& path) { return text_at(card.node(), path); };
    const auto night = [&](const std::string& end) {
      const std::string path = ".//dl/div[dt = '" + end + "']/dd";
      return at("normalize-space(" + path + "[1]/text())") + " (" + at(path + "[2]") + ")";
    };
    const std::string badge = at("summary/span[1]");
    const std::string change = change_in(at("summary/span[@class = 'cause']"));
    if (badge == kGain) {
      reading.entries.insert({.subject = kGain, .change = change});
      continue;
    }
    const std::string subject = subject_of(at("summary/h3"));
    reading.entries.insert(
        {subject, badge == "fixed" ? "fixed on " + part(night("Fixed"), R"((night \d+))") : badge,
         night("Last good"), night("First bad"), change});
    if (subject != kRegression) reading.replays[subject] = at(".//code[@data-file]");
  }
  return reading;
}

}  // namespace refrace::test
