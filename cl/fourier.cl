/* The stages of a Fourier transform, which routines/fourier/stages.c puts together. They are procedures, as
 * cl/procedures.cl describes. A buffer holds complex numbers as pairs, and x and y are their two parts.
 *
 * A stage is a step of Stockham's algorithm. It reads the shape (any, n_done, radix, stride) and writes the shape
 * (any, radix, n_done, stride), where n_done is the product of the radices before it. A column is the `radix`
 * elements that are transformed together. A sign of -1 conjugates what is read and written, which inverts the
 * transform. */

/* The cosine and sine of a fraction of a turn, from 0 to 1. Integers reduce the angle exactly. */
static inline __attribute__ ((always_inline)) void
find_root_T (T *cosine, T *sine, long numerator, long denominator)
{
  const T step = 1 / (T) denominator;
  const int quadrant = (int) (4 * step * (T) numerator + .5f);
  const T angle = (T) (4 * numerator - quadrant * denominator) / (T) denominator * (T) 1.5707963267948966;
  const T q = angle * angle;
  const T odd = angle + angle * q * either_S (
      -.16666667f + q * (.008333332f + q * (-.00019839997f + q * 2.7238495e-06f)),
      -.16666666666666666 + q * (.008333333333333331 + q * (-.000198412698412641 + q * (2.7557319218603536e-06
      + q * (-2.5052105981639706e-08 + q * (1.6058492596861086e-10 + q * -7.584438974270248e-13))))));
  const T even = 1 + q * either_S (
      -.5f + q * (.04166665f + q * (-.0013887491f + q * 2.4451248e-05f)),
      -.5 + q * (.04166666666666663 + q * (-.0013888888888879138 + q * (2.4801587292444204e-05
      + q * (-2.7557315140413675e-07 + q * (2.087582046911372e-09 + q * -1.1364163756536547e-11))))));
  const T first = quadrant & 1 ? -odd : even, second = quadrant & 1 ? even : odd;
  *cosine = quadrant & 2 ? -first : first;
  *sine = quadrant & 2 ? -second : second;
}

/* Multiplies by cosine - i sine. */
static inline __attribute__ ((always_inline)) void
turn_back_T (T *x, T *y, T cosine, T sine)
{
  const T real = *x * cosine + *y * sine;
  *y = *y * cosine - *x * sine;
  *x = real;
}

/* Butterflies: transforms of a few numbers, in place. With a constant radix they unroll into registers. */

static inline __attribute__ ((always_inline)) void
two_points_T (T *x, T *y, int step)
{
  const T real = x[0] - x[step], imaginary = y[0] - y[step];
  x[0] += x[step], y[0] += y[step];
  x[step] = real, y[step] = imaginary;
}

static inline __attribute__ ((always_inline)) void
four_points_T (T *x, T *y)
{
  two_points_T (x, y, 2);
  two_points_T (x + 1, y + 1, 2);
  const T sum_x = x[1], sum_y = y[1], turned_x = y[3], turned_y = -x[3];
  x[1] = x[2] + turned_x, y[1] = y[2] + turned_y;
  x[3] = x[2] - turned_x, y[3] = y[2] - turned_y;
  x[2] = x[0] - sum_x, y[2] = y[0] - sum_y;
  x[0] += sum_x, y[0] += sum_y;
}

static inline __attribute__ ((always_inline)) void
eight_points_T (T *x, T *y)
{
  const T root_half = (T) .7071067811865476;
#pragma unroll
  for (int k = 0; k < 4; k++)
    two_points_T (x + k, y + k, 4);
  T even_x[] = { x[0], x[1], x[2], x[3] }, even_y[] = { y[0], y[1], y[2], y[3] };
  T odd_x[] = { x[4], (x[5] + y[5]) * root_half, y[6], (y[7] - x[7]) * root_half };
  T odd_y[] = { y[4], (y[5] - x[5]) * root_half, -x[6], (x[7] + y[7]) * -root_half };
  four_points_T (even_x, even_y);
  four_points_T (odd_x, odd_y);
#pragma unroll
  for (int k = 0; k < 4; k++)
    x[2 * k] = even_x[k], y[2 * k] = even_y[k], x[2 * k + 1] = odd_x[k], y[2 * k + 1] = odd_y[k];
}

