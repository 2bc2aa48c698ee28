/* The special functions; vast/kernel/template-private.h explains the letters. Every schedule and the loops of cpu
 * compile this text. It has no branch and builds on cl/functions.cl, so both tiers give the same bits. The
 * polynomials are interpolated at Chebyshev points. docs/fourier.md states the errors. */

/* c0 + c1 x + c2 x^2 + c3 x^3 */
static inline T
cubic_T (T x, S c0, S c1, S c2, S c3)
{
  return fma (fma (fma (x, (T) c3, (T) c2), x, (T) c1), x, (T) c0);
}

/* That plus rest x^4. Only one step waits for the rest, and the largest term comes last. */
static inline T
quartic_T (T x, S c0, S c1, S c2, S c3, T rest)
{
  return fma (fma (x * x * x, rest, fma (fma (x, (T) c3, (T) c2), x, (T) c1)), x, (T) c0);
}

/* The error function */

/* e^(x^2) erfc (x), for an x from 0 to where erfc vanishes. The change of variable is that of Shepherd and
 * Laframboise (1981). */
static inline T
scaled_erfc_T (T x)
{
  const T t = (x - 4) / (x + 4);
  const T excess = either_S (
      quartic_T (t, .23299512f, -.13962114f, .015379618f, .068097934f,
      quartic_T (t, -.1010374f, .093720675f, -.06635885f, .037218962f,
      cubic_T (t, -.016014216f, .0050646174f, -.0011211109f, -.0006378956f))),
      quartic_T (t, .2329951186255525, -.1396211168405629, .015379652102620305, .06809705425473639,
      quartic_T (t, -.10103906603632913, .09373283499682628, -.0663303658119996, .037167515561938515,
      quartic_T (t, -.0161977340542423, .005031969761432285, -.000757773370277741, -.0001992555416162786,
      quartic_T (t, .00015062234674481447, -2.4403036998954536e-05, -1.1225008755089552e-05, 5.717563626689596e-06,
      quartic_T (t, 3.016107881318932e-07, -8.346789501461553e-07, 6.258721442256385e-08, 1.1494863135062745e-07,
      cubic_T (t, -7.764817952397257e-09, -1.3529367067220971e-08, -1.7668021904964841e-09, 0)))))));
  return (1 + excess) / (1 + 2 * x);
}

/* erfc (factor x), given the square of the factor, which is a power of two. What x^2 loses to rounding would grow
 * in the exponential, so it is put back. */
static inline T
upper_tail_T (T magnitude, S factor, S square)
{
  const T limit = (T) (either_S (10.5f, 28) / factor), x = magnitude > limit ? limit : magnitude;
  const T rounded = x * x, scaled = scaled_erfc_T (factor * x);
  return exp (-square * rounded) * fma (square * fma (-x, x, rounded), scaled, scaled);
}

/* For an x from -1 to 1. */
static inline T
central_erf_T (T x)
{
  const T q = x * x;
  return fma (x, either_S (
      quartic_T (q, .12837917f, -.37612626f, .11283597f, -.026854329f,
      cubic_T (q, .005189312f, -.0008018855f, 7.8824974e-05f, 0)),
      quartic_T (q, .12837916709551256, -.37612638903183543, .1128379167094513, -.026866170643256995,
      quartic_T (q, .005223977607269946, -.0008548325982543225, .00012055295112667001, -1.4924740785377576e-05,
      cubic_T (q, 1.6447471190594618e-06, -1.6208829856810202e-07, 1.3721520406351094e-08, -7.798543850549947e-10)))), x);
}

static inline T
erf_T (T a)
{
  const T central = central_erf_T (a), tail = upper_tail_T (fabs (a) > (T) 6 ? (T) 6 : fabs (a), 1, 1);
  return fabs (a) < (T) 1 ? central : copysign (1 - tail, a);
}

static inline T
erfc_T (T a)
{
  const T central = central_erf_T (a), tail = upper_tail_T (fabs (a), 1, 1);
  return fabs (a) < (T) .5f ? 1 - central : a < (T) 0 ? 2 - tail : tail;
}

static inline T
ndtr_T (T a)
{
  const S root_half = either_S (.70710677f, .7071067811865476);
  const T central = central_erf_T (root_half * a), tail = .5f * upper_tail_T (fabs (a), root_half, .5f);
  return fabs (a) < (T) .75f ? .5f + .5f * central : a < (T) 0 ? tail : 1 - tail;
}

