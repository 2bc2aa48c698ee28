/* Python's expressions, by precedence climbing. A function that fails leaves in `culprit` the place that the
 * error is to name. */

#include "vast/formulas/formulas-private.h"
#include "vast/routines/routines.h"

#include <math.h>

#define MAX_DEPTH 100

typedef enum
{
  COMPARISON = 1,
  OR,
  XOR,
  AND,
  SHIFT,
  SUM,
  PRODUCT,
  PREFIX,
  POWER,
} Precedence;

typedef struct
{
  const gchar *sign;
  const gchar *routine;
  Precedence precedence;
} Operator;

static const Operator operators[] = {
  { "<", "less", COMPARISON },
  { "<=", "less_equal", COMPARISON },
  { ">", "greater", COMPARISON },
  { ">=", "greater_equal", COMPARISON },
  { "==", "equal", COMPARISON },
  { "!=", "not_equal", COMPARISON },
  { "|", "bitwise_or", OR },
  { "^", "bitwise_xor", XOR },
  { "&", "bitwise_and", AND },
  { "<<", "bitwise_left_shift", SHIFT },
  { ">>", "bitwise_right_shift", SHIFT },
  { "+", "add", SUM },
  { "-", "subtract", SUM },
  { "*", "multiply", PRODUCT },
  { "/", "divide", PRODUCT },
  { "//", "floor_divide", PRODUCT },
  { "%", "remainder", PRODUCT },
  { "@", "matmul", PRODUCT },
  { "+", "positive", PREFIX },
  { "-", "negative", PREFIX },
  { "~", "bitwise_invert", PREFIX },
  { "**", "pow", POWER },
};

typedef struct
{
  VastLexeme lexeme; /* the next */
  const gchar *culprit;
  guint depth;
  GHashTable *variables;
  VastDevice *device;
  GError *error;
} Parser;

static gboolean parse_expression (Parser *self, Precedence lowest, VastTerm *term);

static VastLexeme
advance (Parser *self)
{
  VastLexeme taken = self->lexeme;

  self->lexeme = vast_lexeme_read (taken.start + taken.length);
  return taken;
}

static gboolean
accept (Parser *self, const gchar *sign)
{
  return vast_lexeme_is (self->lexeme, sign) && advance (self).length > 0;
}

/* Notes where the error that has just been set belongs. */
static gboolean
blame (Parser *self, VastLexeme lexeme)
{
  self->culprit = lexeme.start;
  return FALSE;
}

#define fail_at(self, lexeme, code, ...) \
  (g_set_error (&(self)->error, VAST_ERROR, code, __VA_ARGS__), blame (self, lexeme))

static gboolean
refuse_lexeme (Parser *self, const gchar *expected)
{
  static const gchar *const advice[][2] = {
    { "and", "&" }, { "or", "|" },
    { "not", "~" }, { "if", "where(condition, a, b)" },
    { "=", "==" },  { ".", "a function, such as sum(x)," },
  };
  VastLexeme lexeme = self->lexeme;

  for (gsize i = 0; i < G_N_ELEMENTS (advice); i++)
    if (vast_lexeme_is (lexeme, advice[i][0]))
      return fail_at (self, lexeme, VAST_ERROR_FORMAT, "a formula has %s in place of '%s'",
                      advice[i][1], advice[i][0]);
  if (lexeme.kind == VAST_LEXEME_END)
    return fail_at (self, lexeme, VAST_ERROR_FORMAT, "%s is missing at the end", expected);
  return fail_at (self, lexeme, VAST_ERROR_FORMAT, "%s is expected, not '%.*s'", expected,
                  lexeme.length, lexeme.start);
}

static const Operator *
find_operator (VastLexeme lexeme, gboolean is_prefix)
{
  for (gsize i = 0; lexeme.kind == VAST_LEXEME_SIGN && i < G_N_ELEMENTS (operators); i++)
    if ((operators[i].precedence == PREFIX) == is_prefix
        && vast_lexeme_is (lexeme, operators[i].sign))
      return &operators[i];
  return NULL;
}

/* Replaces @term, which may be among the operands. */
static gboolean
set_result (Parser *self, VastLexeme lexeme, VastArray *result, VastTerm *term)
{
  vast_term_clear (term);
  term->array = result;
  return result != NULL || blame (self, lexeme);
}

