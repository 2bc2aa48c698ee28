/* Evaluates the column of derivatives in the table of primitives. */

#include "vast/ir/formula-private.h"
#include "vast/routines/gradients/journal-private.h"

typedef struct
{
  VastTrace *trace;
  const gchar *text;
  VastDType dtype;
  VastOperandFunc get;
  gconstpointer data;
} Formula;

/* An operator comes before any other that it starts with. */
static const struct
{
  const gchar *text;
  gint precedence;
  VastPrimitive primitive;
} operators[] = {
  { "|", 1, VAST_PRIMITIVE_LOGICAL_OR },
  { "&", 2, VAST_PRIMITIVE_LOGICAL_AND },
  { "==", 3, VAST_PRIMITIVE_EQUAL },
  { "!=", 3, VAST_PRIMITIVE_NOT_EQUAL },
  { "<=", 3, VAST_PRIMITIVE_LESS_EQUAL },
  { "<", 3, VAST_PRIMITIVE_LESS },
  { ">=", 3, VAST_PRIMITIVE_GREATER_EQUAL },
  { ">", 3, VAST_PRIMITIVE_GREATER },
  { "+", 4, VAST_PRIMITIVE_ADD },
  { "-", 4, VAST_PRIMITIVE_SUBTRACT },
  { "*", 5, VAST_PRIMITIVE_MULTIPLY },
  { "/", 5, VAST_PRIMITIVE_DIVIDE },
};

static gboolean
accept (Formula *self, const gchar *token)
{
  self->text += strspn (self->text, " ");
  if (!g_str_has_prefix (self->text, token))
    return FALSE;
  self->text += strlen (token);
  return TRUE;
}

static VastPrimitive
find_primitive (const gchar *name, gsize length)
{
  for (VastPrimitive primitive = 0; primitive < VAST_PRIMITIVE_CAST; primitive++)
    {
      const gchar *own = vast_primitive_get_info (primitive)->name;

      if (strlen (own) == length && strncmp (own, name, length) == 0)
        return primitive;
    }
  g_assert_not_reached ();
}

static const VastValue *read_choice (Formula *self);

static const VastValue *
read_call (Formula *self, VastPrimitive primitive)
{
  const VastValue *operands[VAST_MAX_ARITY] = { NULL };

  for (gint i = 0; i < VAST_MAX_ARITY && accept (self, i == 0 ? "(" : ","); i++)
    operands[i] = read_choice (self);
  accept (self, ")");
  return vast_trace_apply (self->trace, primitive, operands[0], operands[1], operands[2]);
}

static const VastValue *
read_term (Formula *self)
{
  VastTrace *trace = self->trace;

  if (accept (self, "("))
    {
      const VastValue *inside = read_choice (self);

      accept (self, ")");
      return inside;
    }
  if (g_ascii_isdigit (self->text[*self->text == '-']))
    return CAST (NUMBER (g_ascii_strtod (self->text, (gchar **) &self->text)), self->dtype);
  if (accept (self, "-"))
    return OF (NEGATIVE, read_term (self));

  const gchar *name = self->text;
  gsize length = strspn (name, G_CSET_a_2_z G_CSET_DIGITS "_");

  self->text += length;
  return length > 1 ? read_call (self, find_primitive (name, length))
                    : self->get (*name == 'y' ? VAST_MAX_ARITY : *name - 'a', self->data);
}

static const VastValue *
read_operations (Formula *self, gint lowest)
{
  const VastValue *left = read_term (self);

  for (gsize i = 0; i < G_N_ELEMENTS (operators);)
    if (operators[i].precedence >= lowest && accept (self, operators[i].text))
      {
        const VastValue *right = read_operations (self, operators[i].precedence + 1);

        left = vast_trace_apply (self->trace, operators[i].primitive, left, right, NULL);
        i = 0;
      }
    else
      i++;
  return left;
}

static const VastValue *
read_choice (Formula *self)
{
  const VastValue *condition = read_operations (self, 0);

  if (!accept (self, "?"))
    return condition;

  const VastValue *first = read_choice (self);

  accept (self, ":");
  return VAST_WHERE (self->trace, condition, first, read_choice (self));
}

/* Reads a factor that is only this number. */
static gboolean
accept_constant (Formula *self, const gchar *number)
{
  Formula ahead = *self;

  if (!accept (&ahead, number))
    return FALSE;

  const gchar *rest = ahead.text;

  if (*rest != '\0' && *rest != ';' && !accept (&ahead, "if "))
    return FALSE;
  self->text = rest;
  return TRUE;
}

VastDerivative
vast_trace_derive (VastTrace *trace, VastPrimitive primitive, gint operand, VastDType dtype,
                   VastOperandFunc get, gconstpointer data)
{
  const VastPrimitiveInfo *info = vast_primitive_get_info (primitive);
  Formula self = { trace, primitive == VAST_PRIMITIVE_CAST ? "1" : info->derivative, dtype, get,
                   data };
  VastDerivative derivative = { FALSE };

  for (gint i = 0; self.text != NULL && i < operand; i++)
    if ((self.text = strchr (self.text, ';')) != NULL)
      self.text++;
  if (self.text == NULL)
    vast_trace_fail (trace, VAST_ERROR_NOT_SUPPORTED, "%s has no gradient", info->name);
  if (self.text == NULL || accept_constant (&self, "0"))
    return (VastDerivative){ .is_zero = TRUE };
  derivative.is_negative = accept_constant (&self, "-1");
  if (!derivative.is_negative && !accept_constant (&self, "1"))
    derivative.factor = read_choice (&self);
  if (accept (&self, "if "))
    derivative.condition = read_choice (&self);
  return derivative;
}

const VastValue *
vast_trace_chain (VastTrace *trace, const VastValue *cotangent, gboolean has_gaps,
                  VastDerivative derivative)
{
  const VastValue *factor = derivative.factor, *product;

  if (factor == NULL)
    product = derivative.is_negative ? OF (NEGATIVE, cotangent) : cotangent;
  else if (!has_gaps || (*factor->variable)->kind == VAST_STORAGE_SCALAR)
    product = TIMES (cotangent, factor);
  else if (!vast_dtype_is_complex (vast_value_promote (cotangent, factor)))
    product = OF2 (CHAIN, cotangent, factor);
  else
    {
      /* A finite factor stays, since the next derivative of the product may not be 0. */
      const VastValue *counts =
          OF2 (LOGICAL_OR, OF2 (NOT_EQUAL, cotangent, WHOLE (0)), OF (ISFINITE, factor));

      product = TIMES (cotangent, WHERE (counts, factor, WHOLE (0)));
    }
  return derivative.condition != NULL ? WHERE (derivative.condition, product, WHOLE (0)) : product;
}
