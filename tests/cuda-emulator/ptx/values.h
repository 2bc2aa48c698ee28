#pragma once

/* Between the bits in a register and the values that they stand for. */

#include "ptx/instruction.h"

#include <math.h>

typedef union
{
  guint32 bits;
  float value;
} Single;

typedef union
{
  guint64 bits;
  double value;
} Double;

static inline guint64
low_bits (guint count)
{
  return count >= 64 ? G_MAXUINT64 : ((guint64) 1 << count) - 1;
}

static inline guint64
extend (Type type, guint64 bits)
{
  guint unused = (64 - type.bits) & 63;

  return type.kind == KIND_SIGNED ? (guint64) ((gint64) (bits << unused) >> unused)
                                  : bits << unused >> unused;
}

/* Both values are extended. */
static inline gboolean
is_less (Type type, guint64 a, guint64 b)
{
  return type.kind == KIND_SIGNED ? (gint64) a < (gint64) b : a < b;
}

static inline guint64
read_bits (const Instruction *instruction, guint64 bits)
{
  return bits;
}

static inline guint64
read_integer (const Instruction *instruction, guint64 bits)
{
  return extend (instruction->source, bits);
}

static inline float
read_single (const Instruction *instruction, guint64 bits)
{
  return (Single){ .bits = bits }.value;
}

static inline double
read_double (const Instruction *instruction, guint64 bits)
{
  return (Double){ .bits = bits }.value;
}

static inline guint64
write_bits (guint64 bits)
{
  return bits;
}

/* Single-precision arithmetic on a GPU gives one NaN, whatever went in. */
static inline guint64
write_single (float value)
{
  return isnan (value) ? 0x7fffffff : (Single){ .value = value }.bits;
}

static inline guint64
write_double (double value)
{
  return (Double){ .value = value }.bits;
}

static inline guint64
combine (const Instruction *instruction, guint64 a, guint64 b)
{
  Combination how = instruction->modifiers[GROUP_COMBINATION];

  return how == 0 ? a : how == COMBINE_AND ? a & b : how == COMBINE_OR ? a | b : a ^ b;
}

/* Finishes `setp`, or `set` if the variant says so. */
static inline const Instruction *
conclude_comparison (const Instruction *self, guint64 *registers, Outcome outcome)
{
  guint64 holds = (self->modifiers[GROUP_COMPARISON] & outcome) != 0;
  guint64 other = registers[self->operands[3]] & 1;
  guint64 truth = self->variant && self->type.kind == KIND_SINGLE ? write_single (1) : G_MAXUINT64;

  registers[self->second_result] = combine (self, !holds, other);
  registers[self->operands[0]] = combine (self, holds, other) * truth;
  return self + 1;
}
