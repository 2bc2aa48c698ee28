/* Reads a PTX module and its functions. */

#include "ptx/parser.h"

/* Shared variables start at multiples of this, which aligns any element for the host. */
#define SHARED_GRANULE 8

static const struct
{
  const char *name;
  FixedRegister index;
} fixed_registers[] = {
  { "_", REGISTER_SINK },
  { "%tid.x", REGISTER_THREAD },
  { "%tid.y", REGISTER_THREAD + 1 },
  { "%tid.z", REGISTER_THREAD + 2 },
  { "%ctaid.x", REGISTER_BLOCK },
  { "%ctaid.y", REGISTER_BLOCK + 1 },
  { "%ctaid.z", REGISTER_BLOCK + 2 },
  { "%ntid.x", REGISTER_BLOCK_SIZE },
  { "%ntid.y", REGISTER_BLOCK_SIZE + 1 },
  { "%ntid.z", REGISTER_BLOCK_SIZE + 2 },
  { "%nctaid.x", REGISTER_GRID_SIZE },
  { "%nctaid.y", REGISTER_GRID_SIZE + 1 },
  { "%nctaid.z", REGISTER_GRID_SIZE + 2 },
  { "%laneid", REGISTER_LANE },
  { "%warpid", REGISTER_WARP },
  { "%dynamic_smem_size", REGISTER_DYNAMIC_SHARED_SIZE },
};

static Function *
function_new (void)
{
  Function *self = g_new0 (Function, 1);

  self->code = g_array_new (FALSE, FALSE, sizeof (Instruction));
  self->constants = g_array_new (FALSE, FALSE, sizeof (guint64));
  self->parameters = g_array_new (FALSE, FALSE, sizeof (Range));
  self->callees = g_hash_table_new (NULL, NULL);
  self->shared_variables = g_hash_table_new (NULL, NULL);
  self->n_registers = N_FIXED_REGISTERS;
  self->max_threads = MAX_BLOCK_THREADS;
  return self;
}

static void
function_free (gpointer data)
{
  Function *self = data;

  g_array_unref (self->code);
  g_array_unref (self->constants);
  g_array_unref (self->parameters);
  g_hash_table_unref (self->callees);
  g_hash_table_unref (self->shared_variables);
  g_free (self->shared_layout);
  g_free (self->name);
  g_free (self);
}

/* Resolves the jumps from @first on that lead to a label of the innermost scope. */
static void
resolve_jumps (Parser *self, guint first)
{
  GHashTable *scope = self->scopes->pdata[self->scopes->len - 1];

  for (guint i = self->jumps->len; i > first && self->error == NULL; i--)
    {
      Jump jump = g_array_index (self->jumps, Jump, i - 1);
      const Symbol *label = g_hash_table_lookup (scope, jump.label);

      if (label == NULL || label->kind != SYMBOL_LABEL)
        continue;
      g_array_index (self->function->code, Instruction, jump.instruction).offset =
          label->value - jump.instruction;
      g_array_remove_index_fast (self->jumps, i - 1);
    }
}

static void
read_block (Parser *self)
{
  guint first_jump = self->jumps->len;

  parser_open_scope (self);
  while (parser_continues_until (self, "}"))
    {
      if (parser_accept (self, "{"))
        read_block (self);
      else if (g_str_equal (parser_peek (self, 1), ":"))
        {
          parser_define (self, parser_take (self), SYMBOL_LABEL, self->function->code->len);
          parser_take (self);
        }
      else if (!parser_accept (self, ";") && !parser_accept_declaration (self))
        parser_read_instruction (self);
    }
  resolve_jumps (self, first_jump);
  parser_close_scope (self);
}

