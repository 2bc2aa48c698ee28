/* Matches the dotted words of an opcode against the instruction set. */

#include "ptx/instruction.h"

static const struct
{
  const char *word;
  Type type;
} types[] = {
  { "b8", { KIND_BITS, 8 } },       { "b16", { KIND_BITS, 16 } },
  { "b32", { KIND_BITS, 32 } },     { "b64", { KIND_BITS, 64 } },
  { "u8", { KIND_UNSIGNED, 8 } },   { "u16", { KIND_UNSIGNED, 16 } },
  { "u32", { KIND_UNSIGNED, 32 } }, { "u64", { KIND_UNSIGNED, 64 } },
  { "s8", { KIND_SIGNED, 8 } },     { "s16", { KIND_SIGNED, 16 } },
  { "s32", { KIND_SIGNED, 32 } },   { "s64", { KIND_SIGNED, 64 } },
  { "f16", { KIND_HALF, 16 } },     { "f32", { KIND_SINGLE, 32 } },
  { "f64", { KIND_DOUBLE, 64 } },   { "pred", { KIND_PREDICATE, 1 } },
};

static const struct
{
  const char *words;
  Group group;
  guint8 value;
} modifiers[] = {
  { "approx.full.uni.aligned.nc.ca.cg.cs.lu.cv.wb.wt.weak.cta.gl.gpu.sys.sc", GROUP_HINT, TRUE },
  { "volatile.relaxed.acquire.release.acq_rel", GROUP_ORDERED, TRUE },
  { "rn", GROUP_ROUNDING, ROUND_NEAREST },
  { "rz", GROUP_ROUNDING, ROUND_ZERO },
  { "rm", GROUP_ROUNDING, ROUND_DOWN },
  { "rp", GROUP_ROUNDING, ROUND_UP },
  { "rni", GROUP_INTEGRAL, ROUND_NEAREST },
  { "rzi", GROUP_INTEGRAL, ROUND_ZERO },
  { "rmi", GROUP_INTEGRAL, ROUND_DOWN },
  { "rpi", GROUP_INTEGRAL, ROUND_UP },
  { "ftz", GROUP_FLUSH, TRUE },
  { "sat", GROUP_SATURATE, TRUE },
  { "cc", GROUP_CARRY, TRUE },
  { "eq", GROUP_COMPARISON, EQUAL },
  { "ne", GROUP_COMPARISON, LESS | GREATER },
  { "lt.lo", GROUP_COMPARISON, LESS },
  { "le.ls", GROUP_COMPARISON, LESS | EQUAL },
  { "gt.hi", GROUP_COMPARISON, GREATER },
  { "ge.hs", GROUP_COMPARISON, GREATER | EQUAL },
  { "equ", GROUP_COMPARISON, UNORDERED | EQUAL },
  { "neu", GROUP_COMPARISON, UNORDERED | LESS | GREATER },
  { "ltu", GROUP_COMPARISON, UNORDERED | LESS },
  { "leu", GROUP_COMPARISON, UNORDERED | LESS | EQUAL },
  { "gtu", GROUP_COMPARISON, UNORDERED | GREATER },
  { "geu", GROUP_COMPARISON, UNORDERED | GREATER | EQUAL },
  { "num", GROUP_COMPARISON, LESS | EQUAL | GREATER },
  { "nan", GROUP_COMPARISON, UNORDERED },
  { "and", GROUP_COMBINATION, COMBINE_AND },
  { "or", GROUP_COMBINATION, COMBINE_OR },
  { "xor", GROUP_COMBINATION, COMBINE_XOR },
  { "global.const", GROUP_SPACE, SPACE_GLOBAL },
  { "shared.shared::cta", GROUP_SPACE, SPACE_SHARED },
  { "local", GROUP_SPACE, SPACE_LOCAL },
  { "param.param::entry.param::func", GROUP_SPACE, SPACE_PARAMETER },
  { "v2", GROUP_VECTOR, 2 },
  { "v4", GROUP_VECTOR, 4 },
  { "add", GROUP_ATOMIC, ATOMIC_ADD },
  { "min", GROUP_ATOMIC, ATOMIC_MINIMUM },
  { "max", GROUP_ATOMIC, ATOMIC_MAXIMUM },
  { "inc", GROUP_ATOMIC, ATOMIC_INCREMENT },
  { "dec", GROUP_ATOMIC, ATOMIC_DECREMENT },
  { "and", GROUP_ATOMIC, ATOMIC_AND },
  { "or", GROUP_ATOMIC, ATOMIC_OR },
  { "xor", GROUP_ATOMIC, ATOMIC_XOR },
  { "exch", GROUP_ATOMIC, ATOMIC_EXCHANGE },
  { "cas", GROUP_ATOMIC, ATOMIC_COMPARE_AND_SWAP },
};

static const Operation *const tables[] = {
  integer_operations, float_operations,   conversion_operations,
  memory_operations,  control_operations, collective_operations,
};

gboolean
type_parse (const char *word, Type *type)
{
  for (guint i = 0; i < G_N_ELEMENTS (types); i++)
    if (g_str_equal (word, types[i].word))
      {
        *type = types[i].type;
        return TRUE;
      }
  return FALSE;
}

static gboolean
has_word (const char *dotted, const char *word)
{
  gsize length = strlen (word);

  for (const char *at = dotted; *at != '\0'; at += *at == '.')
    {
      gsize span = strcspn (at, ".");

      if (span == length && strncmp (at, word, length) == 0)
        return TRUE;
      at += span;
    }
  return FALSE;
}

static gboolean
apply_modifier (const char *word, guint groups, Instruction *instruction)
{
  for (guint i = 0; i < G_N_ELEMENTS (modifiers); i++)
    if (groups >> modifiers[i].group & 1 && has_word (modifiers[i].words, word))
      {
        instruction->modifiers[modifiers[i].group] = modifiers[i].value;
        return TRUE;
      }
  return FALSE;
}

static gboolean
try_operation (const Operation *operation, char **words, Instruction *instruction)
{
  if (!g_str_has_prefix (operation->words, words[0]))
    return FALSE;

  g_auto (GStrv) required = g_strsplit (operation->words, ".", -1);

  for (guint i = 0; required[i] != NULL; i++)
    if (!g_strv_contains ((const char *const *) words, required[i]))
      return FALSE;

  *instruction = (Instruction){
    .run = operation->run,
    .source = { KIND_NONE },
    .variant = operation->variant,
  };
  for (guint i = 0; words[i] != NULL; i++)
    if (type_parse (words[i], &instruction->source))
      instruction->type = instruction->type.bits == 0 ? instruction->source : instruction->type;
    else if (!has_word (operation->words, words[i])
             && !apply_modifier (words[i], operation->groups, instruction))
      return FALSE;
  return (instruction->source.kind & operation->source_kinds) != 0;
}

const Operation *
opcode_decode (const char *opcode, Instruction *instruction)
{
  g_auto (GStrv) words = g_strsplit (opcode, ".", -1);

  for (guint i = 0; i < G_N_ELEMENTS (tables) && words[0] != NULL; i++)
    for (const Operation *operation = tables[i]; operation->words != NULL; operation++)
      if (try_operation (operation, words, instruction))
        return operation;
  return NULL;
}
