/* Procedures that slide a window over an array; see procedures.cl for their form.
 *
 * The source is a stack of lines, each of `length` positions that lie `step` elements apart. A window covers `width`
 * positions, `before` of which precede the result's own, in each of `n_rows` lines. If those are several, `rows` has
 * the offset of each for every line of the result, or -1 for a line of the constant `fill`.
 *
 * A work-item adds up or compares `n_terms` elements in all. It computes several neighbouring results at once, one in
 * each lane. Lanes whose windows lie inside the source read it directly, so there is no padded copy. */

/* The position that stands in for one outside a line, or -1 for the constant. `border` is a VastBorder. */
static inline long
fold_position_T (long position, long length, long border)
{
  const long filled = 0, nearest = 1, wrap = 2, reflect = 3;
  const long period = border == wrap ? length : border == reflect ? 2 * length : 2 * length - 2;
  if (border == filled)
    return -1;
  if (border == nearest || length == 1)
    return position < 0 ? 0 : length - 1;
  if (position < -period || position >= period)
    position %= period;
  position += position < 0 ? period : 0;
  return position < length ? position : period - position - (border == reflect);
}

/* Counts the elements from `at` on that are neighbours in the source too, and finds the first of them. */
static inline long
find_run_T (long *start, long most, long line, long at, long length, long step, long border)
{
  long run = line < 0 ? most : length * step - at;
  *start = line < 0 ? -1 : line + at;
  if (line >= 0 && (at < 0 || run <= 0))
    {
      const long position = step == 1 ? at : (at - (at < 0 ? step - 1 : 0)) / step;
      const long folded = fold_position_T (position, length, border);
      *start = folded < 0 ? -1 : *start + (folded - position) * step;
      run = (position + 1) * step - at;
    }
  return run < most ? run : most;
}

static inline void
read_elements_T (T *values, long count, __global const T *source, long line, long at, long length, long step,
                 long border, T fill)
{
  if (line >= 0 && at >= 0 && at + W <= length * step)
    for (int lane = 0; lane < W; lane++)
      values[lane] = source[line + at + lane];
  else
    for (long lane = 0, start; lane < count;)
      {
        const long run = find_run_T (&start, count - lane, line, at + lane, length, step, border);
        for (long i = 0; i < run; i++)
          values[lane + i] = start < 0 ? fill : source[start + i];
        lane += run;
      }
}

/* Adds elements to the lanes, with a factor. */
static inline void
add_across_border_T (R *sums, R factor, long count, __global const T *source, long line, long at, long length,
                     long step, long border, R fill)
{
  for (long lane = 0, start; lane < count;)
    {
      const long run = find_run_T (&start, count - lane, line, at + lane, length, step, border);
      for (long i = 0; i < run; i++)
        sums[lane + i] += factor * (start < 0 ? fill : (R) source[start + i]);
      lane += run;
    }
}

/* Gives 1 if the weights are the same from both ends, -1 if they change their sign, and else 0. */
static inline int
find_symmetry_T (__global const R *weights, long width)
{
  int is_even = width % 2, is_odd = is_even;
  for (long i = 0; i < width / 2; i++)
    {
      is_even &= weights[i] == weights[width - 1 - i];
      is_odd &= weights[i] == -weights[width - 1 - i];
    }
  return is_even ? 1 : -is_odd;
}

/* Adds the elements at `at` with a weight. With a `symmetry`, those at `opposite` share that weight. */
static inline void
add_term_T (R *sums, R weight, int symmetry, long count, __global const T *source, long line, long at, long opposite,
            long length, long step, long border, R fill)
{
  const int is_inside = line >= 0 && at >= 0 && (symmetry ? opposite : at) + W <= length * step;
  if (is_inside && !symmetry)
    for (int lane = 0; lane < W; lane++)
      sums[lane] += weight * (R) source[line + at + lane];
  else if (is_inside)
    for (int lane = 0; lane < W; lane++)
      sums[lane] += weight * ((R) source[line + at + lane] + (R) symmetry * (R) source[line + opposite + lane]);
  else
    {
      R terms[W] = { 0 };
      add_across_border_T (terms, 1, count, source, line, at, length, step, border, fill);
      if (symmetry)
        add_across_border_T (terms, (R) symmetry, count, source, line, opposite, length, step, border, fill);
      for (int lane = 0; lane < W; lane++)
        sums[lane] += weight * terms[lane];
    }
}

