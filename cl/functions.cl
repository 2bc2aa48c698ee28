/* The common functions of floats; vast/kernel/template-private.h explains the letters and the names. The vector
 * schedule and the loops of cpu both compile this text. It has only operations that IEEE 754 defines exactly, and
 * no lane affects another, so both give the same bits. The polynomials are interpolated at Chebyshev points.
 *
 * The errors, in units in the last place, are within 1.5 for exp, the logarithms, pow and hypot, 2 for expm1, sin and
 * cos, and 3 for tanh. The remainder is exact. */

/* c0 + c1 x */
static inline T
line_T (T x, S c0, S c1)
{
  return fma (x, (T) c1, (T) c0);
}

/* c0 + c1 x + rest x^2 */
static inline T
series_T (T x, S c0, S c1, T rest)
{
  return fma (x * x, rest, line_T (x, c0, c1));
}

/* Exponentials */

/* Adding this rounds to a whole number, and leaves that plus twice the bias of exponents in the low bits. */
static inline T
exp_rounder_T (void)
{
  return (T) either_S (0x1.8p23f + 254, 0x1.8p52 + 2046);
}

/* The n for which e^x is nearest to 2^n. */
static inline T
count_doublings_T (T x)
{
  return fma (x, (T) either_S (0x1.715476p0f, 0x1.71547652b82fep0), exp_rounder_T ()) - exp_rounder_T ();
}

/* x - n log 2 is the sum of these two. The first is exact. */
static inline T
exp_rest_T (T x, T n)
{
  return fma (n, (T) either_S (-0x1.62e43p-1f, -0x1.62e42fefa39efp-1), x);
}

static inline T
add_exp_correction_T (T x, T n)
{
  return fma (n, (T) either_S (0x1.05c61p-29f, -0x1.abc9e3b39803fp-56), x);
}

/* (e^r - 1 - r) / r^2, for an r within half of log 2. */
static inline T
exp_series_T (T r)
{
  return either_S (
      series_T (r, .5f, .16666667f, series_T (r, .041666463f, .0083333105f, line_T (r, .0013933731f, .0001989108f))),
      series_T (r, .5, .1666666666666667,
      series_T (r, .04166666666666667, .008333333333326084,
      series_T (r, .0013888888888883711, .0001984126987500228,
      series_T (r, 2.480158732567746e-05, 2.755725517000089e-06,
      series_T (r, 2.755727347871858e-07, 2.5105312729622103e-08, (T) 2.09147553258932e-09))))));
}

/* e^x / 2^n - 1 */
static inline T
exp_excess_T (T x, T n)
{
  const T r = add_exp_correction_T (exp_rest_T (x, n), n);
  return fma (r * r, exp_series_T (r), r);
}

/* x 2^n, in two factors that reach subnormal results and infinity. */
static inline T
scale_T (T x, T n)
{
  const U both = as_U (n + exp_rounder_T ()), first = both >> 1;
  return x * as_T (first << either_S (23, 52)) * as_T ((both - first) << either_S (23, 52));
}

static inline M
exp_vanishes_T (T a)
{
  return a < (T) either_S (-104, -746);
}

/* An argument whose result is sure to be 0 stays out, since underflow is slow. */
static inline T
limit_exponent_T (T a)
{
  return exp_vanishes_T (a) ? (T) 0 : a > (T) either_S (89, 710) ? (T) either_S (89, 710) : a;
}

static inline T
exp_float_T (T a)
{
  const T x = limit_exponent_T (a), n = count_doublings_T (x);
  const T power = scale_T (exp_excess_T (x, n) + 1, n);
  return exp_vanishes_T (a) ? (T) 0 : power;
}

/* For an x from -40 to the limit. It takes half of 2^n, which never overflows. */
static inline T
exp_minus_one_T (T x)
{
  const T n = count_doublings_T (x), excess = exp_excess_T (x, n);
  const T scale = as_T (as_U (n + (exp_rounder_T () - either_S (128, 1024))) << either_S (23, 52));
  return n == (T) 0 ? excess : 2 * fma (scale, excess, scale - .5f);
}

static inline T
expm1_float_T (T a)
{
  return a == (T) 0 ? a : exp_minus_one_T (limit_exponent_T (a < (T) -40 ? (T) -40 : a));
}

static inline T
tanh_float_T (T a)
{
  const T excess = exp_minus_one_T (fabs (a) > (T) 20 ? (T) 40 : 2 * fabs (a));
  return copysign (excess / (excess + 2), a);
}

/* Logarithms. A positive number is a power of two times a mantissa between the roots of a half and of 2. */

static inline U
root_half_bits_T (void)
{
  return as_U ((T) .70710677f);
}

