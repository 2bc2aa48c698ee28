#include "container.h"

#define MAGIC "\177EMUCUB"

/* The header has a checksum of its own, so that a damaged length is never followed. */
typedef struct
{
  char magic[8];
  guint64 architecture;
  guint64 length;
  guint64 body_checksum;
  guint64 header_checksum;
} Header;

/* FNV-1a. */
static guint64
checksum (gconstpointer data, gsize length)
{
  guint64 sum = 0xcbf29ce484222325;

  for (gsize i = 0; i < length; i++)
    sum = (sum ^ ((const guint8 *) data)[i]) * 0x100000001b3;
  return sum;
}

GBytes *
container_pack (guint architecture, const char *ptx)
{
  gsize length = strlen (ptx) + 1;
  Header header = { MAGIC, architecture, length, checksum (ptx, length) };
  GByteArray *image = g_byte_array_new ();

  header.header_checksum = checksum (&header, offsetof (Header, header_checksum));
  g_byte_array_append (image, (const guint8 *) &header, sizeof header);
  g_byte_array_append (image, (const guint8 *) ptx, length);
  return g_byte_array_free_to_bytes (image);
}

gboolean
container_has_magic (const char *image)
{
  return strncmp (image, MAGIC, sizeof MAGIC) == 0;
}

const char *
container_unpack (const char *image, guint *architecture)
{
  Header header;

  memcpy (&header, image, sizeof header);
  if (header.header_checksum != checksum (&header, offsetof (Header, header_checksum))
      || header.body_checksum != checksum (image + sizeof header, header.length))
    return NULL;
  *architecture = header.architecture;
  return image + sizeof header;
}
