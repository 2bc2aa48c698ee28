/* Algorithms that are no fused kernel; vast/kernel/template-private.h explains the letters. Each procedure takes
 * the number of its work-item, its buffers, then its numbers. None has a barrier, so the cpu back end compiles
 * the same text as C. A work-item takes a long run on a CPU, and a short one on a GPU.
 *
 * The build gives each procedure a function vast_trace_NAME (), whose arguments have the names that it has here. */

/* NaN comes after all numbers. */
static inline int
precedes_T (T a, T b)
{
  return (a < b) | ((b != b) & (a == a));
}

static inline int
overtakes_T (T later, T earlier, long descends)
{
  return precedes_T (descends ? earlier : later, descends ? later : earlier);
}

/* How many of the first `rank` elements of the merged runs come from the left one. */
static inline long
split_runs_T (__global const T *left, long n_left, long n_right, long rank, long descends)
{
  long low = rank > n_right ? rank - n_right : 0, high = rank < n_left ? rank : n_left;
  while (low < high)
    {
      const long middle = (low + high) / 2;
      if (overtakes_T (left[n_left + rank - 1 - middle], left[middle], descends))
        high = middle;
      else
        low = middle + 1;
    }
  return low;
}

/* Writes the results from `first` to before `last` of merging two runs. They start at `start` and `middle`. */
static inline void
merge_runs_T (__global T *to, __global long *to_places, __global const T *from, __global const long *places,
              long start, long middle, long end, long first, long last, long descends, long has_places)
{
  long left = start + split_runs_T (from + start, middle - start, end - middle, first - start, descends);
  long right = middle + first - left, k = first;
  for (; k < last && left < middle && right < end; k++)
    {
      const long takes_right = overtakes_T (from[right], from[left], descends);
      const long taken = left + ((right - left) & -takes_right);
      to[k] = from[taken];
      if (has_places)
        to_places[k] = places[taken];
      right += takes_right;
      left += 1 - takes_right;
    }
  for (long taken = left < middle ? left : right; k < last; k++, taken++)
    {
      to[k] = from[taken];
      if (has_places)
        to_places[k] = places[taken];
    }
}

/* Passes of a stable merge sort over rows of `length`, back and forth between two buffers. A work-item writes
 * `span` results, and makes more than one pass only while its runs lie within those. */
static inline void
merge_pass_T (long item, __global T *keys, __global long *places, __global T *spare_keys,
              __global long *spare_places, long length, long span, long width, long n_passes, long descends,
              long has_places)
{
  const long n_spans = (length + span - 1) / span, row = item / n_spans * length;
  const long first = item % n_spans * span, last = first + span < length ? first + span : length;
  for (long pass = 0; pass < n_passes; pass++, width *= 2)
    for (long start = first - first % (2 * width); start < last; start += 2 * width)
      {
        const long middle = start + width < length ? start + width : length;
        const long end = middle + width < length ? middle + width : length;
        merge_runs_T (pass % 2 ? keys : spare_keys, pass % 2 ? places : spare_places,
                      pass % 2 ? spare_keys : keys, pass % 2 ? spare_places : places, row + start, row + middle,
                      row + end, row + (start > first ? start : first), row + (end < last ? end : last), descends,
                      has_places);
      }
}

/* The byte at `shift` of a number whose bytes rise as the keys do. All NaNs are equal, and so are both zeros. */
static inline int
digit_T (T key, long shift, long descends)
{
  const int is_float = (T) 1 / 2 != 0, is_signed = (T) -1 < 1;
  const U sign = (U) 1 << (8 * sizeof (T) - 1);
  const union { T number; U bits; } plain = { key };
  const U bits = is_float && plain.bits == sign ? 0 : plain.bits;
  const U flips = is_float ? sign | (U) ((M) bits >> (8 * sizeof (T) - 1)) : is_signed ? sign : 0;
  return ((key != key ? 255 : (U) (bits ^ flips) >> shift) ^ -descends) & 255;
}

/* Counts the digits in a span of a row, for a radix sort. The counts have the shape (rows, 256, spans). */
static inline void
radix_histogram_T (long item, __global long *counts, __global const T *keys, long length, long span, long shift,
                   long descends)
{
  const long n_spans = (length + span - 1) / span, row = item / n_spans, part = item % n_spans;
  const long end = (part + 1) * span < length ? (part + 1) * span : length;
  long own[256] = { 0 };
  for (long i = part * span; i < end; i++)
    own[digit_T (keys[row * length + i], shift, descends)]++;
  for (long digit = 0; digit < 256; digit++)
    counts[(row * 256 + digit) * n_spans + part] = own[digit];
}

