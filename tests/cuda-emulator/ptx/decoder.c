/* Turns a PTX statement into instructions whose operands are all registers. */

#include "ptx/parser.h"

typedef struct
{
  const Operation *operation;
  Instruction instruction;
} Decoded;

static Decoded
decode (Parser *self, const char *opcode)
{
  Decoded *decoded = g_hash_table_lookup (self->opcodes, opcode);

  if (decoded == NULL)
    {
      decoded = g_new0 (Decoded, 1);
      decoded->operation = opcode_decode (opcode, &decoded->instruction);
      g_hash_table_insert (self->opcodes, g_strdup (opcode), decoded);
    }
  if (decoded->operation == NULL)
    parser_fail (self, "the instruction “%s” is unknown", opcode);
  return *decoded;
}

static void
append (Parser *self, Instruction instruction)
{
  instruction.line = parser_get_line (self);
  g_array_append_val (self->function->code, instruction);
}

void
parser_emit (Parser *self, const char *opcode, gint32 result, gint32 a, gint32 b)
{
  Instruction instruction = decode (self, opcode).instruction;

  instruction.operands[0] = result;
  instruction.operands[1] = a;
  instruction.operands[2] = b;
  append (self, instruction);
}

/* Makes the next instruction lead to the label that the parser is at. */
static void
read_target (Parser *self)
{
  Jump jump = { self->function->code->len, parser_take (self) };

  g_array_append_val (self->jumps, jump);
}

/* Makes the branch at @index lead to the next instruction. */
static void
land (Parser *self, guint index)
{
  GArray *code = self->function->code;

  g_array_index (code, Instruction, index).offset = code->len - index;
}

static gint32
add_register (Parser *self)
{
  return (gint32) self->function->n_registers++;
}

static gint32
add_constant (Parser *self, guint64 value)
{
  gint32 index = GPOINTER_TO_INT (g_hash_table_lookup (self->constants, (gpointer) value));

  if (index == 0)
    {
      g_array_prepend_val (self->function->constants, value);
      index = -(gint32) self->function->constants->len;
      g_hash_table_insert (self->constants, (gpointer) value, GINT_TO_POINTER (index));
    }
  return index;
}

static gint32
emit_temporary (Parser *self, const char *opcode, gint32 a, gint32 b)
{
  gint32 result = add_register (self);

  parser_emit (self, opcode, result, a, b);
  return result;
}

static gint32
use_register (Parser *self, Symbol *symbol)
{
  if (symbol->value < 0)
    symbol->value = add_register (self);
  return (gint32) symbol->value;
}

static guint64
read_displacement (Parser *self)
{
  return parser_accept (self, "+") || parser_is_at (self, "-") ? parser_take_integer (self) : 0;
}

static gint32
read_value (Parser *self, Type type)
{
  if (parser_is_at_number (self))
    return add_constant (self, parser_take_number (self, type));

  gboolean is_negated = parser_accept (self, "!");
  Symbol *symbol = parser_take_symbol (self);

  if (is_negated)
    return emit_temporary (self, "not.pred", use_register (self, symbol), 0);
  if (symbol->kind == SYMBOL_REGISTER)
    return use_register (self, symbol);

  gint32 address =
      add_constant (self, parser_use_address (self, symbol) + read_displacement (self));

  return symbol->kind == SYMBOL_FRAME ? emit_temporary (self, "add.u64", REGISTER_FRAME, address)
                                      : address;
}

/* The parameters of calls live in the frame, so only a kernel's own are in the parameter space. */
static void
read_address (Parser *self, Instruction *instruction)
{
  const Symbol *symbol = parser_look_up (self, parser_peek (self, 0));

  if (symbol != NULL && symbol->kind == SYMBOL_FRAME)
    {
      instruction->base = REGISTER_FRAME;
      instruction->offset = parser_take_symbol (self)->value;
      instruction->modifiers[GROUP_SPACE] = SPACE_LOCAL;
    }
  else
    {
      instruction->base = read_value (self, (Type){ KIND_UNSIGNED, 64 });
      if (symbol != NULL && symbol->kind == SYMBOL_SHARED)
        instruction->modifiers[GROUP_SPACE] = SPACE_SHARED;
      else if (instruction->modifiers[GROUP_SPACE] == SPACE_PARAMETER && !self->function->is_kernel)
        instruction->modifiers[GROUP_SPACE] = SPACE_LOCAL;
    }
  instruction->offset += (gint64) read_displacement (self);
  parser_expect (self, "]");
}

static guint
count_operands (const Decoded *decoded)
{
  const guint8 *modifiers = decoded->instruction.modifiers;

  return decoded->operation->n_operands + MAX (modifiers[GROUP_VECTOR], 1) - 1
         + (modifiers[GROUP_COMBINATION] != 0)
         + (modifiers[GROUP_ATOMIC] == ATOMIC_COMPARE_AND_SWAP);
}

static void
read_operands (Parser *self, const char *opcode, Decoded *decoded)
{
  Instruction *instruction = &decoded->instruction;
  guint count = 0;

  while (count <= MAX_OPERANDS && parser_continues_until (self, ";"))
    {
      if (parser_accept (self, "{") || parser_accept (self, "}"))
        continue;
      if (parser_accept (self, "["))
        read_address (self, instruction);
      else if (parser_accept (self, "|"))
        instruction->second_result = read_value (self, instruction->source);
      else if (count++ < MAX_OPERANDS)
        instruction->operands[count - 1] = read_value (self, instruction->source);
    }
  if (count != count_operands (decoded))
    parser_fail (self, "the instruction “%s” is unknown with %u operands", opcode, count);
}