/* The tables have the first half of the roots of unity, for 3, 5, 7, 11 and 13 in turn. */
static inline __attribute__ ((always_inline)) void
prime_points_T (T *x, T *y, int radix)
{
  const T cosines[] = {
    -.5,
    .30901699437494745, -.8090169943749475,
    .6234898018587335, -.2225209339563144, -.9009688679024191,
    .8412535328311812, .41541501300188644, -.14231483827328514, -.6548607339452851, -.9594929736144974,
    .8854560256532099, .5680647467311558, .12053668025532305,
    -.3546048870425356, -.7485107481711011, -.970941817426052,
  };
  const T sines[] = {
    .8660254037844386,
    .9510565162951535, .5877852522924731,
    .7818314824680298, .9749279121818236, .4338837391175581,
    .5406408174555976, .9096319953545183, .9898214418809327, .7557495743542583, .28173255684142967,
    .46472317204376856, .8229838658936564, .992708874098054,
    .9350162426854148, .6631226582407952, .23931566428755777,
  };
  const int n_pairs = radix / 2, first = radix == 3 ? 0 : radix == 5 ? 1 : radix == 7 ? 3 : radix == 11 ? 6 : 11;
  T folded_x[13], folded_y[13];
#pragma unroll
  for (int j = 0; j < radix; j++)
    folded_x[j] = x[j], folded_y[j] = y[j];
#pragma unroll
  for (int j = 1; j <= n_pairs; j++)
    {
      two_points_T (folded_x + j, folded_y + j, radix - 2 * j);
      x[0] += folded_x[j], y[0] += folded_y[j];
    }
#pragma unroll
  for (int k = 1; k <= n_pairs; k++)
    {
      T even_x = folded_x[0], even_y = folded_y[0], odd_x = -(T) 0, odd_y = -(T) 0;
#pragma unroll
      for (int j = 1; j <= n_pairs; j++)
        {
          const int turn = j * k % radix, place = first + (turn <= n_pairs ? turn : radix - turn) - 1;
          const T sine = turn <= n_pairs ? sines[place] : -sines[place];
          even_x += cosines[place] * folded_x[j], even_y += cosines[place] * folded_y[j];
          odd_x += sine * folded_x[radix - j], odd_y += sine * folded_y[radix - j];
        }
      x[k] = even_x + odd_y, y[k] = even_y - odd_x;
      x[radix - k] = even_x - odd_y, y[radix - k] = even_y + odd_x;
    }
}

static inline __attribute__ ((always_inline)) void
butterfly_T (T *x, T *y, int radix)
{
  if (radix == 2)
    two_points_T (x, y, 1);
  else if (radix == 4)
    four_points_T (x, y);
  else if (radix == 8)
    eight_points_T (x, y);
  else
    prime_points_T (x, y, radix);
}

/* Where a column starts in what a stage reads, and in what it writes. */
static inline long
find_source_T (long column, long radix, long stride)
{
  return 2 * (column + column / stride * stride * (radix - 1));
}

static inline long
find_target_T (long column, long radix, long n_done, long stride)
{
  return find_source_T (column, radix, n_done * stride);
}

/* The stage of a GPU: a work-item takes one column, which is one butterfly. */

static inline __attribute__ ((always_inline)) void
transform_column_T (__global T *to, __global const T *from, long turn, int radix, long n_done, long stride, T sign)
{
  T x[13], y[13], cosine, sine;
#pragma unroll
  for (int k = 0; k < radix; k++)
    {
      x[k] = from[2 * k * stride], y[k] = sign * from[2 * k * stride + 1];
      if (k > 0 && n_done > 1)
        {
          find_root_T (&cosine, &sine, k * turn, n_done * radix);
          turn_back_T (x + k, y + k, cosine, sine);
        }
    }
  butterfly_T (x, y, radix);
#pragma unroll
  for (int k = 0; k < radix; k++)
    to[2 * k * n_done * stride] = x[k], to[2 * k * n_done * stride + 1] = sign * y[k] + 0;
}

