/* The procedures of GPUs, in which the work-items of a group work together. Each takes the number of its group, the
 * arrays that its kernel declares in local memory, and then what a procedure of procedures.cl takes. A group has 64 to
 * 256 work-items. Neighbouring work-items load and store neighbouring elements.
 *
 * Within a tile in local memory, a work-item takes 7 elements, since an odd distance spreads over all banks.
 *
 * A function that takes local memory is always inlined. PoCL 3 otherwise lets all groups share that memory. */

/* Scans */

static inline T
combine_T (T a, T b, long multiplies)
{
  return multiplies ? a * b : a + b;
}

/* Scans a tile of `count` elements down its columns, and gives the total of the work-item's column. Each total is
 * rounded as the last of its results is, so sums of positive numbers never fall. */
static inline __attribute__ ((always_inline)) T
scan_tile_T (__local T *tile, __local T *totals, __local T *runs, int count, int width, long multiplies)
{
  const int id = get_local_id (0), n_slots = get_local_size (0) / width, slot = id / width, column = id % width;
  const int first = 7 * slot * width + column, end = min (first + 7 * width, count);
  const T neutral = multiplies ? (T) 1 : (T) -(T) 0;
  T own = neutral, in_run = neutral, before_run = neutral, whole = neutral;
  for (int i = first; i < end; i += width)
    tile[i] = own = combine_T (own, tile[i], multiplies);
  totals[id] = own;
  barrier (CLK_LOCAL_MEM_FENCE);
  for (int other = slot / 16 * 16; other < slot; other++)
    in_run = combine_T (in_run, totals[other * width + column], multiplies);
  runs[id] = combine_T (in_run, own, multiplies);
  barrier (CLK_LOCAL_MEM_FENCE);
  for (int run = 0; run < n_slots; run += 16)
    {
      before_run = run <= slot ? whole : before_run;
      whole = combine_T (whole, runs[min (run + 15, n_slots - 1) * width + column], multiplies);
    }
  for (int i = first; i < end; i += width)
    tile[i] = combine_T (before_run, combine_T (in_run, tile[i], multiplies), multiplies);
  return whole;
}

/* Scans `span` rows of an array of the shape (any, length, n_columns), with fewer than 32 columns. It stores only their
 * totals, or else each result, joined with the totals of the spans before. */
static inline __attribute__ ((always_inline)) void
group_scan_T (long group, __local T tile[7 * 256], __local T slot_totals[256], __local T runs[256], __global T *results,
              __global const T *terms, __global const T *totals, long length, long n_columns, long span,
              long multiplies, long stores_all)
{
  const int id = get_local_id (0), size = get_local_size (0), width = n_columns, n_active = size / width * width;
  const long n_spans = (length + span - 1) / span, part = group % n_spans;
  const long first = (group / n_spans * length + part * span) * width;
  const long end = first + min (span, length - part * span) * width;
  T before = multiplies ? (T) 1 : (T) -(T) 0, carry = before;
  for (long other = group - part; stores_all && other < group; other++)
    before = combine_T (before, totals[other * width + id % width], multiplies);
  for (long start = first; start < end; start += 7 * n_active)
    {
      const int count = min (end - start, (long) (7 * n_active));
      for (int i = id; id < n_active && i < count; i += n_active)
        tile[i] = terms[start + i];
      barrier (CLK_LOCAL_MEM_FENCE);
      const T whole = scan_tile_T (tile, slot_totals, runs, count, width, multiplies);
      barrier (CLK_LOCAL_MEM_FENCE);
      for (int i = id; stores_all && id < n_active && i < count; i += n_active)
        results[start + i] = combine_T (before, combine_T (carry, tile[i], multiplies), multiplies);
      carry = combine_T (carry, whole, multiplies);
    }
  if (!stores_all && id < width)
    results[group * width + id] = carry;
}

/* Sorts */

/* Sorts rows that are no longer than a group. Each key finds its place by counting those that go before it. */
static inline __attribute__ ((always_inline)) void
group_rank_sort_T (long group, __local T tile[256], __global T *to, __global long *to_places, __global const T *keys,
                   long n_keys, long length, long descends, long has_places)
{
  const int id = get_local_id (0), width = length, n_active = (int) get_local_size (0) / width * width;
  const int row = id / width * width;
  const long start = group * n_active;
  const int is_active = id < n_active && start + id < n_keys;
  if (is_active)
    tile[id] = keys[start + id];
  barrier (CLK_LOCAL_MEM_FENCE);
  if (!is_active)
    return;
  const T key = tile[id];
  int place = row;
  for (int i = row; i < row + width; i++)
    place += i < id ? !overtakes_T (key, tile[i], descends) : overtakes_T (tile[i], key, descends);
  to[start + place] = key;
  if (has_places)
    to_places[start + place] = id - row;
}