/* In the variables of Giles, "Approximating the erfinv function" (2010). */
static inline T
erfinv_T (T a)
{
  const T w = -log (fma (-a, a, (T) 1)), t = w - 3.125f, s = sqrt (w) - either_S (3.25f, 4.25);
  const T inner = either_S (
      quartic_T (t, 1.6536546f, .24015819f, -.00603371f, -.00074070215f,
      quartic_T (t, .00018678153f, -1.3885766e-05f, -1.3863032e-06f, 4.2549308e-07f,
      cubic_T (t, -2.4913625e-08f, -4.599974e-09f, 6.68134e-10f, 0))),
      quartic_T (t, 1.6536545626831027, .24015818242558834, -.006033670871426908, -.0007407025341546572,
      quartic_T (t, .00018673420802008554, -1.3882523393920442e-05, -1.3654691764001387e-06, 4.2347881677716927e-07,
      quartic_T (t, -2.9070390761936884e-08, -4.1126604066482585e-09, 1.0512230784674892e-09, -5.4143045472080583e-11,
      quartic_T (t, -1.2978695334656446e-11, 2.6305301926231066e-12, -8.074595688729043e-14, -4.0020617748552674e-14,
      quartic_T (t, 6.525655141401077e-15, -3.933508641199522e-17, -1.2261848463709764e-16, 1.5506009496679205e-17,
      quartic_T (t, 6.38844750019161e-19, -3.4715307676023003e-19, 1.877151678052992e-20, 3.1905586173417536e-21,
      (T) -3.3850330157210103e-22)))))));
  const T outer = either_S (
      quartic_T (s, 3.0838857f, 1.0052589f, .005371317f, -.0037513424f,
      quartic_T (s, .0024856608f, -.0016868607f, .0009825665f, -.00036134452f,
      cubic_T (s, -3.7368194e-05f, 8.149882e-05f, 0, 0))),
      quartic_T (s, 4.09222342366813, 1.0099782771612558, .0007127499726624019, -.0006078940274791526,
      quartic_T (s, .00021217671319898946, -6.441975049992773e-05, 2.198012895439161e-05, -1.019766675107325e-05,
      quartic_T (s, 5.8072644228305135e-06, -3.211120884210079e-06, 1.4901859497938563e-06, -5.15278599604316e-07,
      quartic_T (s, 9.327104650892974e-08, 2.5640530479090557e-08, -3.011892244992633e-08, 1.3407099408599255e-08,
      quartic_T (s, -3.086378140534339e-09, -1.6677431079998424e-10, 4.736460085143058e-10, -1.989321228408925e-10,
      quartic_T (s, 2.9443718467757606e-11, 7.010698134451124e-12, -2.8544484088606037e-12, 4.874114121281067e-13,
      quartic_T (s, -5.344891381978413e-13, 1.619234851287408e-13, 5.731613870160245e-14, -2.6253317012564264e-14,
      cubic_T (s, -1.054815552338352e-15, 9.879208835446439e-16, 0, 0)))))))));
  return a * (w < (T) 6.25f ? inner : fabs (a) == (T) 1 ? (T) INFINITY : outer);
}

/* The gamma function. A small x is the nearest whole number n plus a fraction f, and then
 * gamma (1 + x) = (f + 1) (f + 2) ... (f + n) gamma (1 + f). A negative argument is reflected. */

/* 1 / gamma (1 + f) - 1 */
static inline T
inverse_gamma_excess_T (T f)
{
  return f * either_S (
      quartic_T (f, .5772157f, -.65587807f, -.04200263f, .16653955f,
      quartic_T (f, -.042197973f, -.009635406f, .0072216108f, -.0010934222f,
      (T) -.00022753334f)),
      quartic_T (f, .5772156649015329, -.6558780715202536, -.042002635034095515, .16653861138224893,
      quartic_T (f, -.042197734555520845, -.009621971526039002, .007218943245911219, -.0011651676268418785,
      quartic_T (f, -.0002152416622963602, .0001280506240578806, -2.0134955675158432e-05, -1.25227922343303e-06,
      cubic_T (f, 1.1335045193083941e-06, -2.0088990388905633e-07, 4.939613004327888e-09, 0)))));
}

/* The product of f + k, for k from 1 to n but not beyond `most`. */
static inline T
rising_product_T (T f, T n, int most)
{
  T odd = (T) 1, even = (T) 1;
#pragma unroll
  for (int k = 1; k < most; k += 2)
    {
      odd *= n >= (T) ((S) k) ? f + (S) k : (T) 1;
      even *= n > (T) ((S) k) ? f + (S) (k + 1) : (T) 1;
    }
  return odd * even;
}

/* What the logarithm of gamma (x) has beyond Stirling's formula, for an x from 7.5 on. */
static inline T
stirling_correction_T (T x)
{
  const T inverse = 1 / x, q = inverse * inverse;
  return inverse * either_S (
      cubic_T (q, .0833333f, -.0027637794f, 0, 0),
      quartic_T (q, .08333333333333326, -.0027777777774562343, .0007936505815688529, -.0005951866869537737,
      cubic_T (q, .000836062410646875, -.001620159421064896, 0, 0)));
}

