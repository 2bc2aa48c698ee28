/* Templates that work round faults of PoCL; vast/kernel/template-private.h explains the letters. */

/* When one lane holds such an angle, PoCL reduces all lanes by a method that fails on small ones. So
 * the two kinds are computed apart. */
static inline M
is_far_T (T angle)
{
  return fabs (angle) >= (T) 0x1p23f;
}

static inline T
tan_float_T (T a)
{
  const T near = tan (is_far_T (a) ? (T) 0 : a);
  return any (is_far_T (a)) ? (is_far_T (a) ? tan (a) : near) : near;
}
