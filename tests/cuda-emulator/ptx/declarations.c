/* Scopes, and the declarations of registers, parameters and variables. */

#include "ptx/parser.h"

#define MAX_FRAME_SIZE (512 << 10)

typedef struct
{
  const char *name;
  Type type;
  guint64 alignment;
  guint64 size; /* 0 for an array of unstated length */
} Declaration;

void
parser_open_scope (Parser *self)
{
  g_ptr_array_add (self->scopes, g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free));
}

void
parser_close_scope (Parser *self)
{
  g_ptr_array_remove_index (self->scopes, self->scopes->len - 1);
}

void
parser_define (Parser *self, const char *name, SymbolKind kind, gint64 value)
{
  Symbol symbol = { kind, value };

  g_hash_table_insert (self->scopes->pdata[self->scopes->len - 1], g_strdup (name),
                       g_memdup2 (&symbol, sizeof symbol));
}

Symbol *
parser_look_up (const Parser *self, const char *name)
{
  Symbol *symbol = NULL;

  for (guint i = self->scopes->len; i > 0 && symbol == NULL; i--)
    symbol = g_hash_table_lookup (self->scopes->pdata[i - 1], name);
  return symbol;
}

/* After an error this gives the sink, so that the caller can go on. */
Symbol *
parser_take_symbol (Parser *self)
{
  const char *name = parser_take (self);
  Symbol *symbol = parser_look_up (self, name);

  if (symbol != NULL)
    return symbol;
  parser_fail (self, "the name “%s” is unknown", name);
  return parser_look_up (self, "_");
}

/* Notes what the current function refers to, which decides a kernel's shared memory. */
guint64
parser_use_address (Parser *self, const Symbol *symbol)
{
  Function *user = self->function;

  if (symbol->kind == SYMBOL_SHARED)
    {
      if (user != NULL)
        g_hash_table_add (user->shared_variables, GUINT_TO_POINTER (symbol->value));
      return (symbol->value + 1) << SHARED_SHIFT;
    }
  if (symbol->kind == SYMBOL_FUNCTION)
    {
      if (user != NULL)
        g_hash_table_add (user->callees, self->program->functions->pdata[symbol->value]);
      return FUNCTION_WINDOW + symbol->value;
    }
  return symbol->value;
}

/* An alignment after `.ptr` is that of the memory pointed to. */
static Declaration
read_declaration (Parser *self)
{
  Declaration declaration = { .type = { KIND_BITS, 8 }, .alignment = 1 };
  gboolean is_pointer = FALSE;

  while (*parser_peek (self, 0) == '.')
    {
      const char *word = parser_take (self) + 1;
      guint64 alignment = g_str_equal (word, "align") ? parser_take_integer (self) : 0;

      is_pointer |= g_str_equal (word, "ptr");
      if (!is_pointer && alignment != 0)
        declaration.alignment = alignment;
      else if (!is_pointer && !type_parse (word, &declaration.type))
        parser_fail (self, "the attribute “.%s” is unknown", word);
    }

  declaration.name = parser_take (self);
  declaration.size = declaration.type.bits / 8;
  declaration.alignment = MAX (declaration.alignment, declaration.size);
  while (parser_accept (self, "["))
    {
      declaration.size *= parser_is_at (self, "]") ? 0 : parser_take_integer (self);
      parser_expect (self, "]");
    }
  return declaration;
}

static Range
place (Parser *self, const Declaration *declaration, SymbolKind kind, guint32 *end)
{
  guint64 alignment = declaration->alignment;
  Range range = { (*end + alignment - 1) / alignment * alignment, declaration->size };

  if (range.offset + declaration->size > MAX_FRAME_SIZE)
    parser_fail (self, "“%s” is too large", declaration->name);
  *end = range.offset + range.size;
  parser_define (self, declaration->name, kind, range.offset);
  return range;
}

Range
parser_read_parameter (Parser *self)
{
  Function *function = self->function;

  parser_expect (self, ".param");

  Declaration declaration = read_declaration (self);

  return function->is_kernel
             ? place (self, &declaration, SYMBOL_ADDRESS, &function->parameters_size)
             : place (self, &declaration, SYMBOL_FRAME, &function->frame_size);
}

static void
read_frame_variable (Parser *self)
{
  do
    {
      Declaration declaration = read_declaration (self);

      place (self, &declaration, SYMBOL_FRAME, &self->function->frame_size);
    }
  while (parser_accept (self, ","));
  parser_expect (self, ";");
}

