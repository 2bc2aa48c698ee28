/* EXIF data is a small TIFF file. Its first directory has the one tag that Vast needs. */

#include "vast/formats/images/image-private.h"

#define SIGNATURE "Exif\0"
#define HEADER_SIZE 8
#define ENTRY_SIZE 12
#define ORIENTATION_TAG 0x0112

static gsize
read_number (const guint8 *data, gsize size, gboolean is_big_endian)
{
  gsize number = 0;

  for (gsize i = 0; i < size; i++)
    number = number << 8 | data[is_big_endian ? i : size - 1 - i];
  return number;
}

guint
vast_exif_find_orientation (const guint8 *data, gsize size)
{
  if (size < sizeof SIGNATURE + HEADER_SIZE || memcmp (data, SIGNATURE, sizeof SIGNATURE) != 0)
    return 0;
  data += sizeof SIGNATURE;
  size -= sizeof SIGNATURE;

  gboolean is_big_endian = data[0] == 'M';
  gsize directory = read_number (data + 4, 4, is_big_endian);

  if (directory > size - 2)
    return 0;

  gsize n_entries =
      MIN (read_number (data + directory, 2, is_big_endian), (size - 2 - directory) / ENTRY_SIZE);

  for (gsize i = 0; i < n_entries; i++)
    {
      const guint8 *entry = data + directory + 2 + i * ENTRY_SIZE;

      if (read_number (entry, 2, is_big_endian) == ORIENTATION_TAG)
        return read_number (entry + 8, 2, is_big_endian);
    }
  return 0;
}
