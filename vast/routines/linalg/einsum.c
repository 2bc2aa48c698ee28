/* Sums of products in Einstein's notation. The operands are contracted a pair at a time, as a product of matrices
 * wherever the pair is one. */

#include "vast/routines/linalg/composition-private.h"
#include "vast/routines/linalg/notation-private.h"

/* Term i is arrays[i], with the labels notation.inputs[i]. After an error an array may be NULL. */
typedef struct
{
  VastNotation notation;
  VastArray *arrays[VAST_MAX_EINSUM_OPERANDS];
  gsize n_terms;
  VastDType dtype;
  GError *error;
} Einsum;

static gsize
count (VastLabels labels)
{
  return strlen (labels.text);
}

/* The labels of @from, in their order, that are among @others, or else those that are not. */
static VastLabels
filter (VastLabels from, VastLabels others, gboolean are_among)
{
  VastLabels result = { "" };
  gchar *end = result.text;

  for (const gchar *label = from.text; *label != '\0'; label++)
    if ((strchr (others.text, *label) != NULL) == are_among)
      *end++ = *label;
  return result;
}

static VastLabels
unite (VastLabels first, VastLabels second)
{
  g_strlcat (first.text, filter (second, first, FALSE).text, sizeof first.text);
  return first;
}

/* Gives the number of @wanted labels, and stores the place of each among @labels. */
static gsize
find_axes (VastLabels labels, VastLabels wanted, gint64 *axes)
{
  for (gsize i = 0; wanted.text[i] != '\0'; i++)
    axes[i] = strchr (labels.text, wanted.text[i]) - labels.text;
  return count (wanted);
}

/* Gives VAST_UNKNOWN if an extent is. */
static gint64
measure (const Einsum *self, VastLabels labels)
{
  gint64 size = 1;

  for (const gchar *label = labels.text; *label != '\0'; label++)
    size = vast_extents_multiply (size, self->notation.extents[(gint) *label]);
  return size;
}

static void
replace (Einsum *self, gsize term, VastArray *array, VastLabels labels)
{
  vast_array_advance (&self->arrays[term], array);
  self->notation.inputs[term] = labels;
}

static void
take_diagonals (Einsum *self, gsize term)
{
  VastLabels labels = self->notation.inputs[term];

  for (gchar *first = labels.text; *first != '\0';)
    {
      gchar label = *first, *second = strchr (first + 1, label);

      if (second == NULL)
        {
          first++;
          continue;
        }

      VastArray *diagonal = vast_diagonal (self->arrays[term], 0, first - labels.text,
                                           second - labels.text, &self->error);

      memmove (second, second + 1, strlen (second));
      memmove (first, first + 1, strlen (first));
      g_strlcat (labels.text, (gchar[]){ label, '\0' }, sizeof labels.text);
      replace (self, term, diagonal, labels);
    }
}

/* Afterwards each label has one extent. */
static void
drop_broadcast_axes (Einsum *self, gsize term)
{
  VastLabels labels = self->notation.inputs[term], dropped = { "" };
  gint64 axes[VAST_N_LABELS];

  for (gint axis = 0; self->error == NULL && labels.text[axis] != '\0'; axis++)
    if (self->arrays[term]->layout.shape[axis] == 1
        && self->notation.extents[(gint) labels.text[axis]] != 1)
      dropped.text[count (dropped)] = labels.text[axis];
  if (find_axes (labels, dropped, axes) > 0)
    replace (self, term, vast_squeeze (self->arrays[term], axes, count (dropped), &self->error),
             filter (labels, dropped, FALSE));
}

static void
convert (Einsum *self, gsize term)
{
  vast_array_advance (&self->arrays[term],
                      vast_array_convert_if_needed (self->arrays[term], self->dtype, &self->error));
}

static void
sum_all_but (Einsum *self, gsize term, VastLabels kept)
{
  VastLabels labels = self->notation.inputs[term];
  gint64 axes[VAST_N_LABELS];
  gsize n_axes = find_axes (labels, filter (labels, kept, FALSE), axes);

  if (n_axes > 0)
    replace (self, term, vast_sum_over (self->arrays[term], axes, n_axes, FALSE, &self->error),
             filter (labels, kept, TRUE));
  convert (self, term);
}