static gboolean
call (Parser *self, VastLexeme lexeme, const gchar *name, const VastTerm *operands, guint count,
      VastTerm *term)
{
  return set_result (self, lexeme,
                     vast_call_by_name (name, operands, count, self->device, &self->error), term);
}

static gchar *
parse_keyword (Parser *self)
{
  VastLexeme name = self->lexeme;

  if (name.kind != VAST_LEXEME_NAME
      || !vast_lexeme_is (vast_lexeme_read (name.start + name.length), "="))
    return NULL;
  advance (self);
  advance (self);
  return g_strndup (name.start, name.length);
}

/* Parses up to the closing bracket. @has_comma is NULL for the arguments of a call. */
static gboolean
parse_items (Parser *self, const gchar *closing, GArray *items, gboolean *has_comma)
{
  gboolean needs_keyword = FALSE;

  while (!accept (self, closing))
    {
      g_autofree gchar *keyword = has_comma == NULL ? parse_keyword (self) : NULL;

      if (needs_keyword && keyword == NULL)
        return refuse_lexeme (self, "a keyword");
      needs_keyword = keyword != NULL;
      g_array_set_size (items, items->len + 1);

      VastTerm *item = &g_array_index (items, VastTerm, items->len - 1);

      if (!parse_expression (self, COMPARISON, item))
        return FALSE;
      item->keyword = g_steal_pointer (&keyword);
      if (!accept (self, ","))
        return accept (self, closing) || refuse_lexeme (self, *closing == ')' ? "')'" : "']'");
      if (has_comma != NULL)
        *has_comma = TRUE;
    }
  return TRUE;
}

static gboolean
parse_brackets (Parser *self, gboolean is_list, VastTerm *term)
{
  g_autoptr (GArray) items = vast_terms_new ();
  gboolean has_comma = FALSE;

  if (!parse_items (self, is_list ? "]" : ")", items, &has_comma))
    return FALSE;
  if (is_list || has_comma || items->len == 0)
    term->items = g_steal_pointer (&items);
  else
    {
      *term = g_array_index (items, VastTerm, 0);
      g_array_index (items, VastTerm, 0) = (VastTerm){ NULL };
    }
  return TRUE;
}

static VastArray *
find_value (const Parser *self, const gchar *name)
{
  static const struct
  {
    const gchar *name;
    gdouble value;
  } constants[] = { { "pi", G_PI }, { "e", G_E }, { "inf", INFINITY }, { "nan", NAN } };
  VastArray *variable = g_hash_table_lookup (self->variables, name);

  if (variable != NULL)
    return g_object_ref (variable);
  for (gsize i = 0; i < G_N_ELEMENTS (constants); i++)
    if (g_str_equal (name, constants[i].name))
      return vast_array_new_double (constants[i].value);
  return g_str_equal (name, "True") || g_str_equal (name, "False")
             ? vast_array_new_boolean (*name == 'T')
             : NULL;
}

static gboolean
parse_name (Parser *self, VastTerm *term)
{
  VastLexeme lexeme = advance (self);
  g_autofree gchar *name = g_strndup (lexeme.start, lexeme.length);

  if (accept (self, "("))
    {
      g_autoptr (GArray) arguments = vast_terms_new ();

      return parse_items (self, ")", arguments, NULL)
             && call (self, lexeme, name, (VastTerm *) arguments->data, arguments->len, term);
    }
  if ((term->array = find_value (self, name)) != NULL || g_str_equal (name, "None"))
    return TRUE;
  if (vast_dtype_from_name (name) == VAST_DTYPE_INVALID)
    return fail_at (self, lexeme, VAST_ERROR_VALUE, "there is no array or number '%s'", name);
  term->text = g_steal_pointer (&name);
  return TRUE;
}

static gboolean
parse_atom (Parser *self, VastTerm *term)
{
  VastLexeme lexeme = self->lexeme;
  VastScalar number;

  if (accept (self, "(") || accept (self, "["))
    return parse_brackets (self, *lexeme.start == '[', term);
  if (lexeme.kind == VAST_LEXEME_NAME && !vast_lexeme_is (lexeme, "not"))
    return parse_name (self, term);
  if (lexeme.kind == VAST_LEXEME_TEXT)
    term->text = g_strndup (lexeme.start + 1, lexeme.length - 2);
  else if (lexeme.kind != VAST_LEXEME_NUMBER)
    return refuse_lexeme (self, "a value");
  else if (vast_lexeme_to_scalar (lexeme, &number, &self->error))
    term->array = vast_array_new_weak (number);
  else
    return blame (self, lexeme);
  advance (self);
  return TRUE;
}

