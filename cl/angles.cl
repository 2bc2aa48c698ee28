/* Templates that work round a fault of PoCL; vast/kernel/template-private.h explains the letters. */

/* When one lane holds such an angle, PoCL reduces all lanes by a method that fails on small ones. So
 * the two kinds are computed apart. */
static inline M
is_far_T (T angle)
{
  return fabs (angle) >= (T) 0x1p23f;
}

static inline T
sine_T (T a)
{
  const T near = sin (is_far_T (a) ? (T) 0 : a);
  return any (is_far_T (a)) ? (is_far_T (a) ? sin (a) : near) : near;
}

static inline T
cosine_T (T a)
{
  const T near = cos (is_far_T (a) ? (T) 0 : a);
  return any (is_far_T (a)) ? (is_far_T (a) ? cos (a) : near) : near;
}

static inline T
tangent_T (T a)
{
  const T near = tan (is_far_T (a) ? (T) 0 : a);
  return any (is_far_T (a)) ? (is_far_T (a) ? tan (a) : near) : near;
}