static inline void
fourier_columns_T (long item, __global T *to, __global const T *from, long radix, long n_done, long stride, long sign)
{
  const long turn = item / stride % n_done;
  to += find_target_T (item, radix, n_done, stride);
  from += find_source_T (item, radix, stride);
  switch (radix)
    {
    case 2: transform_column_T (to, from, turn, 2, n_done, stride, sign); break;
    case 3: transform_column_T (to, from, turn, 3, n_done, stride, sign); break;
    case 4: transform_column_T (to, from, turn, 4, n_done, stride, sign); break;
    case 5: transform_column_T (to, from, turn, 5, n_done, stride, sign); break;
    case 7: transform_column_T (to, from, turn, 7, n_done, stride, sign); break;
    case 8: transform_column_T (to, from, turn, 8, n_done, stride, sign); break;
    case 11: transform_column_T (to, from, turn, 11, n_done, stride, sign); break;
    default: transform_column_T (to, from, turn, 13, n_done, stride, sign); break;
    }
}

/* The stage of a CPU, whose radix is at most 2048 and has no prime factor above 128. It copies as many columns as a
 * vector has lanes to a tile, and transforms them there, in the cache. A row of the tile is a vector of real parts,
 * then one of imaginary parts. */

static inline __attribute__ ((always_inline)) int
count_lanes_T (void)
{
  return 64 / sizeof (T);
}

/* Columns that are not neighbours go a few rows at a time, which uses each line of the cache before it is lost. */
static inline void
load_tile_T (__global T *tile, __global const T *from, const long *starts, int are_neighbours, int n_rows, long pitch,
             T sign)
{
  const int width = count_lanes_T ();
  for (int row = 0; are_neighbours && row < n_rows; row++)
    {
      __global T *to = tile + 2L * width * row;
      __global const T *pairs = from + starts[0] + row * pitch;
#pragma omp simd
      for (long lane = 0; lane < width; lane++)
        to[lane] = pairs[2 * lane], to[width + lane] = sign * pairs[2 * lane + 1];
    }
  for (long first = 0; !are_neighbours && first < n_rows; first += 16)
    for (long lane = 0; lane < width; lane++)
      {
        __global T *to = tile + 2 * width * first + lane;
        __global const T *pair = from + starts[lane] + first * pitch;
#pragma GCC unroll 4
        for (long rest = n_rows - first < 16 ? n_rows - first : 16; rest > 0; rest--, to += 2 * width, pair += pitch)
          to[0] = pair[0], to[width] = sign * pair[1];
      }
}

/* Adding 0 keeps the sign from making a negative zero. */
static inline void
store_tile_T (__global T *to, __global const T *tile, const int *order, const long *starts, int are_neighbours,
              int n_rows, long pitch, T sign)
{
  const int width = count_lanes_T ();
  for (int row = 0; are_neighbours && row < n_rows; row++)
    {
      __global const T *from = tile + 2L * width * order[row];
      __global T *pairs = to + starts[0] + row * pitch;
#pragma omp simd
      for (long lane = 0; lane < width; lane++)
        pairs[2 * lane] = from[lane], pairs[2 * lane + 1] = sign * from[width + lane] + 0;
    }
  for (long first = 0; !are_neighbours && first < n_rows; first += 8)
    {
      const long count = n_rows - first < 8 ? n_rows - first : 8;
      T rows[8][32];
      for (long row = 0; row < count; row++)
#pragma omp simd
        for (long lane = 0; lane < width; lane++)
          {
            __global const T *from = tile + 2L * width * order[first + row];
            rows[row][2 * lane] = from[lane], rows[row][2 * lane + 1] = sign * from[width + lane] + 0;
          }
      for (long lane = 0; lane < width; lane++)
        {
          __global T *pair = to + starts[lane] + first * pitch;
#pragma GCC unroll 4
          for (long row = 0; row < count; row++, pair += pitch)
            {
              const T x = rows[row][2 * lane], y = rows[row][2 * lane + 1];
              pair[0] = x, pair[1] = y;
            }
        }
    }
}

/* Fills one row with the roots for `multiple` times the turn of each lane. */
static inline void
find_row_of_roots_T (__global T *row, const long *turns, long multiple, long denominator)
{
  const int width = count_lanes_T ();
#pragma GCC ivdep
#pragma GCC unroll 1
  for (long lane = 0; lane < width; lane++)
    {
      T cosine, sine;
      find_root_T (&cosine, &sine, multiple * turns[lane], denominator);
      row[lane] = cosine, row[width + lane] = sine;
    }
}