static void
read_registers (Parser *self)
{
  parser_take (self);
  while (parser_continues_until (self, ";"))
    {
      const char *name = parser_take (self);

      if (!parser_accept (self, "<"))
        {
          parser_define (self, name, SYMBOL_REGISTER, -1);
          continue;
        }
      for (guint count = parser_take_integer (self), i = 0; i < count; i++)
        {
          g_autofree char *numbered = g_strdup_printf ("%s%u", name, i);

          parser_define (self, numbered, SYMBOL_REGISTER, -1);
        }
      parser_expect (self, ">");
    }
}

static void
read_shared_variable (Parser *self)
{
  Declaration declaration = read_declaration (self);
  GArray *sizes = self->program->shared_sizes;
  guint32 size = MIN (declaration.size, MAX_SHARED_SIZE + 1);

  parser_define (self, declaration.name, SYMBOL_SHARED, size == 0 ? 0 : sizes->len);
  if (size > 0)
    g_array_append_val (sizes, size);
  parser_expect (self, ";");
}

static guint64
read_initial_address (Parser *self)
{
  gboolean is_wrapped = parser_accept (self, "generic") && parser_accept (self, "(");
  guint64 address = parser_use_address (self, parser_take_symbol (self));

  if (is_wrapped)
    parser_expect (self, ")");
  return address + (parser_accept (self, "+") ? parser_take_integer (self) : 0);
}

/* A packed structure holds a pointer as bytes, each written as a mask applied to the address. */
static guint64
read_initial_value (Parser *self, Type type)
{
  if (!parser_is_at_number (self))
    return read_initial_address (self);

  guint64 value = parser_take_number (self, type);

  if (value == 0 || !parser_accept (self, "("))
    return value;
  value = (read_initial_address (self) & value) >> __builtin_ctzll (value);
  parser_expect (self, ")");
  return value;
}

static void
read_initializer (Parser *self, const Declaration *declaration, guint8 *bytes)
{
  gsize size = declaration->type.bits / 8;

  for (gsize offset = 0; parser_continues_until (self, ";");)
    {
      if (parser_accept (self, "{") || parser_accept (self, "}"))
        continue;

      guint64 value = GUINT64_TO_LE (read_initial_value (self, declaration->type));

      if (offset + size > declaration->size)
        parser_fail (self, "“%s” has too many values", declaration->name);
      else
        memcpy (bytes + offset, &value, size);
      offset += size;
    }
}

static void
read_global_variable (Parser *self)
{
  Declaration declaration = read_declaration (self);
  Allocation *memory =
      allocation_new (ALLOCATION_VARIABLE, self->program->device, declaration.size);

  if (memory == NULL)
    {
      parser_fail (self, "cannot allocate “%s”", declaration.name);
      return;
    }

  guint8 *bytes = allocation_get_bytes (memory, memory->address, memory->size);

  memset (bytes, 0, memory->size);
  g_ptr_array_add (self->program->variables, memory);
  parser_define (self, declaration.name, SYMBOL_ADDRESS, (gint64) memory->address);
  if (parser_accept (self, "="))
    read_initializer (self, &declaration, bytes);
  else
    parser_expect (self, ";");
}

static void
skip_statement (Parser *self)
{
  parser_skip_past (self, ";");
}

static void
skip_section (Parser *self)
{
  parser_skip_past (self, "}");
}

gboolean
parser_accept_declaration (Parser *self)
{
  static const struct
  {
    const char *directive;
    void (*read) (Parser *self);
    gboolean needs_function;
  } readers[] = {
    { ".reg", read_registers, TRUE },
    { ".local", read_frame_variable, TRUE },
    { ".param", read_frame_variable, TRUE },
    { ".branchtargets", parser_read_branch_targets, TRUE },
    { ".callprototype", skip_statement, TRUE },
    { ".shared", read_shared_variable },
    { ".global", read_global_variable },
    { ".const", read_global_variable },
    { ".pragma", skip_statement },
    { ".section", skip_section },
    { ".file", parser_skip_line },
    { ".loc", parser_skip_line },
  };

  for (guint i = 0; i < G_N_ELEMENTS (readers); i++)
    if ((self->function != NULL || !readers[i].needs_function)
        && parser_accept (self, readers[i].directive))
      {
        readers[i].read (self);
        return TRUE;
      }
  return FALSE;
}
