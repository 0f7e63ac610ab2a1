// The twin of matmul.mlir, with OpenBLAS. Takes M, N and K.

#include <algorithm>
#include <chrono>
#include <print>
#include <string>
#include <vector>

// From cblas.h, which the linters would otherwise need.
extern "C" void cblas_sgemm(int layout, int transposeA, int transposeB, int m,
                            int n, int k, float alpha, const float *a, int lda,
                            const float *b, int ldb, float beta, float *c,
                            int ldc);

int main(int argc, char **argv) {
  constexpr int kRowMajor = 101, kAsItIs = 111;
  if (argc != 4)
    return 2;
  int m = std::stoi(argv[1]), n = std::stoi(argv[2]), k = std::stoi(argv[3]);
  std::vector<float> a(m * k), b(k * n), c(m * n);
  for (int i = 0; i < m * k; ++i)
    a[i] = static_cast<float>((i / k + 2 * (i % k)) % 5 - 1);
  for (int i = 0; i < k * n; ++i)
    b[i] = static_cast<float>((3 * (i / n) + i % n) % 7 - 2);

  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int repeat = 0; repeat < 20; ++repeat) {
    auto start = std::chrono::steady_clock::now();
    cblas_sgemm(kRowMajor, kAsItIs, kAsItIs, m, n, k, 1, a.data(), k, b.data(),
                n, 0, c.data(), n);
    best = std::min<decltype(best)>(best,
                                    std::chrono::steady_clock::now() - start);
  }
  double sum = 0;
  for (int i = 0; i < m * n; ++i)
    sum += static_cast<double>(c[i]) * static_cast<double>((i / n + i % n) % 3);
  std::println("{:.0f}\n{}", sum, best.count());
}