/* Turns each row back by its number times the turn of the lane. The root is the product of one for a multiple of 32
 * and one for the rest, so `roots` needs 33 rows. */
static inline void
twiddle_tile_T (__global T *tile, __global T *roots, const long *turns, int n_rows, long denominator)
{
  const long width = count_lanes_T ();
  __global T *coarse = roots + 2 * width * 32;
  for (long row = 0; row < n_rows; row++, tile += 2 * width)
    {
      __global T *fine = roots + 2 * width * (row % 32);
      if (row < 32)
        find_row_of_roots_T (fine, turns, row, denominator);
      if (row % 32 == 0)
        find_row_of_roots_T (coarse, turns, row, denominator);
#pragma GCC ivdep
#pragma GCC unroll 1
      for (long lane = 0; lane < width; lane++)
        {
          T cosine = fine[lane], sine = fine[width + lane], x = tile[lane], y = tile[width + lane];
          turn_back_T (&cosine, &sine, coarse[lane], -coarse[width + lane]);
          turn_back_T (&x, &y, cosine, sine);
          tile[lane] = x, tile[width + lane] = y;
        }
    }
}

/* Splits each run of `length` rows into `radix` shorter ones, by decimation in frequency. */
static inline __attribute__ ((always_inline)) void
split_runs_of_rows_T (__global T *tile, __global const T *roots, long n_rows, long length, int radix)
{
  const long width = count_lanes_T (), rest = length / radix, pitch = 2 * width * rest, n_runs = n_rows / length;
  for (long start = 0; start < n_rows; start += length)
    for (long row = 0; row < rest; row++)
      {
        __global T *at = tile + 2 * width * (start + row);
#pragma GCC ivdep
#pragma GCC unroll 1
        for (long lane = 0; lane < width; lane++)
          {
            T x[13], y[13];
#pragma unroll
            for (long k = 0; k < radix; k++)
              x[k] = at[k * pitch + lane], y[k] = at[k * pitch + width + lane];
            butterfly_T (x, y, radix);
#pragma unroll
            for (long k = 0; k < radix; k++)
              {
                if (k > 0)
                  turn_back_T (x + k, y + k, roots[2 * k * row * n_runs], roots[2 * k * row * n_runs + 1]);
                at[k * pitch + lane] = x[k], at[k * pitch + width + lane] = y[k];
              }
          }
      }
}

/* Gives the frequencies k and radix - k of one butterfly, from the sums and differences of opposite rows. `roots`
 * has those of the radix at every `step`. */
static inline void
sum_folded_rows_T (T *even, T *odd, __global const T *folded, __global const T *roots, long step, long radix, long k)
{
  const long n_floats = 2 * count_lanes_T ();
  for (long i = 0; i < n_floats; i++)
    even[i] = folded[i], odd[i] = 0;
  for (long j = 1, turn = k; j <= radix / 2; j++, turn += turn + k < radix ? k : k - radix)
    {
      const T cosine = roots[2 * turn * step], sine = roots[2 * turn * step + 1];
#pragma omp simd
      for (long i = 0; i < n_floats; i++)
        even[i] += cosine * folded[j * n_floats + i], odd[i] += sine * folded[(radix - j) * n_floats + i];
    }
}

/* Splits one run, at one of its rows, by a prime that has no butterfly of its own. `folded` has a row for each point. */
static inline void
split_by_prime_T (__global T *at, __global T *folded, __global const T *roots, long pitch, long step, long turn,
                  long radix)
{
  const long width = count_lanes_T (), n_floats = 2 * width;
  for (long i = 0; i < n_floats; i++)
    folded[i] = at[i];
  for (long j = 1; j <= radix / 2; j++)
#pragma omp simd
    for (long i = 0; i < n_floats; i++)
      {
        const T first = at[j * pitch + i], second = at[(radix - j) * pitch + i];
        folded[j * n_floats + i] = first + second, folded[(radix - j) * n_floats + i] = first - second;
      }
  for (long k = 0; k <= radix / 2; k++)
    {
      T even[32], odd[32];
      sum_folded_rows_T (even, odd, folded, roots, step, radix, k);
      for (int side = 0; side <= (k > 0); side++)
        {
          const long frequency = side ? radix - k : k;
          const T sign = side ? -1 : 1, cosine = roots[2 * frequency * turn], sine = roots[2 * frequency * turn + 1];
#pragma GCC ivdep
#pragma GCC unroll 1
          for (long lane = 0; lane < width; lane++)
            {
              T x = even[lane] + sign * odd[width + lane], y = even[width + lane] - sign * odd[lane];
              turn_back_T (&x, &y, cosine, sine);
              at[frequency * pitch + lane] = x, at[frequency * pitch + width + lane] = y;
            }
        }
    }
}