/* An index holds no brackets, and has a parser of its own. */
static gboolean
parse_index (Parser *self, VastTerm *term)
{
  VastLexeme opening = self->lexeme;
  const gchar *closing = strchr (opening.start, ']');

  if (closing == NULL)
    return fail_at (self, opening, VAST_ERROR_FORMAT, "the '[' is never closed");
  if (term->array == NULL)
    return fail_at (self, opening, VAST_ERROR_TYPE, "only an array takes an index");

  g_autofree gchar *index = g_strndup (opening.start + 1, closing - opening.start - 1);

  self->lexeme = vast_lexeme_read (closing + 1);
  return set_result (self, opening, vast_array_index (term->array, index, &self->error), term);
}

static gboolean
parse_operand (Parser *self, VastTerm *term)
{
  const Operator *prefix = find_operator (self->lexeme, TRUE);

  if (prefix != NULL)
    {
      VastLexeme lexeme = advance (self);

      return parse_expression (self, PREFIX, term)
             && call (self, lexeme, prefix->routine, term, 1, term);
    }
  if (!parse_atom (self, term))
    return FALSE;
  while (vast_lexeme_is (self->lexeme, "["))
    if (!parse_index (self, term))
      return FALSE;
  return TRUE;
}

/* Applies to @term the operators that follow it, as long as they bind as tightly as @lowest. */
static gboolean
parse_operators (Parser *self, Precedence lowest, VastTerm *term)
{
  gboolean has_compared = FALSE;
  const Operator *infix;

  while ((infix = find_operator (self->lexeme, FALSE)) != NULL && infix->precedence >= lowest)
    {
      VastLexeme lexeme = advance (self);
      g_auto (VastTerm) right = { NULL };

      if (has_compared)
        return fail_at (self, lexeme, VAST_ERROR_FORMAT,
                        "comparisons of arrays do not chain; write (a < b) & (b < c)");
      has_compared = infix->precedence == COMPARISON;
      if (!parse_expression (self, MIN (infix->precedence + 1, POWER), &right)
          || !call (self, lexeme, infix->routine, (VastTerm[]){ *term, right }, 2, term))
        return FALSE;
    }
  return TRUE;
}

static gboolean
parse_expression (Parser *self, Precedence lowest, VastTerm *term)
{
  if (self->depth++ > MAX_DEPTH)
    return fail_at (self, self->lexeme, VAST_ERROR_FORMAT,
                    "the formula is nested deeper than the limit of %d", MAX_DEPTH);

  gboolean succeeded = parse_operand (self, term) && parse_operators (self, lowest, term);

  self->depth--;
  return succeeded;
}

static gboolean
parse_formula (Parser *self, VastTerm *term)
{
  VastLexeme first = self->lexeme;

  if (!parse_expression (self, COMPARISON, term))
    return FALSE;
  if (self->lexeme.kind != VAST_LEXEME_END)
    return refuse_lexeme (self, "an operator");
  return term->array != NULL
         || fail_at (self, first, VAST_ERROR_TYPE, "the formula gives no array or number");
}

static void
name_place (GError **error, const gchar *formula, const gchar *place)
{
  const gchar *line = formula;
  guint number = 1;

  for (const gchar *c = formula; c < place; c++)
    if (*c == '\n')
      {
        line = c + 1;
        number++;
      }

  glong column = g_utf8_pointer_to_offset (line, place) + 1;

  if (number > 1)
    g_prefix_error (error, "line %u, column %ld of the formula: ", number, column);
  else
    g_prefix_error (error, "column %ld of the formula: ", column);
}

VastArray *
vast_parse_and_evaluate (const gchar *formula, GHashTable *variables, VastDevice *device,
                         GError **error)
{
  Parser parser = { vast_lexeme_read (formula), formula, 0, variables, device };
  g_auto (VastTerm) term = { NULL };

  if (parse_formula (&parser, &term))
    return g_steal_pointer (&term.array);
  name_place (&parser.error, formula, parser.culprit);
  g_propagate_error (error, parser.error);
  return NULL;
}