static void
read_tuning_directive (Parser *self)
{
  static const char *const ignored[] = {
    ".minnctapersm", ".maxnctapersm", ".maxnreg", ".noreturn", NULL,
  };
  const char *directive = parser_take (self);
  guint32 numbers[3] = { 1, 1, 1 };

  for (guint i = 0; i < 3 && parser_is_at_number (self); i++)
    {
      numbers[i] = parser_take_integer (self);
      parser_accept (self, ",");
    }

  if (g_str_equal (directive, ".reqntid"))
    memcpy (self->function->required_block, numbers, sizeof numbers);
  if (g_str_equal (directive, ".reqntid") || g_str_equal (directive, ".maxntid"))
    self->function->max_threads = MIN (numbers[0] * numbers[1] * numbers[2], MAX_BLOCK_THREADS);
  else if (!g_strv_contains (ignored, directive))
    parser_fail (self, "the directive “%s” is unknown", directive);
}

static void
read_signature (Parser *self)
{
  Function *function = self->function;

  if (parser_accept (self, "("))
    {
      function->result = parser_read_parameter (self);
      parser_expect (self, ")");
    }
  function->name = g_strdup (parser_take (self));
  if (parser_accept (self, "("))
    while (parser_continues_until (self, ")"))
      {
        Range range = parser_read_parameter (self);

        g_array_append_val (function->parameters, range);
      }
  while (*parser_peek (self, 0) == '.')
    read_tuning_directive (self);
}

/* A definition fills in the function that a prototype made, which callers already refer to. */
static void
register_function (Parser *self)
{
  GPtrArray *functions = self->program->functions;
  Function *function = self->function;
  const Symbol *earlier = g_hash_table_lookup (self->scopes->pdata[0], function->name);

  if (earlier != NULL && earlier->kind == SYMBOL_FUNCTION)
    {
      Function *declared = functions->pdata[earlier->value];
      Function prototype = *declared;

      *declared = *function;
      *function = prototype;
      function_free (function);
      self->function = declared;
      return;
    }

  Symbol symbol = { SYMBOL_FUNCTION, functions->len };

  g_hash_table_insert (self->scopes->pdata[0], g_strdup (function->name),
                       g_memdup2 (&symbol, sizeof symbol));
  g_ptr_array_add (functions, function);
}

static void
read_function (Parser *self, gboolean is_kernel)
{
  self->function = function_new ();
  self->function->is_kernel = is_kernel;
  g_hash_table_remove_all (self->constants);
  parser_open_scope (self);
  read_signature (self);
  register_function (self);

  if (!parser_accept (self, ";"))
    {
      parser_expect (self, "{");
      read_block (self);
      parser_emit (self, "ret", 0, 0, 0);
      self->function->is_defined = TRUE;
    }
  if (self->jumps->len > 0)
    parser_fail (self, "the label “%s” is unknown", g_array_index (self->jumps, Jump, 0).label);
  parser_close_scope (self);
  self->function = NULL;
}

static void
read_module (Parser *self)
{
  static const char *const linkages[] = { ".visible", ".extern", ".weak", ".common", NULL };

  parser_expect (self, ".version");
  parser_take (self);
  parser_expect (self, ".target");

  const char *target = parser_take (self);

  self->program->target = g_ascii_strtoull (target + strcspn (target, "0123456789"), NULL, 10);
  parser_skip_line (self);
  parser_expect (self, ".address_size");
  parser_expect (self, "64");

  while (!parser_is_at (self, ""))
    {
      if (parser_accept_declaration (self))
        continue;

      const char *directive = parser_take (self);

      if (g_str_equal (directive, ".entry") || g_str_equal (directive, ".func"))
        read_function (self, g_str_equal (directive, ".entry"));
      else if (!g_strv_contains (linkages, directive))
        parser_fail (self, "the directive “%s” is unknown", directive);
    }
}

static void
collect_reachable (const Program *program, Function *function, GHashTable *reached)
{
  if (!g_hash_table_add (reached, function))
    return;
  for (guint i = 0; i < program->functions->len; i++)
    {
      Function *other = program->functions->pdata[i];

      if (g_hash_table_contains (function->callees, other)
          || (function->calls_indirectly && other->is_defined && !other->is_kernel))
        collect_reachable (program, other, reached);
    }
}