/* Counts the digits in a span of a row. The counts have the shape (rows, 256, spans). */
static inline __attribute__ ((always_inline)) void
group_radix_histogram_T (long group, __local int own[256], __global long *counts, __global const T *keys, long length,
                         long span, long shift, long descends)
{
  const int id = get_local_id (0), size = get_local_size (0);
  const long n_spans = (length + span - 1) / span, row = group / n_spans, part = group % n_spans;
  for (int digit = id; digit < 256; digit += size)
    own[digit] = 0;
  barrier (CLK_LOCAL_MEM_FENCE);
  for (long i = part * span + id, end = min ((part + 1) * span, length); i < end; i += size)
    atomic_inc (own + digit_T (keys[row * length + i], shift, descends));
  barrier (CLK_LOCAL_MEM_FENCE);
  for (int digit = id; digit < 256; digit += size)
    counts[(row * 256 + digit) * n_spans + part] = own[digit];
}

/* The sum of the values that the work-items before this one give. */
static inline __attribute__ ((always_inline)) int
sum_before_T (__local int *sums, int value)
{
  const int id = get_local_id (0);
  int before = 0;
  sums[id] = value;
  barrier (CLK_LOCAL_MEM_FENCE);
  for (int other = id / 16 * 16; other < id; other++)
    before += sums[other];
  if (id % 16 == 15)
    sums[256 + id / 16] = before + value;
  barrier (CLK_LOCAL_MEM_FENCE);
  for (int run = 0; run < id / 16; run++)
    before += sums[256 + run];
  return before;
}

/* Sorts a tile stably by four bits of its entries. Each work-item has a counter for each value of those. */
static inline __attribute__ ((always_inline)) void
split_tile_T (__local uint *to, __local const uint *from, __local ushort *counters, __local int *sums, int shift)
{
  const int id = get_local_id (0), size = get_local_size (0);
  int total = 0;
  for (int value = 0; value < 16; value++)
    counters[value * size + id] = 0;
  for (int i = 7 * id; i < 7 * id + 7; i++)
    counters[(from[i] >> shift & 15) * size + id]++;
  barrier (CLK_LOCAL_MEM_FENCE);
  for (int k = 0; k < 16; k++)
    total += counters[16 * id + k];
  for (int k = 0, before = sum_before_T (sums, total); k < 16; k++)
    {
      const int count = counters[16 * id + k];
      counters[16 * id + k] = before;
      before += count;
    }
  barrier (CLK_LOCAL_MEM_FENCE);
  for (int i = 7 * id; i < 7 * id + 7; i++)
    to[counters[(from[i] >> shift & 15) * size + id]++] = from[i];
  barrier (CLK_LOCAL_MEM_FENCE);
}

/* Finds where the first key with each digit goes, from the counts as they add up over the spans of a row. */
static inline __attribute__ ((always_inline)) void
find_digit_starts_T (__local long *next, __global const long *totals, long n_spans, long part, long start)
{
  const int id = get_local_id (0), size = get_local_size (0);
  for (int digit = id; digit < 256; digit += size)
    next[digit] = totals[(digit + 1) * n_spans - 1];
  barrier (CLK_LOCAL_MEM_FENCE);
  if (id == 0)
    for (long digit = 0, sum = start; digit < 256; digit++)
      {
        const long count = next[digit];
        next[digit] = sum;
        sum += count;
      }
  barrier (CLK_LOCAL_MEM_FENCE);
  for (int digit = id; part > 0 && digit < 256; digit += size)
    next[digit] += totals[digit * n_spans + part - 1];
}

/* Moves the keys of a span to their places for one digit. A tile is sorted in local memory first, so that keys with the
 * same digit are stored together. An entry has the digit of a key, above its position in the tile. */
static inline __attribute__ ((always_inline)) void
group_radix_scatter_T (long group, __local uint entries[7 * 256], __local uint spare[7 * 256],
                       __local ushort counters[16 * 256], __local int sums[256 + 16], __local long next[256],
                       __global T *to, __global long *to_places, __global const T *keys, __global const long *places,
                       __global const long *totals, long length, long span, long shift, long descends, long has_places)
{
  const int id = get_local_id (0), size = get_local_size (0);
  const long n_spans = (length + span - 1) / span, row = group / n_spans, part = group % n_spans;
  const long end = row * length + min ((part + 1) * span, length);
  find_digit_starts_T (next, totals + row * 256 * n_spans, n_spans, part, row * length);
  for (long start = row * length + part * span; start < end; start += 7 * size)
    {
      const int count = min (end - start, (long) (7 * size));
      for (int i = id; i < 7 * size; i += size)
        entries[i] = (i < count ? digit_T (keys[start + i], shift, descends) : 255) << 16 | i;
      barrier (CLK_LOCAL_MEM_FENCE);
      split_tile_T (spare, entries, counters, sums, 16);
      split_tile_T (entries, spare, counters, sums, 20);
      for (int i = id; i < count; i += size)
        if (i == 0 || entries[i - 1] >> 16 != entries[i] >> 16)
          next[entries[i] >> 16] -= i;
      barrier (CLK_LOCAL_MEM_FENCE);
      for (int i = id; i < count; i += size)
        {
          const long from = start + (entries[i] & 0xffff), place = next[entries[i] >> 16] + i;
          to[place] = keys[from];
          if (has_places)
            to_places[place] = shift > 0 ? places[from] : from - row * length;
        }
      barrier (CLK_LOCAL_MEM_FENCE);
      for (int i = id; i < count; i += size)
        if (i == count - 1 || entries[i + 1] >> 16 != entries[i] >> 16)
          next[entries[i] >> 16] += i + 1;
      barrier (CLK_LOCAL_MEM_FENCE);
    }
}

