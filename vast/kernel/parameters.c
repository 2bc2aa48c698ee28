#include "vast/kernel/parameters-private.h"
#include "vast/kernel/template-private.h"

#define PREFIX "p."
#define WIDEST 8

typedef struct
{
  gchar *expression;
  VastScalar value;
} Field;

struct _VastParameters
{
  GArray *fields;
  GHashTable *expressions;
};

VastParameters *
vast_parameters_new (void)
{
  VastParameters *self = g_new (VastParameters, 1);

  self->fields = g_array_new (FALSE, FALSE, sizeof (Field));
  self->expressions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

void
vast_parameters_free (VastParameters *self)
{
  g_array_unref (self->fields);
  g_hash_table_unref (self->expressions);
  g_free (self);
}

const gchar *
vast_parameters_add (VastParameters *self, VastScalar value, const gchar *format, ...)
{
  gchar expression[48] = PREFIX;
  va_list arguments;

  va_start (arguments, format);
  g_vsnprintf (expression + strlen (PREFIX), sizeof expression - strlen (PREFIX), format,
               arguments);
  va_end (arguments);

  Field field = { g_hash_table_lookup (self->expressions, expression), value };

  if (field.expression == NULL)
    {
      field.expression = g_strdup (expression);
      g_hash_table_add (self->expressions, field.expression);
      g_array_append_val (self->fields, field);
    }
  return field.expression;
}

gsize
vast_parameters_locate (const VastParameters *self, const gchar *expression)
{
  const Field *fields = (const Field *) self->fields->data, *field = fields;
  gsize place = 0;

  while (field->expression != expression)
    field++;

  gsize own_width = vast_dtype_get_size (field->value.dtype);

  for (const Field *other = fields; other < fields + self->fields->len; other++)
    {
      gsize width = vast_dtype_get_size (other->value.dtype);

      place += width > own_width || (width == own_width && other < field) ? width : 0;
    }
  return place;
}

GBytes *
vast_parameters_finish (VastParameters *self, GString *source)
{
  guint8 *bytes = g_malloc0_n (self->fields->len, WIDEST);
  gsize size = 0;

  g_string_append (source, "typedef struct\n{\n");
  for (gsize width = WIDEST; width > 0; width /= 2)
    for (guint i = 0; i < self->fields->len; i++)
      {
        const Field *field = &g_array_index (self->fields, Field, i);

        if (vast_dtype_get_size (field->value.dtype) != width)
          continue;
        g_string_append_printf (source, "  %s %s;\n",
                                vast_dtype_get_source_name (field->value.dtype),
                                field->expression + strlen (PREFIX));
        vast_scalar_write (field->value, bytes + size);
        size += width;
      }

  /* Drivers disagree on whether the size of a struct includes the padding at its end. */
  gsize padding = (WIDEST - size % WIDEST) % WIDEST;

  if (padding > 0)
    g_string_append_printf (source, "  uchar padding[%zu];\n", padding);
  g_string_append (source, "} Parameters;\n");
  return g_bytes_new_take (bytes, size + padding);
}
