#include "vast/core/layout-private.h"

#define SPACE 512

static VastRegion
make_random_region (VastLayout *layout)
{
  *layout = (VastLayout){ .offset = 0 };
  for (gint rank = g_test_rand_int_range (0, 4); layout->rank < rank;)
    vast_layout_append (layout, g_test_rand_int_range (0, 4), g_test_rand_int_range (-6, 7));
  return (VastRegion){ layout, SPACE / 2 + g_test_rand_int_range (0, 40),
                       1 << g_test_rand_int_range (0, 3) };
}

static void
paint (VastRegion region, guint8 *space)
{
  guint8 ones[SPACE];

  memset (ones, 1, sizeof ones);
  memset (space, 0, SPACE);
  region.origin += (gintptr) space;
  vast_region_unpack (region, ones);
}

static void
test_overlap_agrees_with_the_bytes (void)
{
  for (gint round = 0; round < 20000; round++)
    {
      VastLayout layouts[2];
      VastRegion first = make_random_region (&layouts[0]);
      VastRegion second = make_random_region (&layouts[1]);
      guint8 spaces[2][SPACE];
      gboolean meet = FALSE;

      paint (first, spaces[0]);
      paint (second, spaces[1]);
      for (gint i = 0; i < SPACE; i++)
        meet |= spaces[0][i] && spaces[1][i];
      g_assert_cmpint (vast_regions_may_overlap (first, second), ==, meet);
    }
}

static void
test_halves_of_large_rows_are_proved_apart (void)
{
  VastLayout left = { 2, 0, { 100000, 2048 }, { 4096, 1 } };
  VastLayout right = { 2, 2048, { 100000, 2048 }, { 4096, 1 } };

  g_assert_false (
      vast_regions_may_overlap ((VastRegion){ &left, 0, 4 }, (VastRegion){ &right, 0, 4 }));
  g_assert_true (
      vast_regions_may_overlap ((VastRegion){ &left, 1, 4 }, (VastRegion){ &right, 0, 4 }));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/layout/overlap-agrees-with-the-bytes", test_overlap_agrees_with_the_bytes);
  g_test_add_func ("/layout/halves-of-large-rows-are-proved-apart",
                   test_halves_of_large_rows_are_proved_apart);
  return g_test_run ();
}
