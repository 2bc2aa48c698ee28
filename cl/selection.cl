/* Selection by rank; see procedures.cl for the form of a procedure. No key is NaN. */

/* Moves the keys below the pivot to the front of a range, or those that are not above it, and gives their end. It has
 * no branch that depends on a key. */
static inline long
partition_keys_T (__global T *keys, long low, long high, T pivot, int takes_equal)
{
  for (long i = low; i < high; i++)
    {
      const T key = keys[i];
      keys[i] = keys[low];
      keys[low] = key;
      low += takes_equal ? key <= pivot : key < pivot;
    }
  return low;
}

/* The middle one of three keys at scattered places, which no regular pattern in the keys defeats. */
static inline T
choose_pivot_T (__global const T *keys, long count, unsigned long *seed)
{
  T picks[3];
  for (int i = 0; i < 3; i++)
    {
      *seed = *seed * 6364136223846793005UL + 1442695040888963407UL;
      picks[i] = keys[count >> 31 ? (*seed >> 1) % count : (*seed >> 32) * count >> 32];
    }
  const T least = picks[0] < picks[1] ? picks[0] : picks[1], most = picks[0] < picks[1] ? picks[1] : picks[0];
  return picks[2] < least ? least : picks[2] > most ? most : picks[2];
}

/* Quickselect: puts the key of a rank in its place within a range, with no greater one before it and no lesser one
 * after it. It gives the key that comes next in order, or the same one if it is the last of the range. */
static inline T
select_rank_T (__global T *keys, long low, long high, long rank)
{
  unsigned long seed = high;
  const long end = high;
  T above = keys[rank];
  while (high - low > 1)
    {
      const T pivot = choose_pivot_T (keys + low, high - low, &seed);
      long split = partition_keys_T (keys, low, high, pivot, 0);
      if (split > rank)
        high = split, above = pivot;
      else if (split > low)
        low = split;
      else if ((low = partition_keys_T (keys, low, high, pivot, 1)) > rank + 1)
        return pivot;
      else if (low > rank)
        break;
    }
  above = high < end ? above : keys[high - 1];
  for (long i = rank + 1; i < high; i++)
    above = keys[i] < above ? keys[i] : above;
  return above;
}

/* For each of `n_ranks` ranks in each row, finds its key and the next in order. It reorders the rows, and each rank
 * narrows the range of those that follow. A work-item takes the rows that have `span` keys together. */
static inline void
select_ranks_T (long item, __global T *lower, __global T *upper, __global T *keys, __global const long *ranks,
                long span, long n_rows, long length, long n_ranks)
{
  for (long row = item * (span / length); row < (item + 1) * (span / length) && row < n_rows; row++)
    for (long k = row * n_ranks; k < (row + 1) * n_ranks; k++)
      {
        long low = 0, high = length, same = k;
        for (long done = row * n_ranks; done < k; done++)
          {
            low = ranks[done] < ranks[k] && ranks[done] >= low ? ranks[done] + 1 : low;
            high = ranks[done] > ranks[k] && ranks[done] < high ? ranks[done] : high;
            same = ranks[done] == ranks[k] ? done : same;
          }
        upper[k] = same < k ? upper[same] : select_rank_T (keys + row * length, low, high, ranks[k]);
        lower[k] = keys[row * length + ranks[k]];
        if (ranks[k] + 1 == high && high < length)
          upper[k] = keys[row * length + high];
      }
}