static inline U
shift_bits_T (T a)
{
  return as_U (a < (T) either_S (FLT_MIN, DBL_MIN) ? a * either_S (0x1p23f, 0x1p52) : a)
         + (as_U ((T) 1) - root_half_bits_T ());
}

static inline T
exponent_T (T a)
{
  const T unit = (T) either_S (0x1p23f, 0x1p52), zero = unit + either_S (127, 1023);
  return as_T (shift_bits_T (a) >> either_S (23, 52) | as_U (unit))
         - (a < (T) either_S (FLT_MIN, DBL_MIN) ? zero + either_S (23, 52) : zero);
}

static inline T
mantissa_T (T a)
{
  return as_T ((shift_bits_T (a) & (as_U ((T) either_S (FLT_MIN, DBL_MIN)) - 1)) + root_half_bits_T ());
}

/* The logarithm of the mantissa 1 + f, less f. A float64 goes by way of the series of 2 atanh (s). */
static inline T
log_tail_T (T f)
{
  const T s = either_S (f, f / (f + 2)), q = s * s;
  return either_S (
      q * series_T (f, -.5f, .3333333f,
          series_T (f, -.24999997f, .20000716f, series_T (f, -.16667803f, .14249058f,
          series_T (f, -.12425687f, .1168542f, line_T (f, -.11479734f, .06971612f))))),
      fma (s, fma (q, series_T (q, .666666666666667, .39999999999899444,
                      series_T (q, .2857142862600327, .22222211130259878,
                      series_T (q, .18182889455674947, .15331710618210773, (T) .14616585424888623))),
                   .5f * f * f), -(.5f * f * f)));
}

/* The result if a is positive and finite, and else the logarithm of a. */
static inline T
finish_log_T (T a, T result)
{
  return a < (T) 0 ? (T) NAN : a == (T) 0 ? (T) -INFINITY : a < (T) INFINITY ? result : a;
}

/* log 2 is the sum of these two. The first is short, so that its product with an exponent is exact. */
static inline T
log_two_T (int part)
{
  return (T) (part == 0 ? either_S (0x1.62e4p-1f, 0x1.62e42fefa38p-1) : either_S (0x1.7f7d1cp-20f, 0x1.ef35793c7673p-45));
}

static inline T
log_plus_T (T a, T correction)
{
  const T n = exponent_T (a), f = mantissa_T (a) - 1;
  return finish_log_T (a, fma (n, log_two_T (0), f + (fma (n, log_two_T (1), correction) + log_tail_T (f))));
}

static inline T
log_float_T (T a)
{
  return log_plus_T (a, (T) -0.f);
}

/* The correction makes up for what the sum loses to rounding. */
static inline T
log1p_float_T (T a)
{
  const T sum = a + 1;
  return a == (T) 0 ? a : log_plus_T (sum, (a - (sum - 1)) / sum);
}

/* The logarithm to another base, given that of 2 and that of e, each in two parts. */
static inline T
log_to_base_T (T a, S two, S two_low, S e, S e_low)
{
  const T n = exponent_T (a), f = mantissa_T (a) - 1;
  const T low = fma (log_tail_T (f), (T) e, fma (f, (T) e_low, n * two_low));
  return finish_log_T (a, fma (n, (T) two, fma (f, (T) e, low)));
}

static inline T
log2_float_T (T a)
{
  return log_to_base_T (a, 1, 0, either_S (0x1.715476p0f, 0x1.71547652b82fep0),
                        either_S (0x1.4ae0cp-26f, 0x1.777d0ffda0d24p-56));
}

static inline T
log10_float_T (T a)
{
  return log_to_base_T (a, either_S (0x1.344136p-2f, 0x1.34413509f79ffp-2),
                        either_S (-0x1.ec10cp-27f, -0x1.9dc1da994fd21p-59),
                        either_S (0x1.bcb7b2p-2f, 0x1.bcb7b1526e50ep-2),
                        either_S (-0x1.5b235ep-27f, 0x1.95355baaafad3p-57));
}

/* Powers. A name that ends in _low holds what its number has lost to rounding. */

/* e^(z + z_low) */
static inline T
exp_of_sum_T (T z, T z_low)
{
  const T x = limit_exponent_T (z), n = count_doublings_T (x), r = exp_rest_T (x, n);
  const T r_low = add_exp_correction_T (x == z ? z_low : (T) 0, n), rough = r + r_low, sum = r + 1;
  const T power = scale_T (sum + (((1 - sum) + r) + fma (rough * rough, exp_series_T (rough), r_low)), n);
  return exp_vanishes_T (z) ? (T) 0 : power;
}

/* For a base that is not negative. Its logarithm needs a dozen more bits than a float has, so the first two terms
 * of 2 atanh (s) are each kept in two parts. */