/* The same terms in the same order, for lanes whose windows all lie inside one line. With no branch in the loops, the
 * sums stay in registers. Two narrow integers are added before their conversion, which is exact either way. */
static inline void
add_inner_line_T (R *sums, __global const R *weights, int symmetry, __global const T *first, long step, long width)
{
  const long last = symmetry ? width / 2 : width - 1;
  const R sign = (R) symmetry;
  R own[W];
  for (int lane = 0; lane < W; lane++)
    own[lane] = sums[lane] + weights[last] * (R) first[last * step + lane];
  for (long tap = 0; !symmetry && tap < last; tap++)
    for (int lane = 0; lane < W; lane++)
      own[lane] += weights[tap] * (R) first[tap * step + lane];
  for (long tap = 0; symmetry && tap < last; tap++)
    for (int lane = 0; lane < W; lane++)
      {
        const T a = first[tap * step + lane], b = first[(width - 1 - tap) * step + lane];
        own[lane] += weights[tap] * (sizeof (T) < 4 ? (R) ((int) a + symmetry * (int) b) : (R) a + sign * (R) b);
      }
  for (int lane = 0; lane < W; lane++)
    sums[lane] = own[lane];
}

/* An integer loses its fraction, and wraps. */
static inline T
convert_sum_T (R sum)
{
  if ((T) 1 / 2 != 0 || (sizeof (T) == 8 && sum >= 0x1p63f))
    return (T) sum;
  return sizeof (T) < 4 ? (T) (int) sum : (T) (long) sum;
}

/* Weighted sums over a divisor. An integer result depends on the last bit of its sum, so the terms come in SciPy's
 * order: for a filter along one axis the middle or the last comes first, and for any other zero weights are skipped. */
static inline void
filter_sums_T (long item, __global T *results, __global const T *source, __global const long *rows,
               __global const R *weights, __global const R *fill, long n_terms, long size, long length, long step,
               long width, long before, long n_rows, long border, long divisor, long is_along_axis)
{
  const long span = n_terms / (width * n_rows), end = (item + 1) * span < size ? (item + 1) * span : size;
  const int symmetry = is_along_axis && sizeof (R) == 8 ? find_symmetry_T (weights, width) : 0;
  const long last = symmetry ? width / 2 : width - 1;
  for (long i = item * span, count; i < end; i += count)
    {
      const long own = i / (length * step), at = i - own * length * step, first = at - before * step;
      R sums[W] = { 0 };
      count = end - i < length * step - at ? end - i : length * step - at;
      count = count < W ? count : W;
      const int is_inner = is_along_axis && n_rows == 1 && first >= 0 && first + (width - 1) * step + W <= length * step;
      if (is_inner)
        add_inner_line_T (sums, weights, symmetry, source + i - at + first, step, width);
      for (long row = 0; !is_inner && row < n_rows; row++)
        for (long k = 0, line = n_rows > 1 ? rows[own * n_rows + row] : i - at; k <= last; k++)
          {
            const long tap = !is_along_axis ? k : k > 0 ? k - 1 : last;
            if (is_along_axis || weights[row * width + tap] != 0)
              add_term_T (sums, weights[row * width + tap], k > 0 ? symmetry : 0, count, source, line,
                          first + tap * step, first + (width - 1 - tap) * step, length, step, border, *fill);
          }
      if (divisor > 1)
        for (int lane = 0; lane < W; lane++)
          sums[lane] /= (R) divisor;
      /* A copy of a known length becomes a few vector stores. */
      for (int lane = 0; count == W && lane < W; lane++)
        results[i + lane] = convert_sum_T (sums[lane]);
      for (long lane = 0; count < W && lane < count; lane++)
        results[i + lane] = convert_sum_T (sums[lane]);
    }
}

