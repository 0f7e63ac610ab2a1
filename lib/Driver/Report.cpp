// Writes what `heddle check` found, as text, JSON or SARIF.

#include "Report.h"
#include "Diagnostics.h"
#include "Json.h"
#include "heddle/Support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace heddle;

namespace {
struct Rule {
  StringRef name, description;
};
} // namespace

/// In the order of FaultKind.
static constexpr Rule kRules[] = {
    {"out-of-bounds",
     "An access outside a dimension of its memref, or outside its buffer."},
    {"use-after-free", "An access to a freed buffer."},
    {"uninitialized-read", "A load of an element that nothing wrote."},
    {"data-race", "Two accesses by kernels to one element, of which one "
                  "writes, in no order."},
    {"missing-wait",
     "A host access, copy or free that no token orders against device work."},
    {"barrier-divergence",
     "A barrier or uniform collective that some threads do not reach."},
    {"inactive-lane",
     "A shuffle from a lane that does not exist or does not take part."},
    {"unregistered-host-memory",
     "A kernel's access to host memory that is not registered."},
    {"host-access-to-device-memory",
     "A host access to device memory that is not host_shared."},
    {"invalid-launch",
     "A grid, block or workgroup memory size that GPUs do not take."},
    {"index-overflow", "An index that does not fit the chosen width."},
};

static StringRef getName(FaultKind kind) {
  return kRules[to_underlying(kind)].name;
}

static std::string describe(const Finding::Thread &thread) {
  auto spell = [](ArrayRef<int64_t> id) {
    return formatv("[{0:$[,]}]", make_range(id.begin(), id.end())).str();
  };
  return "kernel '" + thread.kernel + "', block " + spell(thread.blockId) +
         ", thread " + spell(thread.threadId);
}

/// The places besides its own that a finding names.
static std::vector<std::pair<StringRef, std::string>>
getNotes(const Finding &finding) {
  std::vector<std::pair<StringRef, std::string>> notes;
  notes.reserve(finding.others.size() + 1);
  for (const Finding::Place &other : finding.others)
    notes.emplace_back(other.where,
                       other.message + (other.thread
                                            ? ", in " + describe(*other.thread)
                                            : ""));
  if (finding.buffer)
    notes.emplace_back(finding.buffer->where, "the buffer, a " +
                                                  finding.buffer->type +
                                                  ", is allocated here");
  return notes;
}

/// Such as "32 times, first in kernel 'k', block [0,0,0], thread [0,0,0]".
static std::string describeOccurrence(const Finding &finding) {
  const std::optional<Finding::Thread> &thread = finding.place.thread;
  if (finding.count == 1)
    return thread ? "once, in " + describe(*thread) : "once";
  return std::to_string(finding.count) + " times" +
         (thread ? ", first in " + describe(*thread) : "");
}

static void printText(ArrayRef<Finding> findings, SourceMgr &sources,
                      raw_ostream &out) {
  for (const Finding &finding : findings) {
    StringRef where = finding.place.where;
    printMessage(sources, where, "error",
                 getName(finding.kind) + ": " + finding.place.message, out);
    if (finding.count > 1 || finding.place.thread)
      out << where << ": note: " << describeOccurrence(finding) << "\n";
    for (const auto &[place, message] : getNotes(finding))
      printMessage(sources, place, "note", message, out);
    out << where << ": note: to fix it, " << finding.advice << "\n";
  }
  if (!findings.empty())
    out << "heddle: found " << findings.size()
        << (findings.size() == 1 ? " fault\n" : " faults\n");
}

//===----------------------------------------------------------------------===//
// JSON
//===----------------------------------------------------------------------===//

static json::Value getLocation(StringRef where) {
  std::optional<SourcePosition> position = SourcePosition::parse(where);
  if (!position)
    return nullptr;
  return json::Object{{"file", asText(position->file)},
                      {"line", position->line},
                      {"column", position->column}};
}

static json::Object toObject(const Finding::Place &place) {
  json::Object object{{"location", getLocation(place.where)},
                      {"message", asText(place.message)}};
  if (const auto &thread = place.thread) {
    object["kernel"] = asText(thread->kernel);
    object["block"] = json::Array(thread->blockId);
    object["thread"] = json::Array(thread->threadId);
  }
  return object;
}