/* The sine of pi x, divided by pi. */
static inline T
reflection_T (T x)
{
  const T n = rint (x), f = x - n, q = f * f;
  const T sine = fma (f * q, either_S (
      quartic_T (q, -1.644934f, .81174237f, -.19075006f, .026128072f,
      (T) -.002255089f),
      quartic_T (q, -1.6449340668482264, .8117424252833519, -.1907518241219414, .026147847813081743,
      cubic_T (q, -.002346080963525959, .00014842817836379502, -6.972961128185442e-06, 2.45918692848767e-07))), f);
  return rint (.5f * n) == .5f * n ? sine : -sine;
}

/* gamma (x) is kept in two factors, since it overflows before its inverse vanishes. */
static inline T
gamma_T (T a)
{
  const T x = fabs (a) > (T) either_S (44, 200) ? (T) either_S (44, 200) : fabs (a), n = rint (x);
  const T factorial = rising_product_T (x - n, n, either_S (12, 22)) / (1 + inverse_gamma_excess_T (x - n));
  const M is_small = n <= (T) either_S (12, 22);
  const T large = is_small ? (T) 12 : x, root = pow (large, .5f * large - .25f);
  const T rest = root * exp (-large) * (either_S (2.5066283f, 2.5066282746310007) * exp (stirling_correction_T (large)));
  const T sine = reflection_T (a);
  const T positive = is_small ? factorial / a : rest * root;
  const T negative = 1 / (sine * (is_small ? factorial : rest * x)) / (is_small ? (T) 1 : root);
  return a < (T) 0 ? (sine == (T) 0 ? (T) NAN : negative) : positive;
}

/* Below 7.5 it takes the logarithm of 1 + excess, which stays accurate at the zeros 1 and 2. Below 0.5 that is the
 * logarithm of gamma (1 + x). */
static inline T
gammaln_T (T a)
{
  const T x = fabs (a), n = rint (x), small = x < (T) 7.5f ? x - n : (T) 0, inverse = inverse_gamma_excess_T (small);
  const T excess = ((rising_product_T (small, n - 1, 6) - 1) - inverse) / (1 + inverse);
  const T logarithm = log1p (x < (T) 7.5f ? excess : x - 1);
  const T shift = either_S (.41893855f, .4189385332046727) + stirling_correction_T (x < (T) 7.5f ? (T) 7.5f : x);
  const T plain = x < (T) 7.5f ? logarithm : fma (x - .5f, logarithm - 1, shift);
  const T divisor = a < (T) 0 ? fabs (reflection_T (x)) * (n == (T) 0 ? (T) 1 : x) : n == (T) 0 ? x : (T) 1;
  const T result = (a < (T) 0 ? -plain : plain) - log (divisor);
  return x == (T) INFINITY ? a : divisor == (T) 0 ? (T) INFINITY : result;
}

/* The derivatives of gammaln. Ten steps of their recurrence bring an argument to where their asymptotic series hold. */

static inline T
digamma_T (T a)
{
  const T x = a < (T) 0 ? 1 - a : a, inverse = 1 / (x + 10), q = inverse * inverse, f = a - rint (a);
  T sum = .5f * inverse + q * quartic_T (q, (S) 1 / 12, (S) -1 / 120, (S) 1 / 252, (S) -1 / 240,
                              cubic_T (q, (S) 1 / 132, (S) -691 / 32760, (S) 1 / 12, 0));
#pragma unroll
  for (int k = 9; k >= 0; k--)
    sum += 1 / (x + (S) k);
  const T cotangent = either_S (3.1415927f, 3.141592653589793) * reflection_T (.5f - fabs (f)) / reflection_T (f);
  const T plain = log (x + 10) - sum;
  return a < (T) 0 ? (f == (T) 0 ? (T) NAN : plain - cotangent) : plain;
}

static inline T
trigamma_T (T a)
{
  const T x = a < (T) 0 ? 1 - a : a, inverse = 1 / (x + 10), q = inverse * inverse, sine = reflection_T (a);
  T sum = inverse + .5f * q + inverse * q * quartic_T (q, (S) 1 / 6, (S) -1 / 30, (S) 1 / 42, (S) -1 / 30,
                                            cubic_T (q, (S) 5 / 66, (S) -691 / 2730, (S) 7 / 6, 0));
#pragma unroll
  for (int k = 9; k >= 0; k--)
    sum += 1 / ((x + (S) k) * (x + (S) k));
  return a < (T) 0 ? 1 / (sine * sine) - sum : sum;
}