/* The least or the greatest of the elements that the footprint marks, or NaN if there is one. */
static inline void
filter_extremes_T (long item, __global T *results, __global const T *source, __global const long *rows,
                   __global const unsigned char *footprint, __global const T *fill, long n_terms, long size,
                   long length, long step, long width, long before, long n_rows, long border, long finds_greatest)
{
  const long span = n_terms / (width * n_rows), end = (item + 1) * span < size ? (item + 1) * span : size;
  T best[W] = { 0 }, values[W] = { 0 };
  for (long i = item * span, count; i < end; i += count)
    {
      const long own = i / (length * step), at = i - own * length * step;
      count = end - i < length * step - at ? end - i : length * step - at;
      count = count < W ? count : W;
      for (long row = 0, n_seen = 0; row < n_rows; row++)
        for (long tap = 0, line = n_rows > 1 ? rows[own * n_rows + row] : i - at; tap < width; tap++)
          {
            if (!footprint[row * width + tap])
              continue;
            read_elements_T (n_seen++ > 0 ? values : best, count, source, line, at + (tap - before) * step, length,
                             step, border, *fill);
            if (n_seen > 1 && finds_greatest)
              for (int lane = 0; lane < W; lane++)
                best[lane] = (values[lane] > best[lane]) | (values[lane] != values[lane]) ? values[lane] : best[lane];
            else if (n_seen > 1)
              for (int lane = 0; lane < W; lane++)
                best[lane] = (values[lane] < best[lane]) | (values[lane] != values[lane]) ? values[lane] : best[lane];
          }
      for (int lane = 0; count == W && lane < W; lane++)
        results[i + lane] = best[lane];
      for (long lane = 0; count < W && lane < count; lane++)
        results[i + lane] = best[lane];
    }
}

/* An integer that rises as the numbers do, with NaN after all of them. */
static inline U
to_key_T (T value)
{
  const U sign = (U) 1 << (8 * sizeof (T) - 1);
  const union { T number; U bits; } plain = { value };
  const U flips = (T) 1 / 2 != 0 ? sign | (U) ((M) plain.bits >> (8 * sizeof (T) - 1)) : (T) -1 < 1 ? sign : 0;
  return (plain.bits ^ flips) | (U) -(U) (value != value);
}

static inline T
from_key_T (U key)
{
  const U sign = (U) 1 << (8 * sizeof (T) - 1);
  const U flips = (T) 1 / 2 != 0 ? sign | (U) ((M) ~key >> (8 * sizeof (T) - 1)) : (T) -1 < 1 ? sign : 0;
  const union { U bits; T number; } plain = { (U) (key ^ flips) };
  return plain.number;
}

/* Batcher's odd-even merge sort, a sorting network, in each lane. */
static inline void
sort_lanes_T (U *keys, int count)
{
  for (int run = 1; run < count; run *= 2)
    for (int gap = run; gap > 0; gap /= 2)
      for (int start = gap < run ? gap : 0; start + gap < count; start += 2 * gap)
        for (int i = start; i < start + gap && i + gap < count && (start ^ (start + gap)) < 2 * run; i++)
          {
            U *lower = keys + i * W, *upper = lower + gap * W, a[W], b[W];
            for (int lane = 0; lane < W; lane++)
              a[lane] = lower[lane], b[lane] = upper[lane];
            for (int lane = 0; lane < W; lane++)
              lower[lane] = a[lane] < b[lane] ? a[lane] : b[lane];
            for (int lane = 0; lane < W; lane++)
              upper[lane] = a[lane] < b[lane] ? b[lane] : a[lane];
          }
}

/* The upper median of the elements that the footprint marks. Up to 128 are sorted. Of more, each pass over the window
 * finds one bit of the median's key, by counting the keys below a guess. */