static json::Object toObject(const Finding &finding) {
  json::Object object = toObject(finding.place);
  object["kind"] = getName(finding.kind);
  object["count"] = finding.count;
  object["advice"] = finding.advice;
  if (finding.element)
    object["element"] = json::Array(*finding.element);
  if (finding.buffer)
    object["buffer"] =
        json::Object{{"type", asText(finding.buffer->type)},
                     {"location", getLocation(finding.buffer->where)}};
  json::Array notes;
  for (const Finding::Place &other : finding.others)
    notes.push_back(toObject(other));
  object["notes"] = std::move(notes);
  return object;
}

static json::Value toJson(ArrayRef<Finding> findings, bool hasEnded) {
  json::Array all;
  for (const Finding &finding : findings)
    all.push_back(toObject(finding));
  return json::Object{
      {"version", 1}, {"completed", hasEnded}, {"findings", std::move(all)}};
}

//===----------------------------------------------------------------------===//
// SARIF
//===----------------------------------------------------------------------===//

static std::string toUri(StringRef path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (char c : path)
    uri += isAlnum(c) || StringRef("/-._~").contains(c)
               ? std::string(1, c)
               : "%" + toHex(StringRef(&c, 1));
  return uri;
}

static json::Object toSarifMessage(const Twine &text) {
  return json::Object{{"text", asText(text.str())}};
}

static json::Object toSarifLocation(StringRef where) {
  std::optional<SourcePosition> position = SourcePosition::parse(where);
  if (!position)
    return {};
  return json::Object{
      {"physicalLocation",
       json::Object{
           {"artifactLocation", json::Object{{"uri", toUri(position->file)}}},
           {"region", json::Object{{"startLine", position->line},
                                   {"startColumn", position->column}}}}}};
}

static json::Object toSarifResult(const Finding &finding) {
  json::Array related;
  for (const auto &[where, message] : getNotes(finding)) {
    json::Object location = toSarifLocation(where);
    location["id"] = related.size();
    location["message"] = toSarifMessage(message);
    related.push_back(std::move(location));
  }
  return json::Object{
      {"ruleId", getName(finding.kind)},
      {"ruleIndex", static_cast<int>(finding.kind)},
      {"level", "error"},
      {"message", toSarifMessage(finding.place.message + " (" +
                                 describeOccurrence(finding) +
                                 "). To fix it, " + finding.advice + ".")},
      {"locations", json::Array{toSarifLocation(finding.place.where)}},
      {"relatedLocations", std::move(related)},
      {"occurrenceCount", finding.count}};
}

static json::Value toSarif(ArrayRef<Finding> findings, bool hasEnded) {
  json::Array rules;
  for (const Rule &rule : kRules)
    rules.push_back(
        json::Object{{"id", rule.name},
                     {"shortDescription", toSarifMessage(rule.description)}});
  json::Array results;
  for (const Finding &finding : findings)
    results.push_back(toSarifResult(finding));
  json::Object driver{{"name", "heddle"},
                      {"version", HEDDLE_VERSION},
                      {"rules", std::move(rules)}};
  json::Object run{{"tool", json::Object{{"driver", std::move(driver)}}},
                   {"invocations", json::Array{json::Object{
                                       {"executionSuccessful", hasEnded}}}},
                   {"results", std::move(results)}};
  return json::Object{
      {"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
      {"version", "2.1.0"},
      {"runs", json::Array{std::move(run)}}};
}

Error heddle::writeReport(ArrayRef<Finding> findings, bool hasEnded,
                          const ReportOptions &options, SourceMgr &sources) {
  std::string report;
  raw_string_ostream out(report);
  if (options.format == ReportOptions::Text)
    printText(findings, sources, out);
  else
    out << formatv("{0:2}\n", options.format == ReportOptions::Json
                                  ? toJson(findings, hasEnded)
                                  : toSarif(findings, hasEnded));
  if (options.path.empty()) {
    errs() << report;
    return Error::success();
  }
  printText(findings, sources, errs());
  return writeFile(options.path, report);
}