static void
lay_out_shared (const Program *program, Function *kernel, const Function *user)
{
  for (guint i = 1; i < program->shared_sizes->len; i++)
    if (kernel->shared_layout[i].size == 0
        && g_hash_table_contains (user->shared_variables, GUINT_TO_POINTER (i)))
      {
        guint32 size = g_array_index (program->shared_sizes, guint32, i);

        kernel->shared_layout[i] = (Range){ kernel->shared_size, size };
        kernel->shared_size += (size + SHARED_GRANULE - 1) / SHARED_GRANULE * SHARED_GRANULE;
      }
}

/* Returns why the kernel cannot run, or NULL. */
static char *
link_kernel (const Program *program, Function *kernel)
{
  g_autoptr (GHashTable) reached = g_hash_table_new (NULL, NULL);

  collect_reachable (program, kernel, reached);
  kernel->shared_layout = g_new0 (Range, program->shared_sizes->len);
  for (guint i = 0; i < program->functions->len; i++)
    {
      const Function *function = program->functions->pdata[i];

      if (!g_hash_table_contains (reached, function))
        continue;
      if (!function->is_defined)
        return g_strdup_printf ("%s needs the external function “%s”", kernel->name,
                                function->name);
      lay_out_shared (program, kernel, function);
    }

  if (kernel->shared_size > MAX_SHARED_SIZE)
    return g_strdup_printf ("%s has too much shared memory", kernel->name);
  if (kernel->parameters_size > MAX_PARAMETERS_SIZE)
    return g_strdup_printf ("%s has %u bytes of parameters", kernel->name, kernel->parameters_size);
  return NULL;
}

static char *
fill_program (Program *program, const char *ptx)
{
  g_autoptr (GStringChunk) strings = g_string_chunk_new (1 << 16);
  g_autoptr (GArray) tokens = g_array_new (FALSE, FALSE, sizeof (Token));
  g_autoptr (GArray) jumps = g_array_new (FALSE, FALSE, sizeof (Jump));
  g_autoptr (GPtrArray) scopes =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_hash_table_unref);
  g_autoptr (GHashTable) opcodes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GHashTable) constants = g_hash_table_new (NULL, NULL);
  Parser parser = {
    .strings = strings,
    .tokens = tokens,
    .program = program,
    .scopes = scopes,
    .opcodes = opcodes,
    .constants = constants,
    .jumps = jumps,
  };

  parser_split (&parser, ptx);
  parser_open_scope (&parser);
  parser_define (&parser, "WARP_SZ", SYMBOL_ADDRESS, WARP_SIZE);
  for (guint i = 0; i < G_N_ELEMENTS (fixed_registers); i++)
    parser_define (&parser, fixed_registers[i].name, SYMBOL_REGISTER, fixed_registers[i].index);
  read_module (&parser);
  return parser.error;
}

Program *
program_parse (const char *ptx, int device, char **message)
{
  Program *self = g_atomic_rc_box_new0 (Program);

  self->device = device;
  self->functions = g_ptr_array_new_with_free_func (function_free);
  self->variables = g_ptr_array_new_with_free_func ((GDestroyNotify) allocation_free);
  self->shared_sizes = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (guint32)), 1);

  *message = fill_program (self, ptx);
  for (guint i = 0; i < self->functions->len && *message == NULL; i++)
    {
      Function *function = self->functions->pdata[i];

      if (function->is_kernel)
        *message = link_kernel (self, function);
    }
  if (*message != NULL)
    g_clear_pointer (&self, program_unref);
  return self;
}

Program *
program_ref (Program *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
program_clear (gpointer data)
{
  Program *self = data;

  g_ptr_array_unref (self->functions);
  g_ptr_array_unref (self->variables);
  g_array_unref (self->shared_sizes);
}

void
program_unref (Program *self)
{
  g_atomic_rc_box_release_full (self, program_clear);
}
