/* Functions of float32 for the vector schedule, which inline where a driver's are calls;
 * vast/kernel/template-private.h explains the letters and the names. Each stays within 3 units in the last
 * place, and no lane affects another. The polynomials are interpolated at Chebyshev points. */

/* e^r times 2^n, for an r within half of log 2. The two factors reach subnormal results and infinity. */
static inline T
scale_exp_T (T r, M n)
{
#pragma OPENCL FP_CONTRACT ON
  const T series = .5f + r * (.166665763f + r * (.0416665561f + r * (.00836319476f + r * .00139262038f)));
  const M half_way = n >> 1 << 23;
  return as_T (as_M (1 + r * (1 + r * series)) + half_way) * as_T ((n << 23) - half_way + 0x3f800000);
}

/* Adding 1.5 times 2^23 rounds to a whole number, and leaves that in the low bits. What is sure to give 0
 * stays out, since underflow is slow. */
static inline T
exp_float32_T (T a)
{
#pragma OPENCL FP_CONTRACT ON
  const T x = a < -104 ? (T) 0 : a < 89 ? a : (T) 89;
  const T shifted = x * M_LOG2E_F + 0x1.8p23f, n = shifted - 0x1.8p23f;
  const T power = scale_exp_T (x - n * 0x1.62ep-1f - n * 0x1.0bfbe8p-15f, as_M (shifted) - 0x4b400000);
  return a >= -104 ? power : a < 0 ? (T) 0 : a;
}

/* The power of two that brings a normal number between the roots of a half and of 2. */
static inline M
nearest_exponent_T (T a)
{
  return (as_M (a) - 0x3f3504f3) >> 23;
}

static inline T
log_float32_T (T a)
{
#pragma OPENCL FP_CONTRACT ON
  const T x = a < FLT_MIN ? a * 0x1p23f : a;
  const T n = convert_T (nearest_exponent_T (x)) - (a < FLT_MIN ? (T) 23 : (T) 0);
  const T f = as_T (as_M (x) - (nearest_exponent_T (x) << 23)) - 1, q = f * f;
  const T low = .333333313f - .25000307f * f + q * (.200010493f - .166412488f * f);
  const T high = .142143294f - .129984289f * f + q * (.126239702f - .0790419504f * f);
  const T result = n * 0x1.62ep-1f + (f + (n * 0x1.0bfbe8p-15f + q * (f * (low + q * q * high) - .5f)));
  return (a > 0) & (a < INFINITY) ? result : a == 0 ? (T) -INFINITY : a < 0 ? (T) NAN : a;
}

static inline T
tanh_float32_T (T a)
{
#pragma OPENCL FP_CONTRACT ON
  const T x = fabs (a), q = x * x;
  const T series = -.333333284f + q * (.133327693f + q * (-.0538508482f + q * (.0209968891f - q * .00609629368f)));
  return copysign (x < .625f ? x + x * q * series : 1 - 2 / (exp (x > 10 ? (T) 20 : 2 * x) + 1), a);
}

/* The sine of what remains of an angle after n times pi, negated if `turns` is odd. Pi is in four parts, so that
 * the products with an n below 2^12 are exact. */
static inline T
sine_of_rest_T (T a, T n, T turns)
{
#pragma OPENCL FP_CONTRACT ON
  const T r = a - n * 0x1.92p1f - n * 0x1.fb8p-11f + n * 0x1.5ep-22f - n * 0x1.0b4612p-33f, q = r * r;
  const T series = -.166666657f + q * (.00833324064f + q * (-.00019822552f + q * 2.634152e-6f));
  return as_T (as_U (r + r * q * series) ^ as_U (turns) << 31);
}

static inline T
sin_float32_T (T a)
{
  const T turns = a * M_1_PI_F + 0x1.8p23f;
  const T near = a == 0 ? a : sine_of_rest_T (a, turns - 0x1.8p23f, turns);
  return any (fabs (a) > 8192) ? (fabs (a) > 8192 ? sin_float_T (a) : near) : near;
}

static inline T
cos_float32_T (T a)
{
  const T turns = a * M_1_PI_F + .5f + 0x1.8p23f;
  const T near = sine_of_rest_T (a, turns - 0x1.8p23f - .5f, turns);
  return any (fabs (a) > 8192) ? (fabs (a) > 8192 ? cos_float_T (a) : near) : near;
}

/* The logarithm needs more digits than a float has. A base that is not positive and normal is the driver's. */
static inline T
pow_float32_T (T a, T b)
{
#pragma OPENCL FP_CONTRACT ON
#ifdef cl_khr_fp64
  const M is_rare = !((a >= FLT_MIN) & (a < INFINITY) & (fabs (b) < INFINITY));
  const doubleW m = convert_doubleW (as_T (as_M (a) - (nearest_exponent_T (a) << 23)));
  const doubleW s = (m - 1) / (m + 1), q = s * s;
  const doubleW series = 2 + q * (2. / 3 + q * (2. / 5 + q * (2. / 7 + q * (2. / 9 + q * (2. / 11 + q * (2. / 13))))));
  const doubleW z = convert_doubleW (b) * (convert_doubleW (nearest_exponent_T (a)) + s * series * M_LOG2E);
  const T rough = convert_T (z), shifted = rough + 0x1.8p23f;
  const T r = convert_T ((z - convert_doubleW (shifted - 0x1.8p23f)) * M_LN2);
  const T power = rough < -152 ? (T) 0 : rough > 130 ? (T) INFINITY : scale_exp_T (r, as_M (shifted) - 0x4b400000);
  return any (is_rare) ? (is_rare ? pow (a, b) : power) : power;
#else
  return pow (a, b);
#endif
}
