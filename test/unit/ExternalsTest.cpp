// The functions that programs declare and the runtime supplies.

#include "Support.h"

#include <bit>
#include <cmath>

namespace {

template <typename T, int Rank>
struct MemRef {
  T *allocated;
  T *aligned;
  int64_t offset;
  int64_t sizes[Rank];
  int64_t strides[Rank];
};

struct Unranked {
  int64_t rank;
  void *descriptor;
};

} // namespace

extern "C" {
void _mlir_ciface_printMemrefF16(Unranked *);
void _mlir_ciface_print_memref_f32(Unranked *);
void _mlir_ciface_fillResource2DInt8(void *, int8_t);
void _mlir_ciface_mcuMemHostRegisterFloat(Unranked *);
void _mlir_ciface_mgpuMemGetDeviceMemRef1dFloat(void *, void *);
void memrefCopy(int64_t, Unranked *, Unranked *);
void printI64(int64_t), printU64(uint64_t), printF32(float);
void printF16(uint16_t), printBF16(uint16_t);
void printOpen(), printComma(), printClose(), print_newline();
float __truncsfbf2(float), __truncdfbf2(double);
void *mgpuStreamCreate(), *mgpuMemAlloc(uint64_t, void *, bool);
void mgpuMemset16(void *, uint16_t, size_t, void *);
void mgpuMemset32(void *, uint32_t, size_t, void *);
void mgpuMemcpy(void *, void *, size_t, void *);
void mgpuMemFree(void *, void *), mgpuStreamSynchronize(void *);
void mgpuStreamDestroy(void *);
}

namespace heddle::test {
namespace {

std::string outputOf(const std::function<void()> &print) {
  testing::internal::CaptureStdout();
  print();
  return testing::internal::GetCapturedStdout();
}

std::string afterAddress(const std::string &text) {
  return text.substr(text.find("rank ="));
}

TEST(Externals, PrintsScalars) {
  EXPECT_EQ(outputOf([] {
              printOpen(), printI64(-1), printComma(), printU64(-1);
              printComma(), printF32(1.23456789f), printComma();
              printF16(0x3555), printComma(), printBF16(0xC020);
              printClose(), print_newline();
            }),
            "( -1, 18446744073709551615, 1.23457, 0.333252, -2.5 )\n");
}

TEST(Externals, PrintsMemRefs) {
  float floats[] = {1, 2.5, 3, 27720};
  MemRef<float, 2> matrix{floats, floats, 0, {2, 2}, {2, 1}};
  Unranked unranked{2, &matrix};
  EXPECT_EQ(
      afterAddress(outputOf([&] { _mlir_ciface_print_memref_f32(&unranked); })),
      "rank = 2 offset = 0 sizes = [2, 2] strides = [2, 1] data = \n"
      "[[1,   2.5], \n [3,   27720]]\n");

  uint16_t halves[] = {0, 0x3C00, 0x8001, 0x7C00};
  MemRef<uint16_t, 1> row{halves, halves, 1, {3}, {1}};
  unranked = {1, &row};
  EXPECT_EQ(
      afterAddress(outputOf([&] { _mlir_ciface_printMemrefF16(&unranked); })),
      "rank = 1 offset = 1 sizes = [3] strides = [1] data = \n"
      "[1,  -5.96046e-08,  inf]\n");
}

TEST(Externals, FillsAndCopiesViews) {
  std::vector<int8_t> bytes(6), copied(4);
  MemRef<int8_t, 2> from{nullptr, bytes.data(), 1, {2, 2}, {3, 1}};
  _mlir_ciface_fillResource2DInt8(&from, -3);
  EXPECT_EQ(bytes, (std::vector<int8_t>{0, -3, -3, 0, -3, -3}));
  bytes[2] = 9;
  MemRef<int8_t, 2> to{nullptr, copied.data(), 0, {2, 2}, {1, 2}};
  Unranked unrankedFrom{2, &from}, unrankedTo{2, &to};
  memrefCopy(1, &unrankedFrom, &unrankedTo);
  EXPECT_EQ(copied, (std::vector<int8_t>{-3, -3, 9, -3}));
}

TEST(Externals, RegisteringKeepsTheMemory) {
  float values[] = {4, 5};
  MemRef<float, 1> host{values, values, 0, {2}, {1}}, device{};
  Unranked unranked{1, &host};
  _mlir_ciface_mcuMemHostRegisterFloat(&unranked);
  _mlir_ciface_mgpuMemGetDeviceMemRef1dFloat(&device, &host);
  EXPECT_EQ(device.sizes[0], 2);
  EXPECT_EQ(device.aligned[1], 5);
}

TEST(Externals, GpuWrappers) {
  void *stream = mgpuStreamCreate();
  void *buffer = mgpuMemAlloc(8, stream, false);
  std::vector<uint16_t> host(4);
  mgpuMemset32(buffer, 0x01020102, 2, stream);
  mgpuMemset16(buffer, 7, 3, stream);
  mgpuMemcpy(host.data(), buffer, 8, stream);
  mgpuMemFree(buffer, stream);
  mgpuStreamSynchronize(stream);
  mgpuStreamDestroy(stream);
  EXPECT_EQ(host, (std::vector<uint16_t>{7, 7, 7, 0x0102}));
}

TEST(Externals, RoundsToBFloat16Once) {
  auto bits = [](float result) { return std::bit_cast<uint32_t>(result); };
  EXPECT_EQ(bits(__truncsfbf2(0x1.01p0f)), 0x3F80u);
  EXPECT_EQ(bits(__truncsfbf2(0x1.03p0f)), 0x3F82u);
  EXPECT_EQ(bits(__truncsfbf2(std::bit_cast<float>(0x7F800001))), 0x7FC0u);
  EXPECT_EQ(bits(__truncdfbf2(0x1.0100000001p0)), 0x3F81u);
  EXPECT_EQ(bits(__truncdfbf2(0x1.02ffffffffp0)), 0x3F81u);
  EXPECT_EQ(bits(__truncdfbf2(-1e300)), 0xFF80u);
  EXPECT_EQ(bits(__truncdfbf2(1e-300)), 0u);
  EXPECT_EQ(bits(__truncdfbf2(INFINITY)), 0x7F80u);
}

} // namespace
} // namespace heddle::test