/* Counts and scatters */

/* Adds the counts of a span to a row of zeros, which `n_sharing` groups share. The values are the numbers of their
 * bins, unless there are edges. Bins that fit are counted in local memory first. */
static inline __attribute__ ((always_inline)) void
group_count_T (long group, __local uint own[4096], __global uint *counts, __global const T *values,
               __global const T *edges, long length, long span, long n_bins, long n_sharing, long has_edges)
{
  const int id = get_local_id (0), size = get_local_size (0), n_local = n_bins <= 4096 ? n_bins : 0;
  __global uint *row = counts + group / n_sharing * n_bins;
  for (int bin = id; bin < n_local; bin += size)
    own[bin] = 0;
  barrier (CLK_LOCAL_MEM_FENCE);
  for (long i = group * span + id, end = min ((group + 1) * span, length); i < end; i += size)
    {
      long bin = has_edges ? 0 : (long) values[i];
      if (has_edges)
        {
          find_places_T (&bin, values + i, 1, edges, n_bins + 1, 1);
          bin = values[i] <= edges[n_bins] ? min (bin, n_bins) - 1 : -1;
        }
      if ((ulong) bin < (ulong) n_local)
        atomic_inc (own + bin);
      else if ((ulong) bin < (ulong) n_bins)
        atomic_inc (row + bin);
    }
  barrier (CLK_LOCAL_MEM_FENCE);
  for (int bin = id; bin < n_local; bin += size)
    if (own[bin] > 0)
      atomic_add (row + bin, own[bin]);
}

/* Adds up the values that have the same offset, by a tree, and adds each sum to the target. The offsets are sorted, and
 * count from `lowest`. If there are several groups, the last sum of each is left for another launch. */
static inline __attribute__ ((always_inline)) void
group_add_segments_T (long group, __local T sums[256], __global T *target, __global long *last_offsets,
                      __global T *last_sums, __global const long *offsets, __global const T *values, long count,
                      long lowest)
{
  const int id = get_local_id (0), size = get_local_size (0), n_active = min (count - group * size, (long) size);
  const long i = group * size + min (id, n_active - 1), offset = offsets[i];
  T sum = values[i];
  for (int reach = 1; reach < size; reach *= 2)
    {
      sums[id] = sum;
      barrier (CLK_LOCAL_MEM_FENCE);
      if (id >= reach && id < n_active && offsets[i - reach] == offset)
        sum = sums[id - reach] + sum;
      barrier (CLK_LOCAL_MEM_FENCE);
    }
  if (id == n_active - 1 && count > size)
    {
      last_offsets[group] = offset;
      last_sums[group] = sum;
    }
  else if (id == n_active - 1 || (id < n_active && offsets[i + 1] != offset))
    target[lowest + offset] += sum;
}

/* Finds the last position of each distinct offset, in a hash table of 2^n_bits slots that start as -1. */
static inline void
group_claim_offsets_T (long group, __global int *owners, __global const long *offsets, long count, long n_bits)
{
  const long i = group * get_local_size (0) + get_local_id (0);
  if (i >= count)
    return;
  for (long slot = (ulong) offsets[i] * 0x9e3779b97f4a7c15UL >> (64 - n_bits);; slot = (slot + 1) & ((1L << n_bits) - 1))
    {
      const int owner = atomic_cmpxchg (owners + slot, -1, (int) i);
      if (owner < 0)
        return;
      if (offsets[owner] == offsets[i])
        {
          atomic_max (owners + slot, (int) i);
          return;
        }
    }
}

static inline void
group_store_claimed_T (long group, __global T *target, __global const int *owners, __global const long *offsets,
                       __global const T *values, long n_slots)
{
  const long slot = group * get_local_size (0) + get_local_id (0);
  if (slot < n_slots && owners[slot] >= 0)
    target[offsets[owners[slot]]] = values[owners[slot]];
}
