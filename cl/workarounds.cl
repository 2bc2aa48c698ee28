/* Templates that work round faults of PoCL; vast/kernel/template-private.h explains the letters. */

/* When one lane holds such an angle, PoCL reduces all lanes by a method that fails on small ones. So
 * the two kinds are computed apart. */
static inline M
is_far_T (T angle)
{
  return fabs (angle) >= (T) 0x1p23f;
}

static inline T
sin_float_T (T a)
{
  const T near = sin (is_far_T (a) ? (T) 0 : a);
  return any (is_far_T (a)) ? (is_far_T (a) ? sin (a) : near) : near;
}

static inline T
cos_float_T (T a)
{
  const T near = cos (is_far_T (a) ? (T) 0 : a);
  return any (is_far_T (a)) ? (is_far_T (a) ? cos (a) : near) : near;
}

static inline T
tan_float_T (T a)
{
  const T near = tan (is_far_T (a) ? (T) 0 : a);
  return any (is_far_T (a)) ? (is_far_T (a) ? tan (a) : near) : near;
}

/* PoCL's forms of these two for eight doubles, which it has with AVX-512, give wrong results. */
static inline T
pow_float64_T (T a, T b)
{
  S x[W], y[W];
  vstoreW (a, 0, x);
  vstoreW (b, 0, y);
  for (int i = 0; i < W / 4; i++)
    vstore4 (pow (vload4 (i, x), vload4 (i, y)), i, x);
  return vloadW (0, x);
}

static inline T
fmod_float64_T (T a, T b)
{
  S x[W], y[W];
  vstoreW (a, 0, x);
  vstoreW (b, 0, y);
  for (int i = 0; i < W / 4; i++)
    vstore4 (fmod (vload4 (i, x), vload4 (i, y)), i, x);
  return vloadW (0, x);
}