static inline T
power_of_magnitude_T (T a, T b)
{
  const T n = exponent_T (a), m = mantissa_T (a), divisor = m + 1, inverse = 1 / divisor;
  const T s = (m - 1) * inverse, s_low = fma (-s, m - (divisor - 1), fma (-s, divisor, m - 1)) * inverse;
  const T q = s * s, cube = q * s, cube_low = fma (fma (s, s, -q), s, fma (q, s, -cube));
  const T rest = either_S (
      series_T (q, -0x1.555556p-27f, .2f, series_T (q, .14285766f, .11102381f, (T) .095602274f)),
      series_T (q, 0x1.5555555555555p-56, .20000000000000012,
      series_T (q, .14285714285669254, .1111111113555117,
      series_T (q, .09090904123772271, .07692787398231016, line_T (q, .06642978717596676, .06456808836091125)))));
  const T third = (T) either_S (0x1.555556p-2f, 0x1.5555555555555p-2), term = cube * third;
  const T term_low = fma (cube, rest, fma (cube_low, third, fma (cube, third, -term)));
  const T whole = n * log_two_T (0), first = fma (s, (T) 2, whole), second = fma (term, (T) 2, first);
  const T lost = fma (s, (T) 2, whole - first) + fma (term, (T) 2, first - second);
  const T low = fma (fma (s_low, fma (q, q, q), s_low) + term_low, (T) 2, fma (n, log_two_T (1), lost));
  const T sum = second + low, logarithm = a == (T) 0 ? (T) -INFINITY : a < (T) INFINITY ? sum : a;
  const T z = b * logarithm;
  return exp_of_sum_T (z, fma (b, (second - sum) + low, fma (b, logarithm, -z)));
}

static inline T
pow_float_T (T a, T b)
{
  const T general = power_of_magnitude_T (fabs (a), b);
  const T magnitude = (b == (T) 0) | (fabs (a) == (T) 1) ? (T) 1 : general;
  const T of_whole = rint (.5f * b) != .5f * b ? copysign (magnitude, a) : magnitude;
  return rint (b) == b ? of_whole : (a < (T) 0) & (a > (T) -INFINITY) ? (T) NAN : magnitude;
}

/* Scaling by a power of two keeps the squares from overflow and underflow. */
static inline T
hypot_float_T (T a, T b)
{
  const T large = fabs (a) > fabs (b) ? fabs (a) : fabs (b), small = fabs (a) > fabs (b) ? fabs (b) : fabs (a);
  const T up = (T) either_S (0x1p90f, 0x1p600), down = 1 / up;
  const T scale = large > (T) either_S (0x1p40f, 0x1p400) ? down : large < (T) either_S (0x1p-40f, 0x1p-400) ? up : (T) 1;
  const T x = large * scale, y = small * scale;
  const T length = sqrt (fma (x, x, y * y)) * as_T (as_U ((T) 1) + as_U ((T) 1) - as_U (scale));
  return (fabs (a) == (T) INFINITY) | (fabs (b) == (T) INFINITY) ? (T) INFINITY : length;
}

/* Functions with a slow path. Each asks `any (is_far…)` of the operands of its primitive, and the loops of cpu
 * ask that once for a whole block. */

static inline T
quadrant_rounder_T (void)
{
  return (T) either_S (0x1.8p23f, 0x1.8p52);
}

/* The sine of r plus so many right angles, for an r within half of one. */
static inline T
sine_in_quadrant_T (T r, U quadrant)
{
  const T q = r * r;
  const T sine = fma (r * q, either_S (
      series_T (q, -.16666667f, .008333331f, line_T (q, -.00019839777f, 2.7212163e-06f)),
      series_T (q, -.16666666666666666, .008333333333330925,
      series_T (q, -.00019841269836722418, 2.755731608381636e-06,
      line_T (q, -2.5051127944014188e-08, 1.5917848524808262e-10)))), r);
  const T cosine = fma (q, either_S (
      series_T (q, -.5f, .041666664f, line_T (q, -.001388815f, 2.4516776e-05f)),
      series_T (q, -.5, .041666666666666664,
      series_T (q, -.0013888888888887382, 2.480158729874307e-05,
      series_T (q, -2.7557317260008837e-07, 2.0876143827993133e-09, (T) -1.1382456778061306e-11)))), (T) 1);
  return as_T (as_U ((quadrant & 1) != (U) 0 ? cosine : sine) ^ quadrant >> 1 << either_S (31, 63));
}

/* Half of pi is the sum of three parts. */
static inline T
right_angle_T (int part)
{
  return (T) (part == 0   ? either_S (0x1.921fb6p0f, 0x1.921fb54442d18p0)
              : part == 1 ? either_S (-0x1.777a5cp-25f, 0x1.1a62633145c07p-54)
                          : either_S (-0x1.ee59dap-50f, -0x1.f1976b7ed8fbcp-110));
}