static inline void
split_runs_by_prime_T (__global T *tile, __global T *spare, __global const T *roots, long n_rows, long length, long radix)
{
  const long n_floats = 2 * count_lanes_T (), rest = length / radix;
  for (long start = 0; start < n_rows; start += length)
    for (long row = 0; row < rest; row++)
      split_by_prime_T (tile + n_floats * (start + row), spare, roots, n_floats * rest, n_rows / radix,
                        row * (n_rows / length), radix);
}

static inline int
choose_butterfly_T (int length)
{
  int radix = length % 8 == 0 && length % 32 != 16 ? 8 : length % 4 == 0 ? 4 : 2;
  while (length % radix != 0)
    radix++;
  return radix;
}

static inline void
transform_tile_T (__global T *tile, __global T *spare, __global const T *roots, int n_rows)
{
  for (int length = n_rows; length > 1; length /= choose_butterfly_T (length))
    switch (choose_butterfly_T (length))
      {
      case 2: split_runs_of_rows_T (tile, roots, n_rows, length, 2); break;
      case 3: split_runs_of_rows_T (tile, roots, n_rows, length, 3); break;
      case 4: split_runs_of_rows_T (tile, roots, n_rows, length, 4); break;
      case 5: split_runs_of_rows_T (tile, roots, n_rows, length, 5); break;
      case 7: split_runs_of_rows_T (tile, roots, n_rows, length, 7); break;
      case 8: split_runs_of_rows_T (tile, roots, n_rows, length, 8); break;
      case 11: split_runs_of_rows_T (tile, roots, n_rows, length, 11); break;
      case 13: split_runs_of_rows_T (tile, roots, n_rows, length, 13); break;
      default: split_runs_by_prime_T (tile, spare, roots, n_rows, length, choose_butterfly_T (length)); break;
      }
}

/* The row in which transform_tile leaves each frequency. */
static inline void
find_order_T (int *order, int n_rows)
{
  order[0] = 0;
  for (int length = n_rows, count = 1; length > 1;)
    {
      const int radix = choose_butterfly_T (length);
      length /= radix;
      for (int k = count; k < count * radix; k++)
        order[k] = order[k - count] + length;
      count *= radix;
    }
}

/* Lists the roots of unity of that order, from `first` to before `end`. */
static inline void
list_roots_T (__global T *roots, long first, long end, long order)
{
#pragma GCC ivdep
  for (long k = first; k < end; k++)
    {
      T cosine, sine;
      find_root_T (&cosine, &sine, k, order);
      roots[2 * k] = cosine, roots[2 * k + 1] = sine;
    }
}

/* A work-item takes `span` columns of the `size` elements. Its scratch has `radix` rows for the tile, 128
 * spare ones, and enough for the roots of the radix. Spare lanes repeat the last column. */
static inline void
fourier_tiles_T (long item, __global T *to, __global T *scratch, __global const T *from, long size, long span,
                 long radix, long n_done, long stride, long sign)
{
  const long width = count_lanes_T (), end = (item + 1) * span < size / radix ? (item + 1) * span : size / radix;
  __global T *tile = scratch + item * 2 * width * (radix + 128 + (radix + width - 1) / width);
  __global T *spare = tile + 2 * width * radix, *roots = spare + 2 * width * 128;
  int order[2048];
  find_order_T (order, radix);
  list_roots_T (roots, 0, radix, radix);
  for (long first = item * span; first < end; first += width)
    {
      const int is_full = first + width <= end;
      long sources[16], targets[16], turns[16];
      for (long lane = 0; lane < width; lane++)
        {
          const long column = first + lane < end ? first + lane : end - 1;
          sources[lane] = find_source_T (column, radix, stride);
          targets[lane] = find_target_T (column, radix, n_done, stride);
          turns[lane] = column / stride % n_done;
        }
      load_tile_T (tile, from, sources, is_full && sources[width - 1] - sources[0] < 2 * width, radix, 2 * stride, sign);
      if (n_done > 1)
        twiddle_tile_T (tile, spare, turns, radix, n_done * radix);
      transform_tile_T (tile, spare, roots, radix);
      store_tile_T (to, tile, order, targets, is_full && targets[width - 1] - targets[0] < 2 * width, radix,
                    2 * n_done * stride, sign);
    }
}

