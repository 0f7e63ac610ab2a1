// The Python module, over the C API.

#include "heddle/heddle.h"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <memory>
#include <span>

namespace nb = nanobind;
using namespace nb::literals;

namespace {

using Array = nb::ndarray<nb::ro>;

/// `kind` is a class of heddle._errors.
[[noreturn]] void raiseError(const char *kind, std::string message) {
  if (message.ends_with('\n'))
    message.pop_back();
  // The source line may be in any encoding.
  nb::object text = nb::steal(
      PyUnicode_DecodeUTF8(message.data(), std::ssize(message), "replace"));
  PyErr_SetObject(nb::module_::import_("heddle._errors").attr(kind).ptr(),
                  text.ptr());
  throw nb::python_error();
}

bool readNumber(nb::handle object, HeddleValue &value) {
  value.rank = HeddleScalar;
  uint64_t large = 0;
  // These leave a float alone, and take NumPy's integers.
  if (nb::object index = PyIndex_Check(object.ptr())
                             ? nb::steal(PyNumber_Index(object.ptr()))
                             : nb::object()) {
    value.element = HeddleI64;
    value.integer = PyLong_AsLongLong(index.ptr());
    if (!PyErr_Occurred())
      return true;
    PyErr_Clear();
    value.element = HeddleU64;
    if (nb::try_cast(index, large)) {
      value.integer = static_cast<int64_t>(large);
      return true;
    }
  }
  PyErr_Clear();
  value.element = HeddleF64;
  return nb::try_cast(object, value.real);
}

/// Never converts or copies. `array` keeps the memory alive.
bool readArray(nb::handle object, bool isWritten, HeddleValue &value,
               Array &array) {
  nb::ndarray<> writable;
  if (isWritten && nb::try_cast(object, writable, /*convert=*/false))
    array = Array(writable);
  else if (!nb::try_cast(object, array, /*convert=*/false))
    return false;
  nb::dlpack::dtype type = array.dtype();
  if (type.lanes != 1 || type.bits % 8 != 0)
    return false;
  value.element = static_cast<HeddleElement>(type.code << 8 | type.bits / 8);
  value.rank = static_cast<int>(array.ndim());
  value.data = const_cast<void *>(array.data());
  value.isReadOnly = !writable.is_valid();
  using namespace nb::device;
  value.isOnGpu = !std::ranges::contains(
      std::array{cpu::value, cuda_host::value, rocm_host::value},
      array.device_type());
  int rank = std::min<int>(value.rank, HeddleMaxRank);
  std::copy_n(array.shape_ptr(), rank, value.sizes);
  std::copy_n(array.stride_ptr(), rank, value.strides);
  return true;
}

nb::object toPython(const HeddleValue &value) {
  auto code = static_cast<uint8_t>(value.element >> 8);
  if (value.rank == HeddleScalar) {
    using enum nb::dlpack::dtype_code;
    if (value.element == HeddleBool)
      return nb::bool_(value.integer != 0);
    if (code == std::to_underlying(Int))
      return nb::int_(value.integer);
    if (code == std::to_underlying(Float) || value.element == HeddleBF16)
      return nb::float_(value.real);
    return nb::int_(static_cast<uint64_t>(value.integer));
  }
  // A capsule cannot hold null, which malloc may give for no bytes.
  nb::object owner =
      value.allocation
          ? nb::capsule(value.allocation,
                        [](void *data) noexcept { std::free(data); })
          : nb::object(nb::none());
  std::vector<size_t> sizes(value.sizes, value.sizes + value.rank);
  nb::dlpack::dtype type = {
      code, static_cast<uint8_t>(8 * (value.element & 0xFF)), 1};
  auto wrap = [&]<typename Framework> {
    return nb::ndarray<Framework>(value.data, sizes.size(), sizes.data(), owner,
                                  value.strides, type, nb::device::cpu::value)
        .cast(nb::rv_policy::reference);
  };
  // NumPy has no bf16.
  if (value.element == HeddleBF16)
    return wrap.operator()<nb::array_api>();
  return wrap.operator()<nb::numpy>();
}

struct Function {
  /// `launch` is null unless it is a kernel.
  nb::object call(const nb::args &given, const HeddleLaunch *launch) const {
    size_t count = given.size();
    std::vector<HeddleValue> values(count + signature.numResults);
    std::vector<Array> arrays(count);
    // With the wrong number, the call itself says so.
    for (size_t i = 0; count == signature.numArguments && i < count; ++i) {
      const HeddleParameter &parameter = signature.parameters[i];
      nb::handle object = given[i];
      if (!(parameter.isArray
                ? readArray(object, parameter.isWritten, values[i], arrays[i])
                : readNumber(object, values[i])))
        raiseError("ArgumentError",
                   "argument " + std::to_string(i) + " of '" + signature.name +
                       "' must be " + parameter.type + ", but is a " +
                       nb::inst_name(object).c_str() +
                       (parameter.isArray ? " that gives no such array" : ""));
    }
    std::span results = std::span(values).subspan(count);
    HeddleStatus status;
    {
      nb::gil_scoped_release release;
      status = launch
                   ? heddleCallKernel(handle, launch, values.data(), count)
                   : heddleCall(handle, values.data(), count, results.data());
    }
    if (status != HeddleSuccess)
      raiseError(status == HeddleWrongArguments ? "ArgumentError" : "RunError",
                 heddleGetError());
    if (results.size() <= 1)
      return results.empty() ? nb::none() : toPython(results.front());
    nb::list all;
    for (const HeddleValue &result : results)
      all.append(toPython(result));
    return nb::tuple(all);
  }

