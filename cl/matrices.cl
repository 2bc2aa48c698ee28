/* Procedures on stacks of dense row-major matrices, written as those of procedures.cl are, but for floats only. A
 * work-item takes `span` whole matrices of the `count`. A number has `parts` floats: one, or two if it is complex.
 * `work` is roughly that of a work-item, from which the cpu back end decides whether to wake its threads. */

static inline T
entry_size_T (__global const T *entry, long parts)
{
  return parts == 1 ? fabs (entry[0]) : fabs (entry[0]) + fabs (entry[1]);
}

static inline void
swap_rows_T (__global T *row, __global T *other, long n_floats)
{
  for (long i = 0; i < n_floats; i++)
    {
      const T kept = row[i];
      row[i] = other[i];
      other[i] = kept;
    }
}

static inline void
subtract_multiple_T (__global T *row, __global const T *other, long length, __global const T *factor, long parts)
{
  const T re = factor[0], im = factor[parts - 1];
  if (parts == 1)
    for (long i = 0; i < length; i++)
      row[i] -= re * other[i];
  else
    for (long i = 0; i < 2 * length; i += 2)
      {
        const T x = other[i], y = other[i + 1];
        row[i] -= re * x - im * y;
        row[i + 1] -= re * y + im * x;
      }
}

/* A complex divisor is taken in units of its larger part, so that its square stays in range. */
static inline void
divide_row_T (__global T *row, long length, __global const T *divisor, long parts)
{
  const T re = divisor[0], im = divisor[parts - 1];
  if (parts == 1)
    for (long i = 0; i < length; i++)
      row[i] /= re;
  else
    {
      const T unit = fabs (re) > fabs (im) ? re : im, u = re / unit, v = im / unit, scale = u * re + v * im;
      for (long i = 0; i < 2 * length; i += 2)
        {
          const T x = row[i], y = row[i + 1];
          row[i] = (x * u + y * v) / scale;
          row[i + 1] = (y * u - x * v) / scale;
        }
    }
}

/* Gives the sign of the permutation, or 0 at a pivot of 0. It is inlined so that constant extents unroll it. */
static inline __attribute__ ((always_inline)) int
eliminate_one_T (__global T *matrix, __global T *right, long side, long n_columns, long parts)
{
  const long pitch = side * parts, width = n_columns * parts;
  int sign = 1;
  for (long k = 0; k < side; k++)
    {
      __global T *pivot = matrix + k * (pitch + parts);
      T largest = entry_size_T (pivot, parts);
      long best = 0;
      for (long i = 1; i < side - k; i++)
        {
          const T size = entry_size_T (pivot + i * pitch, parts);
          best = size > largest ? i : best;
          largest = size > largest ? size : largest;
        }
      if (largest == 0)
        return 0;
      sign = best > 0 ? -sign : sign;
      swap_rows_T (pivot, pivot + best * pitch, (side - k) * parts);
      swap_rows_T (right + k * width, right + (k + best) * width, width);
      for (long i = 1; i < side - k; i++)
        {
          __global T *factor = pivot + i * pitch;
          divide_row_T (factor, 1, pivot, parts);
          subtract_multiple_T (factor + parts, pivot + parts, side - k - 1, factor, parts);
          subtract_multiple_T (right + (k + i) * width, right + k * width, n_columns, factor, parts);
        }
    }
  for (long k = side - 1; k >= 0 && n_columns > 0; k--)
    {
      for (long i = k + 1; i < side; i++)
        subtract_multiple_T (right + k * width, right + i * width, n_columns, matrix + k * pitch + i * parts, parts);
      divide_row_T (right + k * width, n_columns, matrix + k * (pitch + parts), parts);
    }
  return sign;
}

/* Gauss's elimination with partial pivoting. It leaves the pivots on the diagonals, and the solutions in place of the
 * right sides. */
static inline void
elimination_T (long item, __global int *signs, __global T *matrices, __global T *rights, long work, long count,
               long span, long side, long n_columns, long parts)
{
  for (long i = item * span; i < (item + 1) * span && i < count; i++)
    {
      __global T *matrix = matrices + i * side * side * parts;
      __global T *right = rights + i * side * n_columns * parts;
      signs[i] = parts == 2   ? eliminate_one_T (matrix, right, side, n_columns, 2)
                 : side == 2 ? eliminate_one_T (matrix, right, 2, n_columns, 1)
                 : side == 3 ? eliminate_one_T (matrix, right, 3, n_columns, 1)
                 : side == 4 ? eliminate_one_T (matrix, right, 4, n_columns, 1)
                             : eliminate_one_T (matrix, right, side, n_columns, 1);
    }
}

/* Brings a finite number other than 0 to between 2^-24 and 2^24, and gives the power of 2^24 that it took out. */
static inline int
take_exponent_T (T *re, T *im)
{
  int exponent = 0;
  if (*re - *re != 0 || *im - *im != 0 || (*re == 0 && *im == 0))
    return 0;
  for (; fabs (*re) + fabs (*im) > 0x1p24f; exponent++)
    *re *= 0x1p-24f, *im *= 0x1p-24f;
  for (; fabs (*re) + fabs (*im) < 0x1p-24f; exponent--)
    *re *= 0x1p24f, *im *= 0x1p24f;
  return exponent;
}

/* Multiplies the sign and the diagonal of each matrix. The powers of two are counted apart, so that no partial product
 * leaves the range of the dtype. They are put back unless `keeps_apart` is set. */
