/* Arrays as text, laid out as NumPy does with its default options. */

#include "vast/array/array-private.h"
#include "vast/array/formatting-private.h"
#include "vast/core/error-private.h"

#define LINE_WIDTH 75
/* Of an array with more elements than this, only the edges are shown. */
#define MAX_SHOWN 1000
#define EDGE_ITEMS 3
#define MAX_PRINTED (1 << 24)

typedef struct
{
  const VastLayout *layout;
  gboolean abridged;
  const gchar *comma; /* what follows an item, before the space */
  gsize margin;       /* the columns before the first bracket */
  gsize width;
  GPtrArray *words;
  guint next_word;
  GString *text;
} Page;

static gboolean
is_gap (const Page *page, gint axis, gint64 position)
{
  return page->abridged && position == EDGE_ITEMS
         && page->layout->shape[axis] > (gint64) 2 * EDGE_ITEMS;
}

static gint64
advance (const Page *page, gint axis, gint64 position)
{
  return is_gap (page, axis, position) ? page->layout->shape[axis] - EDGE_ITEMS : position + 1;
}

/* An axis with a gap becomes two: which edge, and the position in that. */
static gboolean
find_shown (const Page *page, VastLayout *shown)
{
  *shown = (VastLayout){ .offset = page->layout->offset };
  for (gint axis = 0; axis < page->layout->rank; axis++)
    {
      gint64 extent = page->layout->shape[axis], stride = page->layout->strides[axis];
      gboolean has_gap = is_gap (page, axis, EDGE_ITEMS);

      if (shown->rank + has_gap + (extent > 1) > VAST_MAX_RANK)
        return FALSE;
      if (has_gap)
        vast_layout_append (shown, 2, (extent - EDGE_ITEMS) * stride);
      if (extent > 1)
        vast_layout_append (shown, has_gap ? EDGE_ITEMS : extent, stride);
    }
  return vast_layout_get_size (shown) <= MAX_PRINTED;
}

static gboolean
collect (const Page *page, VastArray *array, GArray *scalars, GError **error)
{
  gsize item_size = vast_dtype_get_size (array->dtype);
  VastLayout shown;

  if (!find_shown (page, &shown))
    return vast_fail (error, VAST_ERROR_VALUE, "an array of shape %s has too many edges to print",
                      VAST_SHAPE_TEXT (page->layout));

  g_autofree guint8 *items = g_malloc_n (vast_layout_get_size (&shown), item_size);

  if ((array->kind != VAST_ARRAY_WEAK && !vast_array_check_concrete (array, error))
      || !vast_array_read (array, &shown, items, error))
    return FALSE;
  g_array_set_size (scalars, vast_layout_get_size (&shown));
  for (guint i = 0; i < scalars->len; i++)
    g_array_index (scalars, VastScalar, i) = vast_scalar_read (array->dtype, items + i * item_size);
  return TRUE;
}

static gsize
get_column (const GString *text)
{
  gsize column = 0;

  while (column < text->len && text->str[text->len - column - 1] != '\n')
    column++;
  return column;
}

static void
break_line (GString *text, gint n_lines, gsize indent)
{
  while (text->str[text->len - 1] == ' ')
    g_string_truncate (text, text->len - 1);
  for (gint i = 0; i < n_lines; i++)
    g_string_append_c (text, '\n');
  g_string_append_printf (text, "%*s", (gint) indent, "");
}

static void
print_axis (Page *page, gint axis)
{
  gint n_inner = page->layout->rank - 1 - axis;
  gsize indent = page->margin + axis + 1;

  g_string_append_c (page->text, '[');
  for (gint64 i = 0; i < page->layout->shape[axis]; i = advance (page, axis, i))
    {
      const gchar *word = NULL;

      if (is_gap (page, axis, i))
        word = "...";
      else if (n_inner == 0)
        word = page->words->pdata[page->next_word++];

      if (i > 0)
        g_string_append_printf (page->text, "%s ", page->comma);
      /* Each open bracket keeps a column free for its end. */
      if (i > 0
          && (word == NULL || n_inner > 0
              || get_column (page->text) + strlen (word) + axis + 1 > page->width))
        break_line (page->text, MAX (n_inner, 1), indent);

      if (word != NULL)
        g_string_append (page->text, word);
      else
        print_axis (page, axis + 1);
    }
  g_string_append_c (page->text, ']');
}