static inline void
filter_medians_T (long item, __global T *results, __global const T *source, __global const long *rows,
                  __global const unsigned char *footprint, __global const T *fill, long n_terms, long size,
                  long length, long step, long width, long before, long n_rows, long border)
{
  const long span = n_terms / (width * n_rows), end = (item + 1) * span < size ? (item + 1) * span : size;
  T values[W] = { 0 };
  U keys[128 * W];
  int n_marks = 0;
  for (long k = 0; k < width * n_rows; k++)
    n_marks += footprint[k] != 0;
  const int sorts = n_marks <= 128;
  for (long i = item * span, count; i < end; i += count)
    {
      const long own = i / (length * step), at = i - own * length * step;
      U found[W] = { 0 };
      count = end - i < length * step - at ? end - i : length * step - at;
      count = count < W ? count : W;
      for (U bit = (U) 1 << (sorts ? 0 : 8 * sizeof (T) - 1); bit > 0; bit /= 2)
        {
          int n_below[W] = { 0 };
          for (long row = 0, n_seen = 0; row < n_rows; row++)
            for (long tap = 0, line = n_rows > 1 ? rows[own * n_rows + row] : i - at; tap < width; tap++)
              {
                if (!footprint[row * width + tap])
                  continue;
                read_elements_T (values, count, source, line, at + (tap - before) * step, length, step, border, *fill);
                if (sorts)
                  for (int lane = 0; lane < W; lane++)
                    keys[n_seen * W + lane] = to_key_T (values[lane]);
                else
                  for (int lane = 0; lane < W; lane++)
                    n_below[lane] += to_key_T (values[lane]) < (U) (found[lane] | bit);
                n_seen++;
              }
          if (sorts)
            sort_lanes_T (keys, n_marks);
          else
            for (int lane = 0; lane < W; lane++)
              found[lane] |= n_below[lane] <= n_marks / 2 ? bit : 0;
        }
      const U *medians = sorts ? keys + n_marks / 2 * W : found;
      for (long lane = 0; lane < count; lane++)
        results[i + lane] = from_key_T (medians[lane]);
    }
}

/* How many of the sorted keys lie below one. */
static inline long
count_below_T (__global const U *keys, long count, U key)
{
  long place = 0;
  for (long rest = count; rest > 0; rest /= 2)
    place += (rest - rest / 2) & -(long) (keys[place + rest / 2] < key);
  return place;
}

/* The upper medians of long windows along lines whose step is 1. A work-item takes `span` results of one line. It
 * keeps the window sorted in its own row of `windows`, and exchanges one key for each result. */
static inline void
running_medians_T (long item, __global T *results, __global U *windows, __global const T *source,
                   __global const T *fill, long span, long length, long width, long before, long border)
{
  const long n_spans = (length + span - 1) / span, line = item / n_spans * length, first = item % n_spans * span;
  const long n_results = first + span < length ? span : length - first;
  __global U *keys = windows + item * width;
  for (long k = 0, start; k < n_results + width - 1; k++)
    {
      long hole = k;
      if (k >= width)
        {
          find_run_T (&start, 1, line, first - before + k - width, length, 1, border);
          hole = count_below_T (keys, width, to_key_T (start < 0 ? *fill : source[start]));
        }
      find_run_T (&start, 1, line, first - before + k, length, 1, border);
      const U key = to_key_T (start < 0 ? *fill : source[start]);
      const long place = count_below_T (keys, k < width ? k : width, key);
      for (long j = hole; j < place - 1; j++)
        keys[j] = keys[j + 1];
      for (long j = hole; j > place; j--)
        keys[j] = keys[j - 1];
      keys[place - (place > hole)] = key;
      if (k >= width - 1)
        results[line + first + k - (width - 1)] = from_key_T (keys[width / 2]);
    }
}

/* Sums the products of the weights with windows of a vector, the first of which starts `before` it. Terms outside the
 * vector are left out, since a zero would make NaN of an infinite weight. Sums in blocks bound the rounding error. */
static inline void
slide_products_T (long item, __global T *results, __global const T *source, __global const T *weights, long n_terms,
                  long size, long length, long width, long before)
{
  const long span = n_terms / width, end = (item + 1) * span < size ? (item + 1) * span : size;
  for (long i = item * span; i < end; i += W)
    {
      const long first = i - before, last_tap = length - first < width ? length - first : width;
      T totals[W] = { 0 };
      for (long block = first + W < 1 ? (1 - first - W) / 256 * 256 : 0; block < last_tap; block += 256)
        {
          const long block_end = block + 256 < last_tap ? block + 256 : last_tap;
          T sums[W] = { 0 };
          if (first + block >= 0 && first + block_end + W - 1 <= length)
            for (long tap = block; tap < block_end; tap++)
              for (int lane = 0; lane < W; lane++)
                sums[lane] += weights[tap] * source[first + tap + lane];
          else
            for (long tap = block, at = first + block; tap < block_end; tap++, at++)
              for (long lane = at < 0 ? -at : 0, stop = length - at < W ? length - at : W; lane < stop; lane++)
                sums[lane] += weights[tap] * source[at + lane];
          for (int lane = 0; lane < W; lane++)
            totals[lane] += sums[lane];
        }
      for (long lane = 0; lane < (end - i < W ? end - i : W); lane++)
        results[i + lane] = totals[lane];
    }
}