/* Moves the keys of that span to where the running totals of the counts put them. */
static inline void
radix_scatter_T (long item, __global T *to, __global long *to_places, __global const T *keys,
                 __global const long *places, __global const long *totals, long length, long span, long shift,
                 long descends, long has_places)
{
  const long n_spans = (length + span - 1) / span, row = item / n_spans, part = item % n_spans;
  const long end = row * length + ((part + 1) * span < length ? (part + 1) * span : length);
  long next[256];
  for (long digit = 0; digit < 256; digit++)
    next[digit] = item + digit > 0 ? totals[(row * 256 + digit) * n_spans + part - 1] : 0;
  for (long i = row * length + part * span; i < end; i++)
    {
      const long k = next[digit_T (keys[i], shift, descends)]++;
      to[k] = keys[i];
      if (has_places)
        to_places[k] = places[i];
    }
}

/* How far `to` lies above `from`, roughly. */
static inline float
distance_T (T from, T to)
{
  return (T) 1 / 2 != 0 ? (float) (to - from) : (float) (U) ((U) to - (U) from);
}

static inline int
goes_after_T (T value, T probe, long goes_right)
{
  return goes_right ? !precedes_T (value, probe) : precedes_T (probe, value);
}

/* Where each of `count` values would go among sorted numbers. It guesses the places as if the numbers were evenly
 * spaced, and searches only if a guess is wrong. The searches go in step, so that their loads overlap. */
static inline void
find_places_T (long *places, __global const T *values, int count, __global const T *sorted, long length,
               long goes_right)
{
  const float scale = (length - 1) / distance_T (sorted[0], sorted[length - 1]);
  int n_right = 0;
  for (; n_right < count; n_right++)
    {
      const T value = values[n_right];
      const float guess = distance_T (sorted[0], value) * scale + 1;
      const long place = value < sorted[0] ? 0 : guess >= 0 && guess < length ? (long) guess : length;
      if ((place > 0 && !goes_after_T (value, sorted[place - 1], goes_right))
          || (place < length && goes_after_T (value, sorted[place], goes_right)))
        break;
      places[n_right] = place;
    }
  for (int k = n_right; k < count; k++)
    places[k] = 0;
  for (long rest = n_right < count ? length : 0; rest > 0; rest /= 2)
    for (int k = n_right; k < count; k++)
      places[k] += (rest - rest / 2) & -(long) goes_after_T (values[k], sorted[places[k] + rest / 2], goes_right);
}

static inline void
binary_search_T (long item, __global long *places, __global const T *sorted, __global const T *values, long length,
                 long n_values, long span, long goes_right)
{
  const long end = (item + 1) * span < n_values ? (item + 1) * span : n_values;
  for (long i = item * span; i < end; i += 16)
    {
      const int count = end - i < 16 ? end - i : 16;
      long found[16];
      find_places_T (found, values + i, count, sorted, length, goes_right);
      for (int k = 0; k < count; k++)
        places[i + k] = found[k];
    }
}

/* Scans `span` steps of one column of an array of the shape (any, length, n_columns). It stores only their total,
 * or else each result, joined with the scanned totals of the spans before. A total is rounded as the last result
 * is, so sums of positive numbers do not fall from one span to the next. */
static inline void
prefix_scan_T (long item, __global T *results, __global const T *terms, __global const T *totals, long length,
               long n_columns, long span, long multiplies, long stores_all)
{
  const long n_spans = (length + span - 1) / span, part = item / n_columns % n_spans;
  const long count = length - part * span < span ? length - part * span : span;
  const long first = (item / n_columns / n_spans * length + part * span) * n_columns + item % n_columns;
  const long end = first + count * n_columns;
  const T neutral = multiplies ? (T) 1 : (T) -(T) 0;
  const T before = stores_all && part > 0 ? totals[item - n_columns] : neutral;
  T running = neutral;
  if (!stores_all)
    {
      for (long i = first; i < end; i += n_columns)
        running = multiplies ? running * terms[i] : running + terms[i];
      results[item] = running;
    }
  else if (multiplies)
    for (long i = first; i < end; i += n_columns)
      results[i] = before * (running *= terms[i]);
  else
    for (long i = first; i < end; i += n_columns)
      results[i] = before + (running += terms[i]);
}

/* Scans `span` whole columns of such an array together, a row at a time. */
static inline void
row_scan_T (long item, __global T *results, __global const T *terms, long length, long n_columns, long span,
            long multiplies)
{
  const long n_spans = (n_columns + span - 1) / span, column = item % n_spans * span;
  const long count = n_columns - column < span ? n_columns - column : span;
  __global T *to = results + item / n_spans * length * n_columns + column;
  __global const T *from = terms + (to - results);
  for (long i = 0; i < count; i++)
    to[i] = from[i];
  for (long row = 1; row < length; row++, to += n_columns)
    {
      from += n_columns;
      for (long i = 0; i < count; i++)
        to[n_columns + i] = multiplies ? to[i] * from[i] : to[i] + from[i];
    }
}