static gboolean
print_elements (VastArray *self, GString *text, const gchar *comma, gsize width, GError **error)
{
  g_autoptr (GArray) scalars = g_array_new (FALSE, FALSE, sizeof (VastScalar));
  gint64 size = vast_array_get_size (self);
  Page page = { .layout = &self->layout,
                .abridged = size > MAX_SHOWN,
                .comma = comma,
                .margin = text->len,
                .width = width,
                .text = text };

  if (size == 0)
    {
      g_string_append (text, "[]");
      return TRUE;
    }
  if (!collect (&page, self, scalars, error))
    return FALSE;

  g_autoptr (GPtrArray) words = page.words = vast_format_words (scalars);

  if (self->layout.rank == 0)
    g_string_append (text, g_strchug (words->pdata[0]));
  else
    print_axis (&page, 0);
  return TRUE;
}

static gchar *
describe_symbolic (VastArray *self)
{
  return g_strdup_printf ("Array(symbolic, shape=%s, dtype=%s)", VAST_SHAPE_TEXT (&self->layout),
                          vast_dtype_get_name (self->dtype));
}

/**
 * vast_array_to_string:
 * @self: an array
 * @error: return location for an error
 *
 * Writes the elements as NumPy's `str` does, in any locale.
 *
 * Returns: (transfer full): the text
 */
gchar *
vast_array_to_string (VastArray *self, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);

  if (vast_error_is_set (error) || !vast_array_check (self, error))
    return NULL;
  if (self->kind == VAST_ARRAY_SYMBOLIC)
    return describe_symbolic (self);
  if (self->layout.rank == 0)
    {
      g_autoptr (GBytes) item = vast_array_to_bytes (self, error);

      return item != NULL ? vast_scalar_to_string (
                 vast_scalar_read (self->dtype, g_bytes_get_data (item, NULL)))
                          : NULL;
    }
  return print_elements (self, text, "", LINE_WIDTH, error) ? g_strdup (text->str) : NULL;
}

/**
 * vast_array_describe:
 * @self: an array
 * @error: return location for an error
 *
 * Writes the elements as NumPy's `repr` does, followed by the dtype and the device.
 *
 * Returns: (transfer full): the text
 */
gchar *
vast_array_describe (VastArray *self, GError **error)
{
  g_autoptr (GString) text = g_string_new ("Array(");
  g_autoptr (GString) details = g_string_new (NULL);
  gsize margin = text->len;

  if (vast_error_is_set (error) || !vast_array_check (self, error))
    return NULL;
  if (self->kind == VAST_ARRAY_SYMBOLIC)
    return describe_symbolic (self);
  if (!print_elements (self, text, ",", LINE_WIDTH - 1, error))
    return NULL;

  gint64 size = vast_array_get_size (self);

  if (size > MAX_SHOWN || (size == 0 && self->layout.rank > 1))
    g_string_append_printf (details, "shape=%s, ", VAST_SHAPE_TEXT (&self->layout));
  if (self->kind == VAST_ARRAY_WEAK)
    g_string_append (details, "weak)");
  else
    g_string_append_printf (details, "dtype=%s, device='%s')", vast_dtype_get_name (self->dtype),
                            vast_array_get_device (self)->spec);

  g_string_append (text, ", ");
  if (get_column (text) + details->len > LINE_WIDTH)
    break_line (text, 1, margin);
  return g_strconcat (text->str, details->str, NULL);
}