static inline M
is_far_angle_T (T a)
{
  return (fabs (a) > (T) either_S (0x1p20f, 0x1p40)) & (fabs (a) < (T) INFINITY);
}

/* Multiplies by 2 / pi, 24 bits at a time, and keeps only the fraction and the quadrant. Each product is split
 * into two exact terms. */
static __attribute__ ((noinline, cold, const)) T
far_sine_T (T a, int right_angles)
{
  const int digits[] = {
    0xa2f983, 0x6e4e44, 0x1529fc, 0x2757d1, 0xf534dd, 0xc0db62, 0x95993c, 0x439041, 0xfe5163, 0xabdebb,
    0xc561b7, 0x246e3a, 0x424dd2, 0xe00649, 0x2eea09, 0xd1921c, 0xfe1deb, 0x1cb129, 0xa73ee8, 0x8235f5,
    0x2ebb44, 0x84e99c, 0x7026b4, 0x5f7e41, 0x3991d6, 0x398353, 0x39f49c, 0x845f8b, 0xbdf928, 0x3b1ff8,
    0x97ffde, 0x05980f, 0xef2f11, 0x8b5a0a, 0x6d1f6d, 0x367ecf, 0x27cb09, 0xb74f46, 0x3f669e, 0x5fea2d,
    0x7527ba, 0xc7ebe5, 0xf17b3d, 0x0739f7, 0x8a5292, 0xea6bfb, 0x5fb11f, 0x8d5d08,
  };
  T x = a, high = (T) 0, low = (T) 0, quadrant = quadrant_rounder_T ();
  for (int i = 0; i < either_S (16, 96); i++)
    {
      x = i % 2 == 0 ? x * 0x1p-24f : x;
      const T digit = (T) ((S) digits[i / 2]), product = x * digit;
      const T part = i % 2 == 0 ? product : fma (x, digit, -product), term = part - 4 * rint (.25f * part);
      const T sum = high + term, added = sum - high, fraction = sum - rint (sum);
      low += (high - (sum - added)) + (term - added);
      quadrant += rint (sum);
      high = fraction + low;
      low += fraction - high;
    }
  const T r = fma (high, right_angle_T (0), fma (high, right_angle_T (1), low * right_angle_T (0)));
  return sine_in_quadrant_T (r, as_U (quadrant) + right_angles);
}

static inline T
shifted_sine_T (T a, int right_angles)
{
  const T rounded = fma (a, (T) either_S (0x1.45f306p-1f, 0x1.45f306dc9c883p-1), quadrant_rounder_T ());
  const T n = quadrant_rounder_T () - rounded;
  const T r = fma (n, right_angle_T (2), fma (n, right_angle_T (1), fma (n, right_angle_T (0), a)));
  const T near = sine_in_quadrant_T (r, as_U (rounded) + right_angles);
  return any (is_far_angle_T (a)) ? (is_far_angle_T (a) ? far_sine_T (a, right_angles) : near) : near;
}

static inline T
sin_float_T (T a)
{
  const T sine = shifted_sine_T (a, 0);
  return a == (T) 0 ? a : sine;
}

static inline T
cos_float_T (T a)
{
  return shifted_sine_T (a, 1);
}

/* Of positive numbers whose quotient is below 2^22, or 2^51 in float64. That may round up to the next whole. */
static inline T
near_remainder_T (T x, T y)
{
  const T rest = fma (-trunc (x / y), y, x);
  return rest < (T) 0 ? rest + y : rest;
}

static inline M
is_far_quotient_T (T a, T b)
{
  return (fabs (a) > fabs (b) * either_S (0x1p22f, 0x1p51)) & (fabs (a) < (T) INFINITY) & (b != (T) 0);
}

/* Takes the remainders by ever smaller multiples of the divisor. */
static __attribute__ ((noinline, cold, const)) T
far_remainder_T (T x, T y)
{
  T multiple = y;
  for (M grows; grows = is_far_quotient_T (x, multiple), any (grows);)
    multiple = grows ? multiple * 0x1p22f : multiple;
  for (; any (multiple > y); multiple = multiple > y ? multiple * 0x1p-22f : multiple)
    x = near_remainder_T (x, multiple);
  return near_remainder_T (x, y);
}

static inline T
fmod_float_T (T a, T b)
{
  const T x = fabs (a), y = fabs (b);
  const T rest = any (is_far_quotient_T (a, b)) ? far_remainder_T (x, y) : near_remainder_T (x, y);
  return x < y ? a : copysign (rest, a);
}
