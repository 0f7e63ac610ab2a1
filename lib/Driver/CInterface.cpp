// How C calls the functions of a built library.

#include "CInterface.h"
#include "Libraries.h"
#include "Values.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace llvm;
using namespace heddle;
using abi::Number;

static constexpr StringLiteral kReserved =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch "
    "char "
    "class co_await co_return co_yield compl concept const const_cast "
    "consteval "
    "constexpr constinit continue decltype default delete do double "
    "dynamic_cast "
    "else enum explicit export extern false float for friend goto if inline "
    "int "
    "linux long main mutable namespace new noexcept not not_eq nullptr "
    "operator or "
    "or_eq private protected public register reinterpret_cast requires "
    "restrict "
    "return short signed sizeof static static_assert static_cast std struct "
    "switch "
    "template this thread_local throw true try typedef typeid typename typeof "
    "union "
    "unix unsigned using virtual void volatile while xor xor_eq";

bool CFunction::isBare(size_t position) const {
  const Parameter &type = callable.parameters[position];
  return usesBarePointers && position < callable.numArguments &&
         type.rank >= 0 && !is_contained(type.fields, abi::kDynamic);
}

std::vector<CFunction> heddle::getCFunctions(const Interface &interface,
                                             bool usesBarePointers) {
  // One with the name of a function of libc's would take its place.
  Libraries system(/*isForBuild=*/true);
  cantFail(system.load({}));
  StringSet<> taken(from_range, split(kReserved, ' '));
  std::vector<CFunction> functions;
  for (auto [index, callable] : enumerate(interface.callables)) {
    std::string name = callable.name;
    std::ranges::replace_if(name, std::not_fn(isAlnum), '_');
    while (name.empty() || isDigit(name.front()) || system.find(name) ||
           !taken.insert(name).second)
      name.insert(0, "heddle_");
    functions.push_back({callable, index, name, usesBarePointers});
  }
  return functions;
}

static std::string getCType(const Parameter &type) {
  int64_t bits = 8 * type.elementBytes;
  switch (type.number) {
  case Number::Signed:
    return formatv("int{}_t", bits);
  case Number::Unsigned:
    return formatv("uint{}_t", bits);
  case Number::Bool:
    return "bool";
  case Number::Pointer:
    return "void *";
  case Number::Complex:
    return "void";
  case Number::Float:
  case Number::BFloat:
    return bits == 16 ? "uint16_t" : bits == 32 ? "float" : "double";
  }
  llvm_unreachable("unknown number");
}

namespace {
class HeaderPrinter {
public:
  void declare(const CFunction &function) {
    const Callable &callable = function.callable;
    SmallVector<std::string> types, parameters;
    for (const Parameter &type : callable.parameters)
      types.push_back(type.type);
    ArrayRef<std::string> all = types;
    size_t hidden = callable.isKernel * abi::kNumLaunchArguments;
    comment(formatv(
        "{}({}){}{}", callable.name,
        join(all.take_front(callable.numArguments).drop_front(hidden), ", "),
        all.size() > callable.numArguments ? " -> " : "",
        join(all.drop_front(callable.numArguments), ", ")));
    if (callable.wrapper.empty())
      return comment(
          "It is left out, since one of its types cannot be passed.");

    static constexpr StringRef kLaunch[] = {"grid_x",      "grid_y",  "grid_z",
                                            "block_x",     "block_y", "block_z",
                                            "shared_bytes"};
    for (auto [position, type] : enumerate(callable.parameters)) {
      bool isResult = position >= callable.numArguments;
      std::string name =
          position < hidden ? kLaunch[position].str()
          : isResult ? "result" + utostr(position - callable.numArguments)
                     : "arg" + utostr(position - hidden);
      bool isConst = !isResult && type.isMemRef() &&
                     !(function.isBare(position) && type.isWritten);
      parameters.push_back(formatv(
          "{}{} {}{}", isConst ? "const " : "",
          type.isMemRef() && !function.isBare(position) ? define(type)
                                                        : getCType(type),
          isResult || type.isMemRef() ? "*" : "", name));
    }
    body += formatv("const char *{}({});\n\n", function.name,
                    parameters.empty() ? "void" : join(parameters, ",\n    "));
  }

  std::string finish() const {
    std::string text = kHeaderStart.str() +
                       R"( Each function returns null, or the text of an error.
 * Pass a memref result's `allocated` to free. Strides count elements. */

#pragma once

#include <stdbool.h>
#include <stdint.h>

)";
    // Another header may have defined it.
    for (const auto &[name, fields] : structs)
      text += formatv(
          "#ifndef {0}\n#define {0}\ntypedef struct {{\n{1}} {2};\n#endif\n\n",
          StringRef(name).upper(), fields, name);
    return text + "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n" + body +
           "#ifdef __cplusplus\n}\n#endif\n";
  }

private:
  /// Names and types are the user's text, and must not end the comment.
  void comment(std::string text) {
    for (char &c : text)
      if (c == '/' || c == '\\' || !isPrint(c))
        c = '_';
    body += "/* " + text + " */\n";
  }

  /// Returns the name of the descriptor's struct.
  std::string define(const Parameter &type) {
    if (type.rank == abi::Parameter::kUnranked)
      return structs
          .try_emplace("heddle_unranked_memref",
                       "  int64_t rank;\n  void *descriptor;\n")
          .first->first;
    std::string element = spell(getElement(type));
    std::erase_if(element, std::not_fn(isAlnum));
    std::string fields =
        formatv("  {0} *allocated;\n  {0} *aligned;\n  int64_t offset;\n",
                getCType(type));
    if (type.rank > 0)
      fields += formatv("  int64_t sizes[{0}], strides[{0}];\n", type.rank);
    return structs
        .try_emplace(formatv("heddle_memref_{}d_{}", type.rank, element),
                     fields)
        .first->first;
  }

  std::map<std::string, std::string> structs;
  std::string body;
};
} // namespace

std::string heddle::printHeader(ArrayRef<CFunction> functions) {
  HeaderPrinter printer;
  for (const CFunction &function : functions)
    printer.declare(function);
  return printer.finish();
}