  std::vector<std::string> getTypes(size_t first, size_t count) const {
    std::vector<std::string> types;
    for (HeddleParameter parameter :
         std::span(signature.parameters + first, count))
      types.emplace_back(parameter.type);
    return types;
  }

  std::shared_ptr<HeddleProgram> program;
  HeddleFunction *handle;
  const HeddleSignature &signature;
};

/// From a number, or a tuple of up to three.
void readSizes(nb::handle object, std::span<int64_t, 3> sizes) {
  std::ranges::fill(sizes, 1);
  bool isTuple = nb::isinstance<nb::tuple>(object);
  size_t count = isTuple ? nb::len(object) : 1;
  for (size_t i = 0; i < count; ++i)
    if (i == sizes.size() ||
        !nb::try_cast(
            isTuple ? PyTuple_GetItem(object.ptr(), static_cast<Py_ssize_t>(i))
                    : object,
            sizes[i]))
      raiseError("ArgumentError", "a kernel needs a grid and a block, each an "
                                  "integer or a tuple of up to three");
}

nb::tuple compile(const nb::bytes &contents, const std::string &name,
                  const std::string &target, int indexBitwidth, bool offload,
                  const std::vector<std::string> &libraries) {
  std::vector<const char *> paths(libraries.size() + 1);
  std::ranges::transform(libraries, paths.begin(), &std::string::c_str);
  HeddleOptions options = {target.c_str(), indexBitwidth, offload,
                           paths.data()};
  std::string_view text(contents.c_str(), contents.size());
  std::shared_ptr<HeddleProgram> program;
  {
    nb::gil_scoped_release release;
    program.reset(
        heddleCompile(text.data(), text.size(), name.c_str(), &options),
        heddleDestroyProgram);
  }
  if (!program)
    raiseError("CompileError", heddleGetError());
  nb::list functions;
  while (HeddleFunction *handle =
             heddleGetFunction(program.get(), functions.size()))
    functions.append(Function{program, handle, *heddleGetSignature(handle)});
  return nb::make_tuple(heddleGetTarget(program.get()), functions);
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming, performance-*): nanobind's
// macro.
NB_MODULE(_native, module) {
  nb::class_<Function>(module, "Function")
      .def_prop_ro("name",
                   [](const Function &self) { return self.signature.name; })
      .def_prop_ro("is_kernel",
                   [](const Function &self) { return self.signature.isKernel; })
      .def_prop_ro("argument_types",
                   [](const Function &self) {
                     return self.getTypes(0, self.signature.numArguments);
                   })
      .def_prop_ro("result_types",
                   [](const Function &self) {
                     return self.getTypes(self.signature.numArguments,
                                          self.signature.numResults);
                   })
      .def(
          "__call__",
          [](const Function &self, const nb::args &given, nb::handle grid,
             nb::handle block, int64_t sharedBytes) {
            if (grid.is_none() && block.is_none() && sharedBytes == 0)
              return self.call(given, nullptr);
            HeddleLaunch launch = {{}, {}, sharedBytes};
            readSizes(grid, launch.grid);
            readSizes(block, launch.block);
            return self.call(given, &launch);
          },
          "args"_a, "grid"_a = nb::none(), "block"_a = nb::none(),
          "shared_bytes"_a = 0);
  module.def("compile", compile);
  module.def("run_command", [](const std::vector<nb::bytes> &words) {
    std::vector<const char *> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), &nb::bytes::c_str);
    return heddleRunCommand(static_cast<int>(words.size()), pointers.data());
  });
  module.attr("version") = heddleGetVersion();
}