/* Gives a term an axis for each label of @order, which has all of its own. */
static void
align (Einsum *self, gsize term, VastLabels order)
{
  VastLabels labels = self->notation.inputs[term];
  gint64 axes[VAST_N_LABELS];
  gsize n_axes = find_axes (labels, filter (order, labels, TRUE), axes);

  replace (self, term, vast_permute_dims (self->arrays[term], axes, n_axes, &self->error), order);
  for (gint axis = 0; order.text[axis] != '\0'; axis++)
    if (strchr (labels.text, order.text[axis]) == NULL)
      replace (self, term, vast_expand_dims (self->arrays[term], axis, &self->error), order);
}

/* The labels of a pair, by what becomes of them. */
typedef struct
{
  VastLabels stack; /* both have them, and they stay */
  VastLabels rows;  /* only the first has them */
  VastLabels columns;
  VastLabels summed;
} Roles;

static VastArray *
contract_without_stack (Einsum *self, gsize first, gsize second, const Roles *roles)
{
  gint64 axes[2][VAST_N_LABELS];

  align (self, first, unite (roles->rows, roles->summed));
  align (self, second, unite (roles->summed, roles->columns));
  return vast_tensordot (self->arrays[first], self->arrays[second], axes[0],
                         find_axes (self->notation.inputs[first], roles->summed, axes[0]), axes[1],
                         find_axes (self->notation.inputs[second], roles->summed, axes[1]),
                         &self->error);
}

/* The result has an axis for each label of @separate, and then one for each of @groups. */
static VastArray *
regroup (Einsum *self, VastArray *x, VastLabels separate, const VastLabels *groups, gsize n_groups)
{
  gint64 shape[VAST_N_LABELS];
  gsize rank = 0;

  for (const gchar *label = separate.text; *label != '\0'; label++)
    shape[rank++] = self->notation.extents[(gint) *label];
  for (gsize i = 0; i < n_groups; i++)
    shape[rank++] = measure (self, groups[i]);
  return vast_reshape (x, shape, rank, VAST_COPY_IF_NEEDED, &self->error);
}

static VastArray *
contract_stacks (Einsum *self, gsize first, gsize second, const Roles *roles)
{
  align (self, first, unite (roles->stack, unite (roles->rows, roles->summed)));
  align (self, second, unite (roles->stack, unite (roles->summed, roles->columns)));

  g_autoptr (VastArray) a = regroup (self, self->arrays[first], roles->stack,
                                     (VastLabels[]){ roles->rows, roles->summed }, 2);
  g_autoptr (VastArray) b = regroup (self, self->arrays[second], roles->stack,
                                     (VastLabels[]){ roles->summed, roles->columns }, 2);
  g_autoptr (VastArray) product = vast_matmul (a, b, &self->error);

  return regroup (self, product, unite (roles->stack, unite (roles->rows, roles->columns)), NULL,
                  0);
}

static gboolean
knows_extents (const Einsum *self, VastLabels labels)
{
  for (const gchar *label = labels.text; *label != '\0'; label++)
    if (self->notation.extents[(gint) *label] == VAST_UNKNOWN)
      return FALSE;
  return TRUE;
}

/* The result takes the place of the first term, and has the labels of @kept in that order if that costs nothing. */
static void
contract (Einsum *self, gsize first, gsize second, VastLabels kept)
{
  const VastLabels *labels = self->notation.inputs;

  sum_all_but (self, first, unite (kept, labels[second]));
  sum_all_but (self, second, unite (kept, labels[first]));

  VastLabels shared = filter (labels[first], labels[second], TRUE);
  VastLabels unshared = filter (kept, shared, FALSE);
  gboolean swaps = count (unshared) > 0 && strchr (labels[first].text, unshared.text[0]) == NULL;
  gsize left = swaps ? second : first, right = swaps ? first : second;
  Roles roles = { filter (kept, shared, TRUE), filter (unshared, labels[left], TRUE),
                  filter (unshared, labels[right], TRUE), filter (shared, kept, FALSE) };
  VastLabels order = unite (roles.stack, unite (roles.rows, roles.columns));
  VastLabels all = unite (kept, roles.summed);

  if (count (roles.summed) > 0 && count (roles.stack) == 0)
    replace (self, first, contract_without_stack (self, left, right, &roles), order);
  else if (count (roles.summed) > 0 && count (roles.columns) > 0 && knows_extents (self, all))
    replace (self, first, contract_stacks (self, left, right, &roles), order);
  else
    {
      align (self, first, all);
      align (self, second, all);
      replace (self, first, vast_multiply (self->arrays[first], self->arrays[second], &self->error),
               all);
      sum_all_but (self, first, kept);
    }

  gsize last = --self->n_terms;

  replace (self, second, second < last ? g_steal_pointer (&self->arrays[last]) : NULL,
           labels[last]);
}

