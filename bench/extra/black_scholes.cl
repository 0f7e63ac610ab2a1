// black_scholes: call and put prices of 200,000 European options, one thread per option.
// A logarithm, a square root, an exponential and two error functions for each.
//! grid: 782
//! block: 256
//! input: f32 200000 5 25
//! input: f32 200000 1 39
//! input: f32 200000 0.25 9.75
//! output: f32 400000
//! launches: 5
//! repeats: 10
//! checksum: -3752.01
//! tolerance: 1e-5

static float normal_cdf(float d) { return fma(0.5f, erf(d * 0.70710678f), 0.5f); }

kernel __attribute__((reqd_work_group_size(256, 1, 1)))
void black_scholes(global const float *restrict spot, global const float *restrict strike,
                   global const float *restrict years, global float *restrict out) {
  const float volatility = 0.3f, rate = 0.02f, drift = 0.065f;
  INDEX i = get_global_id(0);
  if (i < 200000) {
    float s = spot[i], k = strike[i], t = years[i];
    float spread = volatility * sqrt(t);
    float d1 = fma(drift, t, log(s / k)) / spread, d2 = d1 - spread;
    float discount = exp(-rate * t);
    float call = fma(s, normal_cdf(d1), -(k * discount * normal_cdf(d2)));
    out[i] = call;
    out[200000 + i] = fma(k, discount, call - s);
  }
}