/* Flushing concerns single precision, unless the instruction has no other type than double. */
static const char *
choose_flush (const Instruction *instruction, Type side)
{
  if (!instruction->modifiers[GROUP_FLUSH])
    return NULL;
  if (side.kind == KIND_SINGLE)
    return "flush.f32";
  return instruction->type.kind == KIND_DOUBLE && instruction->source.kind == KIND_DOUBLE
             ? "flush.f64"
             : NULL;
}

static void
append_with_modifiers (Parser *self, const Decoded *decoded)
{
  static const char *const directed[] = {
    [ROUND_ZERO] = "round.rz",
    [ROUND_DOWN] = "round.rm",
    [ROUND_UP] = "round.rp",
  };
  Instruction instruction = decoded->instruction;
  const char *rounding = directed[instruction.modifiers[GROUP_ROUNDING]];
  const char *flush_source = choose_flush (&instruction, instruction.source);
  const char *flush_result = choose_flush (&instruction, instruction.type);
  gint32 result = instruction.operands[0];

  for (guint i = 1; flush_source != NULL && i < decoded->operation->n_operands; i++)
    instruction.operands[i] = emit_temporary (self, flush_source, instruction.operands[i], 0);

  if (rounding != NULL)
    parser_emit (self, rounding, 0, 0, 0);
  append (self, instruction);
  if (rounding != NULL)
    parser_emit (self, "round.rn", 0, 0, 0);

  if (flush_result != NULL && !instruction.modifiers[GROUP_COMPARISON])
    parser_emit (self, flush_result, result, result, 0);
  if (instruction.modifiers[GROUP_SATURATE] && instruction.type.kind & KINDS_FLOAT)
    {
      g_autofree char *saturate = g_strdup_printf ("saturate.f%u", instruction.type.bits);

      parser_emit (self, saturate, result, result, 0);
    }
}

static Instruction
read_argument (Parser *self)
{
  const Symbol *symbol = parser_take_symbol (self);

  if (symbol->kind != SYMBOL_FRAME)
    parser_fail (self, "a call passes something other than a parameter");
  return (Instruction){ .offset = symbol->value };
}

static void
read_call (Parser *self, Instruction call)
{
  Instruction result = { .offset = -1 };

  if (parser_accept (self, "("))
    {
      result = read_argument (self);
      parser_expect (self, ")");
      parser_expect (self, ",");
    }

  call.operands[0] = read_value (self, (Type){ KIND_UNSIGNED, 64 });
  self->function->calls_indirectly |= call.operands[0] >= 0;

  GArray *code = self->function->code;
  guint index = code->len;

  append (self, call);
  append (self, result);
  if (parser_accept (self, ",") && parser_accept (self, "("))
    while (parser_continues_until (self, ")"))
      append (self, read_argument (self));
  g_array_index (code, Instruction, index).operands[1] = (gint32) (code->len - index - 2);
  parser_skip_past (self, ";");
}

static void
read_branch (Parser *self, Decoded *decoded)
{
  if (decoded->operation->n_operands > 0)
    {
      decoded->instruction.operands[0] = read_value (self, (Type){ KIND_UNSIGNED, 32 });
      parser_expect (self, ",");
    }
  read_target (self);
  append (self, decoded->instruction);
  parser_expect (self, ";");
}

void
parser_read_branch_targets (Parser *self)
{
  guint start = self->function->code->len;

  parser_emit (self, "bra", 0, 0, 0);
  while (parser_continues_until (self, ";"))
    {
      read_target (self);
      parser_emit (self, "bra", 0, 0, 0);
    }
  land (self, start);
}

/* A `mov` with a vector on one side packs or unpacks. Returns NULL for any other statement. */
static char *
rename_vector_move (const Parser *self, const char *opcode)
{
  guint brace = parser_is_at (self, "{") ? 0 : 2;

  if (!g_str_has_prefix (opcode, "mov.") || !g_str_equal (parser_peek (self, brace), "{"))
    return NULL;
  return g_strdup_printf ("%s.v%d%s", brace == 0 ? "unpack" : "pack",
                          g_str_equal (parser_peek (self, brace + 4), "}") ? 2 : 4,
                          opcode + strlen ("mov"));
}

static void
read_unguarded (Parser *self)
{
  const char *opcode = parser_take (self);
  g_autofree char *renamed = rename_vector_move (self, opcode);
  Decoded decoded = decode (self, renamed != NULL ? renamed : opcode);

  if (decoded.operation == NULL)
    return;
  if (g_str_has_prefix (opcode, "call"))
    read_call (self, decoded.instruction);
  else if (g_str_has_prefix (opcode, "bra") || g_str_has_prefix (opcode, "brx"))
    read_branch (self, &decoded);
  else
    {
      read_operands (self, opcode, &decoded);
      append_with_modifiers (self, &decoded);
    }
}

/* A guard becomes a branch over the instruction, unless that is itself a branch. */
void
parser_read_instruction (Parser *self)
{
  if (!parser_accept (self, "@"))
    {
      read_unguarded (self);
      return;
    }

  gboolean is_negated = parser_accept (self, "!");
  gint32 guard = read_value (self, (Type){ KIND_PREDICATE, 1 });
  guint start = self->function->code->len;

  if (parser_accept (self, "bra") || parser_accept (self, "bra.uni"))
    {
      read_target (self);
      parser_emit (self, is_negated ? "unless" : "if", guard, 0, 0);
      parser_expect (self, ";");
      return;
    }
  parser_emit (self, is_negated ? "if" : "unless", guard, 0, 0);
  read_unguarded (self);
  land (self, start);
}
