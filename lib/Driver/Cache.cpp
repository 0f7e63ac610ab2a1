// Keeps compiled programs between runs.
//
// An entry is a digest of its name and of the rest, then strings that each
// start with their length. It appears by an atomic rename, so runs need no
// lock.

#include "Cache.h"
#include "Libraries.h"
#include "heddle/Support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <unistd.h>

using namespace llvm;
using namespace heddle;
namespace fs = llvm::sys::fs;

static constexpr uint64_t kDefaultMegabytes = 256;

std::string heddle::identifyFile(const Twine &path) {
  fs::file_status status;
  if (fs::status(path, status))
    return path.str();
  return formatv("{0} {1} {2} {3};", status.getUniqueID().getDevice(),
                 status.getUniqueID().getFile(), status.getSize(),
                 status.getLastModificationTime().time_since_epoch().count());
}

static uint64_t getLimitBytes() {
  uint64_t megabytes = kDefaultMegabytes;
  if (const char *text = std::getenv("HEDDLE_CACHE_MB"))
    to_integer(text, megabytes, 10);
  return SaturatingMultiply(megabytes, uint64_t{1} << 20);
}

static std::string digest(ArrayRef<StringRef> parts) {
  BLAKE3 hash;
  for (StringRef part : parts) {
    hash.update(utostr(part.size()) + ":");
    hash.update(part);
  }
  return toHex(hash.final<16>(), /*LowerCase=*/true);
}

/// Entries are code, so nobody else may be able to plant one.
static bool prepareDirectory(StringRef directory) {
  fs::file_status status;
  return !fs::create_directories(directory, true, fs::owner_all) &&
         !fs::status(directory, status) && status.getUser() == geteuid() &&
         !(status.permissions() & (fs::group_write | fs::others_write));
}

CacheEntry::CacheEntry(ArrayRef<StringRef> inputs) {
  SmallString<128> directory;
  if (getLimitBytes() == 0 || !sys::path::cache_directory(directory) ||
      !sys::path::is_absolute(directory))
    return;
  sys::path::append(directory, "heddle");
  if (!prepareDirectory(directory))
    return;
  // LLVM's pruning touches only files with this prefix.
  sys::path::append(path, directory,
                    "llvmcache-" +
                        digest({identifyFile(getFileAround(&kDefaultMegabytes)),
                                digest(inputs)}));
}

std::optional<std::vector<std::string>> CacheEntry::load() const {
  // Volatile, so that it is read and not mapped: a mapped file can shrink.
  auto file = MemoryBuffer::getFile(path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/true,
                                    /*IsVolatile=*/true);
  if (!file)
    return std::nullopt;
  auto [expected, body] = (*file)->getBuffer().split('\n');
  if (expected != digest({sys::path::filename(path), body}))
    return std::nullopt;
  DataExtractor reader(body, /*IsLittleEndian=*/true, /*AddressSize=*/8);
  std::vector<std::string> contents;
  for (uint64_t offset = 0; offset < body.size();) {
    uint64_t size = reader.getULEB128(&offset);
    contents.emplace_back(reader.getBytes(&offset, size));
  }
  return contents;
}

void CacheEntry::store(ArrayRef<std::string> contents) const {
  std::string body;
  raw_string_ostream bodyStream(body);
  for (StringRef item : contents) {
    encodeULEB128(item.size(), bodyStream);
    bodyStream << item;
  }
  if (path.empty() || body.size() > getLimitBytes())
    return;
  consumeError(
      writeFile(path, digest({sys::path::filename(path), body}) + '\n' + body));

  CachePruningPolicy policy;
  // Few enough files to look at them all after every store.
  policy.MaxSizeFiles = 1000;
  policy.Interval = std::chrono::seconds(0);
  policy.Expiration = std::chrono::days(30);
  policy.MaxSizeBytes = getLimitBytes();
  pruneCache(sys::path::parent_path(path), policy);
}