static inline void
pivot_product_T (long item, __global T *products, __global int *exponents, __global const int *signs,
                 __global const T *matrices, long work, long count, long span, long side, long parts, long keeps_apart)
{
  for (long i = item * span; i < (item + 1) * span && i < count; i++)
    {
      T re = signs[i], im = 0;
      int exponent = 0;
      for (long k = 0; k < side && signs[i] != 0; k++)
        {
          __global const T *pivot = matrices + (i * side * side + k * (side + 1)) * parts;
          T x = pivot[0], y = parts == 2 ? pivot[1] : 0;
          exponent += take_exponent_T (&x, &y);
          const T next = re * x - im * y;
          im = parts == 2 ? re * y + im * x : 0;
          re = next;
          exponent += take_exponent_T (&re, &im);
        }
      for (; !keeps_apart && exponent > 0; exponent--)
        re *= 0x1p24f, im *= 0x1p24f;
      for (; !keeps_apart && exponent < 0; exponent++)
        re *= 0x1p-24f, im *= 0x1p-24f;
      products[i * parts + parts - 1] = im;
      products[i * parts] = re;
      exponents[i] = 24 * exponent;
    }
}

static inline int
factor_positive_T (__global T *matrix, long side, long parts)
{
  for (long i = 0; i < side; i++)
    for (long j = 0; j <= i; j++)
      {
        __global T *row = matrix + i * side * parts;
        __global const T *other = matrix + j * side * parts;
        T re = row[j * parts], im = row[j * parts + parts - 1];
        for (long k = 0; k < j * parts; k++)
          re -= row[k] * other[k];
        for (long k = 0; parts == 2 && k < 2 * j; k += 2)
          im -= row[k + 1] * other[k] - row[k] * other[k + 1];
        if (j == i && re <= 0)
          return 0;
        if (parts == 2)
          row[2 * j + 1] = j < i ? im / other[2 * j] : 0;
        row[j * parts] = j < i ? re / other[j * parts] : sqrt (re);
      }
  return 1;
}

/* Replaces each lower triangle by Cholesky's factor. The outcome is 0 for a matrix that is not positive definite. */
static inline void
cholesky_rows_T (long item, __global int *outcomes, __global T *matrices, long work, long count, long span, long side,
                 long parts)
{
  for (long i = item * span; i < (item + 1) * span && i < count; i++)
    outcomes[i] = factor_positive_T (matrices + i * side * side * parts, side, parts);
}

static inline void
rotate_T (__global T *first, __global T *second, T cosine, T sine)
{
  const T x = *first, y = *second;
  *first = cosine * x - sine * y;
  *second = sine * x + cosine * y;
}

/* Makes the entry of row q and column p zero, for p < q, unless it is negligible. Tells whether it did. */
static inline int
annihilate_T (__global T *lower, __global T *vectors, long side, long p, long q)
{
  const T entry = lower[q * side + p], first = lower[p * side + p], second = lower[q * side + q];
  if (fabs (entry) <= (sizeof (T) == 4 ? 0x1p-26f : 0x1p-55f) * (fabs (first) / 2 + fabs (second) / 2))
    return 0;

  const T ratio = (second / 2 - first / 2) / entry;
  const T tangent = (ratio < 0 ? -1 : 1) / (fabs (ratio) + sqrt (ratio * ratio + 1));
  const T cosine = 1 / sqrt (tangent * tangent + 1), sine = tangent * cosine;
  lower[p * side + p] = first - tangent * entry;
  lower[q * side + q] = second + tangent * entry;
  lower[q * side + p] = 0;
  for (long k = 0; k < side; k++)
    {
      if (k != p && k != q)
        rotate_T (lower + (k < p ? p * side + k : k * side + p), lower + (k < q ? q * side + k : k * side + q), cosine,
                  sine);
      rotate_T (vectors + k * side + p, vectors + k * side + q, cosine, sine);
    }
  return 1;
}

/* Gives a VastOutcome. */
static inline int
diagonalise_T (__global T *values, __global T *vectors, __global T *lower, long side)
{
  int is_finite = 1, has_turned = 1;
  for (long i = 0; i < side; i++)
    for (long j = 0; j < side; j++)
      {
        vectors[i * side + j] = i == j;
        is_finite &= j > i || lower[i * side + j] - lower[i * side + j] == 0;
      }
  for (int sweep = 0; is_finite && has_turned && sweep < 60; sweep++)
    {
      has_turned = 0;
      for (long q = 1; q < side; q++)
        for (long p = 0; p < q; p++)
          has_turned |= annihilate_T (lower, vectors, side, p, q);
    }
  for (long i = 0; i < side; i++)
    {
      values[i] = lower[i * side + i];
      for (long j = i; j > 0 && values[j] < values[j - 1]; j--)
        {
          swap_rows_T (values + j, values + j - 1, 1);
          for (long k = 0; k < side; k++)
            swap_rows_T (vectors + k * side + j, vectors + k * side + j - 1, 1);
        }
    }
  return is_finite ? !has_turned : -2;
}

/* The rising eigenvalues and the eigenvectors of real symmetric matrices, by Jacobi's method. It reads and overwrites
 * their lower triangles. */
static inline void
jacobi_rotations_T (long item, __global int *outcomes, __global T *values, __global T *vectors, __global T *matrices,
                    long work, long count, long span, long side)
{
  for (long i = item * span; i < (item + 1) * span && i < count; i++)
    outcomes[i] = diagonalise_T (values + i * side, vectors + i * side * side, matrices + i * side * side, side);
}