/* Stores or adds values at their offsets, in order. Equal offsets are neighbours, unless there is one work-item.
 * All of them go to the work-item that has the first. If it truncates, each sum loses its fraction. */
static inline void
scatter_values_T (long item, __global T *target, __global const long *offsets, __global const T *values, long count,
                  long span, long step, long adds, long truncates)
{
  long first = item * span, end = first + span < count ? first + span : count;
  while (first > 0 && first < end && offsets[first] == offsets[first - 1])
    first++;
  while (first < end && end < count && offsets[end] == offsets[end - 1])
    end++;
  for (long i = first; i < end; i++)
    {
      const T value = adds ? target[offsets[i]] + values[i * step] : values[i * step];
      target[offsets[i]] = truncates && (float) value < 0x1p52f && (float) value > -0x1p52f ? (T) (long) value : value;
    }
}

/* The marks among 64 elements. The count is narrow, so that it vectorises well. */
static inline int
count_marks_T (__global const T *mask)
{
  unsigned char count = 0;
  for (int i = 0; i < 64; i++)
    count += mask[i] != 0;
  return count;
}

/* Counts what is not 0 in a span. Given the running totals of those counts, it lists the positions instead. A block
 * of 64 elements that are all alike takes a shorter way. */
static inline void
compaction_T (long item, __global long *results, __global const T *mask, __global const long *totals, long length,
              long span, long lists, long room)
{
  const long end = (item + 1) * span < length ? (item + 1) * span : length;
  long i = item * span, count = lists && item > 0 ? totals[item - 1] : 0;
  if (!lists)
    {
      for (; i + 64 <= end; i += 64)
        count += count_marks_T (mask + i);
      for (; i < end; i++)
        count += mask[i] != 0;
      results[item] = count;
      return;
    }
  const long last = totals[item] < room ? totals[item] : room;
  for (; i + 64 <= end && count + 64 <= last; i += 64)
    {
      const int n_marks = count_marks_T (mask + i);
      if (n_marks == 64)
        for (int k = 0; k < 64; k++)
          results[count++] = i + k;
      else if (n_marks > 0)
        for (int k = 0; k < 64; k++)
          {
            results[count] = i + k;
            count += mask[i + k] != 0;
          }
    }
  for (; i < end && count < last; i++)
    {
      while (i % 64 == 0 && i + 64 < end && count_marks_T (mask + i) == 0)
        i += 64;
      results[count] = i;
      count += mask[i] != 0;
    }
}

/* Counts the integers below `n_bins` in a span, in the work-item's own row of counts. */
static inline void
count_integers_T (long item, __global long *counts, __global const T *values, long length, long span, long n_bins,
                  long pitch)
{
  const long end = (item + 1) * span < length ? (item + 1) * span : length;
  __global long *own = counts + item * pitch;
  for (long bin = 0; bin < n_bins; bin++)
    own[bin] = 0;
  for (long i = item * span; i < end; i++)
    {
      const unsigned long bin = (long) values[i];
      if (bin < (unsigned long) n_bins)
        own[bin]++;
    }
}

/* Counts likewise between edges that do not fall. */
static inline void
count_between_edges_T (long item, __global long *counts, __global const T *values, __global const T *edges,
                       long length, long span, long n_bins, long pitch)
{
  const long end = (item + 1) * span < length ? (item + 1) * span : length;
  __global long *own = counts + item * pitch;
  for (long bin = 0; bin < n_bins; bin++)
    own[bin] = 0;
  for (long i = item * span; i < end; i += 16)
    {
      const int count = end - i < 16 ? end - i : 16;
      long found[16];
      find_places_T (found, values + i, count, edges, n_bins + 1, 1);
      for (int k = 0; k < count; k++)
        if (found[k] > 0 && values[i + k] <= edges[n_bins])
          own[found[k] <= n_bins ? found[k] - 1 : n_bins - 1]++;
    }
}

/* Adds each weight to its bin, if that is below `n_bins`. One work-item does all, and so keeps their order. */
static inline void
add_weights_T (long item, __global T *sums, __global const long *bins, __global const T *weights, long length,
               long n_bins)
{
  for (long i = 0; i < length; i++)
    {
      const unsigned long bin = bins[i];
      if (bin < (unsigned long) n_bins)
        sums[bin] += weights[i];
    }
}