/* The labels of a pair that the result or another term needs. */
static VastLabels
list_kept (const Einsum *self, gsize first, gsize second)
{
  const VastLabels *labels = self->notation.inputs;
  VastLabels needed = self->notation.output;

  for (gsize term = 0; term < self->n_terms; term++)
    if (term != first && term != second)
      needed = unite (needed, labels[term]);
  return filter (needed, unite (labels[first], labels[second]), TRUE);
}

/* An unknown extent counts as a long one. */
static gdouble
estimate_size (const Einsum *self, VastLabels labels)
{
  gdouble size = 1;

  for (const gchar *label = labels.text; *label != '\0'; label++)
    {
      gint64 extent = self->notation.extents[(gint) *label];

      size *= extent != VAST_UNKNOWN ? (gdouble) extent : 1024;
    }
  return size;
}

/* The best pair is the one that shrinks the most. One that shares no label counts as not shrinking. */
static void
contract_best_pair (Einsum *self)
{
  const VastLabels *labels = self->notation.inputs;
  gsize best[2] = { 0, 1 };
  gdouble least = G_MAXDOUBLE;

  for (gsize second = 1; self->n_terms > 2 && second < self->n_terms; second++)
    for (gsize first = 0; first < second; first++)
      {
        gdouble size = estimate_size (self, list_kept (self, first, second));
        gdouble growth =
            count (filter (labels[first], labels[second], TRUE)) == 0
                ? size
                : size - estimate_size (self, labels[first]) - estimate_size (self, labels[second]);

        if (growth < least)
          least = growth, best[0] = first, best[1] = second;
      }
  contract (self, best[0], best[1], list_kept (self, best[0], best[1]));
}

static void
evaluate (Einsum *self)
{
  VastLabels output = self->notation.output;

  for (gsize term = 0; term < self->n_terms; term++)
    {
      take_diagonals (self, term);
      drop_broadcast_axes (self, term);
      convert (self, term);
    }

  gboolean is_view = self->n_terms == 1 && count (self->notation.inputs[0]) == count (output);

  while (self->n_terms > 1 && self->error == NULL)
    contract_best_pair (self);
  if (self->error != NULL)
    return;
  sum_all_but (self, 0, output);

  gboolean is_in_order = g_str_equal (self->notation.inputs[0].text, output.text);

  if (is_view || !is_in_order)
    align (self, 0, output);
  if (!is_view && !is_in_order)
    replace (self, 0, vast_astype (self->arrays[0], self->dtype, &self->error), output);
}

/**
 * vast_einsum:
 * @subscripts: as in NumPy, such as "ij,jk->ik" or "...ii"
 * @arrays: (array length=n_arrays): the operands
 * @n_arrays: their number, from 1 to 64
 * @error: return location for an error
 *
 * Sums products in Einstein's notation. It contracts a pair of operands at a time, in an order that keeps
 * the partial results small, and a pair that is a product of matrices goes to [func@Vast.matmul].
 *
 * Returns: (transfer full): a new array, or a view if there is one operand and nothing is summed
 */
VastArray *
vast_einsum (const gchar *subscripts, VastArray **arrays, gsize n_arrays, GError **error)
{
  Einsum self = { .n_terms = n_arrays, .dtype = VAST_DTYPE_BOOL };

  if (vast_error_is_set (error))
    return NULL;
  if (vast_notation_init (&self.notation, subscripts, arrays, n_arrays, &self.error))
    {
      for (gsize i = 0; i < n_arrays; i++)
        {
          self.arrays[i] = g_object_ref (arrays[i]);
          self.dtype = vast_dtype_promote (self.dtype, arrays[i]->dtype);
        }
      evaluate (&self);
    }
  if (self.error == NULL)
    return self.arrays[0];
  for (gsize i = 0; i < G_N_ELEMENTS (self.arrays); i++)
    g_clear_object (&self.arrays[i]);
  g_propagate_prefixed_error (error, self.error, "einsum: ");
  return NULL;
}
