#include "vast/routines/linalg/notation-private.h"
#include "vast/routines/routines-private.h"

#define ELLIPSIS "..."

/* Gives -1 unless @term has only letters, and at most one ellipsis. */
static gint
count_letters (const gchar *term)
{
  const gchar *ellipsis = strstr (term, ELLIPSIS);
  gint count = 0;

  for (const gchar *at = term; *at != '\0'; at++)
    if (at == ellipsis)
      at += strlen (ELLIPSIS) - 1;
    else if (!g_ascii_isalpha (*at) || ++count > VAST_MAX_RANK)
      return -1;
  return count;
}

/* The ellipsis stands for the last @n_own of @n_unnamed axes. */
static VastLabels
spell_out (const gchar *term, gint n_own, gint n_unnamed)
{
  VastLabels labels = { "" };
  gchar *end = labels.text;

  for (const gchar *at = term; *at != '\0'; at++)
    if (*at != '.')
      *end++ = *at;
    else
      for (; n_own > 0; n_own--)
        *end++ = (gchar) (n_unnamed - n_own + 1);
  return labels;
}

/* The ellipsis, and then the letters that occur once. */
static gchar *
imply_output (const gchar *inputs)
{
  GString *output = g_string_new (ELLIPSIS);

  for (gint letter = 'A'; letter <= 'z'; letter++)
    if (g_ascii_isalpha (letter) && strchr (inputs, letter) != NULL
        && strchr (inputs, letter) == strrchr (inputs, letter))
      g_string_append_c (output, (gchar) letter);
  return g_string_free (output, FALSE);
}

/* Also counts the axes under the ellipsis. */
static gboolean
label_inputs (VastNotation *self, const gchar *inputs, VastArray *const *arrays, gsize n_arrays,
              gint *n_unnamed, GError **error)
{
  /* A last comma makes an empty text one term. */
  g_autofree gchar *ended = g_strconcat (inputs, ",", NULL);
  g_auto (GStrv) terms = g_strsplit (ended, ",", VAST_MAX_EINSUM_OPERANDS + 2);
  gint n_own[VAST_MAX_EINSUM_OPERANDS];

  if (g_strv_length (terms) != n_arrays + 1)
    return vast_fail (error, VAST_ERROR_VALUE, "'%s' does not have a term for each of %zu arrays",
                      inputs, n_arrays);
  for (gsize i = 0; i < n_arrays; i++)
    {
      gint n_letters = count_letters (terms[i]);

      n_own[i] = arrays[i]->layout.rank - n_letters;
      if (n_letters < 0 || n_own[i] < 0 || (n_own[i] > 0 && strchr (terms[i], '.') == NULL))
        return vast_fail (error, VAST_ERROR_VALUE,
                          "'%s' does not name the axes of the shape %s with letters", terms[i],
                          VAST_SHAPE_TEXT (&arrays[i]->layout));
      *n_unnamed = MAX (*n_unnamed, n_own[i]);
    }
  for (gsize i = 0; i < n_arrays; i++)
    self->inputs[i] = spell_out (terms[i], n_own[i], *n_unnamed);
  return TRUE;
}

static gboolean
label_output (VastNotation *self, const gchar *output, const gchar *inputs, gint n_unnamed,
              GError **error)
{
  gint n_letters = count_letters (output);

  if (n_letters < 0 || n_letters + n_unnamed > VAST_MAX_RANK)
    return vast_fail (error, VAST_ERROR_VALUE, "'%s' does not name up to %d axes with letters",
                      output, VAST_MAX_RANK);
  if (n_unnamed > 0 && strchr (output, '.') == NULL)
    return vast_fail (error, VAST_ERROR_VALUE, "'%s' has no ellipsis for the unnamed axes", output);
  for (const gchar *at = output; *at != '\0'; at++)
    if (*at != '.' && (strchr (inputs, *at) == NULL || strchr (at + 1, *at) != NULL))
      return vast_fail (error, VAST_ERROR_VALUE, "'%s' must name axes of the operands, each once",
                        output);
  self->output = spell_out (output, n_unnamed, n_unnamed);
  return TRUE;
}

/* An axis of extent 1 broadcasts with those of other arrays, but not within its own. */
static gboolean
find_extents (VastNotation *self, const gchar *labels, const VastLayout *layout, GError **error)
{
  for (gint axis = 0; axis < layout->rank; axis++)
    {
      gint64 own = layout->shape[axis], *common = &self->extents[(gint) labels[axis]];
      const gchar letter[] = { labels[axis], '\0' };
      const gchar *name = g_ascii_isalpha (labels[axis]) ? letter : ELLIPSIS;

      if (!vast_extents_agree (own, layout->shape[strchr (labels, labels[axis]) - labels]))
        return vast_fail (error, VAST_ERROR_VALUE, "the axes '%s' of the shape %s differ", name,
                          VAST_SHAPE_TEXT (layout));
      if (own != 1 && *common != 1 && !vast_extents_agree (own, *common))
        return vast_fail (
            error, VAST_ERROR_VALUE,
            "the axis '%s' of the shape %s does not match the extent %" G_GINT64_FORMAT
            " of another array",
            name, VAST_SHAPE_TEXT (layout), *common);
      *common = own == 1 ? *common : *common == 1 ? own : MAX (own, *common);
    }
  return TRUE;
}

gboolean
vast_notation_init (VastNotation *self, const gchar *subscripts, VastArray *const *arrays,
                    gsize n_arrays, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);

  if (subscripts == NULL || arrays == NULL || n_arrays == 0 || n_arrays > VAST_MAX_EINSUM_OPERANDS)
    return vast_fail (error, VAST_ERROR_VALUE, "it takes subscripts and from 1 to %d arrays",
                      VAST_MAX_EINSUM_OPERANDS);
  for (gsize i = 0; i < n_arrays; i++)
    if (!vast_array_check (arrays[i], error))
      return FALSE;
  for (const gchar *at = subscripts; *at != '\0'; at++)
    if (*at != ' ')
      g_string_append_c (text, *at);

  gchar *arrow = strstr (text->str, "->");
  g_autofree gchar *output = arrow != NULL ? g_strdup (arrow + 2) : imply_output (text->str);

  if (arrow != NULL)
    *arrow = '\0';

  gint n_unnamed = 0;

  if (!label_inputs (self, text->str, arrays, n_arrays, &n_unnamed, error)
      || !label_output (self, output, text->str, n_unnamed, error))
    return FALSE;
  for (gint label = 0; label < VAST_N_LABELS; label++)
    self->extents[label] = 1;
  for (gsize i = 0; i < n_arrays; i++)
    if (!find_extents (self, self->inputs[i].text, &arrays[i]->layout, error))
      return FALSE;
  return TRUE;
}