/* Real lines. One of even length is transformed as a complex line of half that length. */

static inline void
fourier_roots_T (long item, __global T *roots, long size, long span, long order)
{
  list_roots_T (roots, item * span, (item + 1) * span < size ? (item + 1) * span : size, order);
}

/* Turns the `n_pairs` frequencies of such a complex line into the `n_pairs + 1` of the real one, or back. */
static inline void
fourier_untangle_T (long item, __global T *to, __global const T *from, __global const T *roots, long size, long span,
                    long n_pairs, long is_inverse)
{
  const long to_length = n_pairs + !is_inverse, from_length = n_pairs + is_inverse;
  const long end = (item + 1) * span < size ? (item + 1) * span : size;
  const T scale = is_inverse ? 1 : .5f, sign = is_inverse ? -1 : 1;
  long k = item * span % to_length;
  from += 2 * (item * span / to_length) * from_length;
  for (long i = item * span; i < end; i++)
    {
      const long own = k < from_length ? k : 0, other = n_pairs - k < from_length ? n_pairs - k : 0;
      const int is_real = is_inverse && k == 0;
      const T own_y = is_real ? 0 : from[2 * own + 1], other_y = is_real ? 0 : from[2 * other + 1];
      T x = from[2 * own] - from[2 * other], y = own_y + other_y;
      turn_back_T (&x, &y, -roots[2 * k + 1], sign * roots[2 * k]);
      to[2 * i] = scale * ((from[2 * own] + from[2 * other]) + x);
      to[2 * i + 1] = scale * ((own_y - other_y) + y);
      if (++k == to_length)
        k = 0, from += 2 * from_length;
    }
}

/* Bluestein's algorithm, which makes a transform of any length a convolution. */

/* e^(sign i pi k^2 / length) for each k of a magnitude below `length`, wrapped round a line of `size`, and else 0. */
static inline void
fourier_chirp_T (long item, __global T *chirp, long size, long span, long length, long sign)
{
  const long end = (item + 1) * span < size ? (item + 1) * span : size;
  for (long first = item * span; first < end; first += 16)
    {
      const long count = end - first < 16 ? end - first : 16;
      long turns[16];
      for (long i = 0; i < count; i++)
        {
          const long k = first + i < length ? first + i : size - first - i;
          turns[i] = k < length ? k * k % (2 * length) : -1;
        }
#pragma GCC ivdep
      for (long i = 0; i < count; i++)
        {
          T cosine, sine;
          find_root_T (&cosine, &sine, turns[i] < 0 ? 0 : turns[i], 2 * length);
          chirp[2 * (first + i)] = turns[i] < 0 ? 0 : cosine;
          chirp[2 * (first + i) + 1] = turns[i] < 0 ? 0 : (T) sign * sine;
        }
    }
}

/* Multiplies lines by the factors, which a sign of -1 conjugates. It cuts them to `to_length`, or adds zeros. */
static inline void
fourier_modulate_T (long item, __global T *to, __global const T *from, __global const T *factors, long size, long span,
                    long to_length, long from_length, long stride, long sign)
{
  const long end = (item + 1) * span < size ? (item + 1) * span : size;
  long column = item * span % stride, k = item * span / stride % to_length;
  from += 2 * (item * span / stride / to_length) * from_length * stride;
  for (long i = item * span; i < end; i++)
    {
      T x = 0, y = 0;
      if (k < from_length)
        {
          x = from[2 * (k * stride + column)], y = from[2 * (k * stride + column) + 1];
          turn_back_T (&x, &y, factors[2 * k], (T) -sign * factors[2 * k + 1]);
        }
      to[2 * i] = x, to[2 * i + 1] = y;
      if (++column < stride)
        continue;
      column = 0;
      if (++k == to_length)
        k = 0, from += 2 * from_length * stride;
    }
}
