/* Integer and bitwise instructions. */

#include "ptx/machine.h"

#define BITWISE(name, expression) COMPUTE (name, read_bits, write_bits, expression)
#define INTEGER(name, expression) COMPUTE (name, read_integer, write_bits, expression)

typedef unsigned __int128 Wide;

typedef enum
{
  CARRY_IN = 1 << 0,
  HIGH_HALF = 1 << 1,
  CLAMP = 1 << 2,
  HALVES = 1 << 3,
} Variant;

static inline guint64
get_high_product (Type type, guint64 a, guint64 b)
{
  if (type.bits < 64)
    return a * b >> type.bits;
  return (type.kind == KIND_SIGNED ? (Wide) (gint64) a * (Wide) (gint64) b : (Wide) a * b) >> 64;
}

static inline guint64
get_product_24 (Type type, guint64 a, guint64 b)
{
  type.bits = 24;
  return extend (type, a) * extend (type, b);
}

/* A GPU does not trap on a zero divisor, and leaves the result unspecified. */
static inline guint64
get_quotient (Type type, guint64 a, guint64 b)
{
  if (b == 0)
    return JUNK_WORD;
  if (type.kind != KIND_SIGNED)
    return a / b;
  return (gint64) b == -1 ? -a : (guint64) ((gint64) a / (gint64) b);
}

static inline guint64
get_shifted_right (Type type, guint64 value, guint32 count)
{
  if (type.kind == KIND_SIGNED)
    return (gint64) value >> MIN (count, 63);
  return count < 64 ? value >> count : 0;
}

/* One flag serves both ways: a subtraction adds the complement, and sets it if nothing is
 * borrowed. NVRTC's 128-bit division relies on that. */
static guint64
add_with_carry (const Instruction *self, Thread *thread, guint64 a, guint64 b, guint first_carry)
{
  guint64 mask = low_bits (self->type.bits);
  Wide sum =
      (Wide) (a & mask) + (b & mask) + (self->variant & CARRY_IN ? thread->carry : first_carry);

  if (self->modifiers[GROUP_CARRY])
    thread->carry = sum >> self->type.bits;
  return sum;
}

static guint
count_bits_needed (guint64 value)
{
  return value == 0 ? 0 : 64 - __builtin_clzll (value);
}

static guint64
find_top_bit (const Instruction *self, guint64 value)
{
  guint needed = count_bits_needed (is_less (self->type, value, 0) ? ~value : value);

  if (needed == 0)
    return G_MAXUINT32;
  return self->variant ? self->type.bits - needed : needed - 1;
}

static guint64
get_reversed (Type type, guint64 value)
{
  guint64 reversed = 0;

  for (guint i = 0; i < type.bits; i++)
    reversed = reversed << 1 | (value >> i & 1);
  return reversed;
}

static guint64
get_field (Type type, guint64 value, guint8 start, guint8 length)
{
  if (length == 0)
    return 0;
  return extend ((Type){ type.kind, MIN (length, 64) }, get_shifted_right (type, value, start));
}

static guint64
set_field (guint64 field, guint64 value, guint8 start, guint8 length)
{
  if (start >= 64)
    return value;
  return (value & ~(low_bits (length) << start)) | (field & low_bits (length)) << start;
}

static guint64
get_permuted (guint64 bytes, guint64 selectors)
{
  guint64 result = 0;

  for (guint i = 0; i < 4; i++, selectors >>= 4)
    {
      guint64 byte = bytes >> (selectors & 7) * 8 & 0xff;

      result |= (selectors & 8 ? (byte >> 7) * 0xff : byte) << i * 8;
    }
  return result;
}

static guint64
look_up_bits (guint64 a, guint64 b, guint64 c, guint64 table)
{
  guint64 result = 0;

  for (guint row = 0; row < 8; row++)
    if (table >> row & 1)
      result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}

static inline guint
get_funnel_count (const Instruction *self, guint32 count)
{
  return self->variant & CLAMP ? MIN (count, 32) : count & 31;
}

/* clang-format off */
BITWISE (move, a)
BITWISE (choose, c & 1 ? a : b)
BITWISE (add, a + b)
BITWISE (subtract, a - b)
BITWISE (negate, -a)
BITWISE (multiply, a * b)
BITWISE (multiply_add, a * b + c)
BITWISE (bitwise_and, a & b)
BITWISE (bitwise_or, a | b)
BITWISE (bitwise_xor, a ^ b)
BITWISE (bitwise_not, ~a)
BITWISE (bitwise_table, look_up_bits (a, b, c, registers[self->operands[4]]))
BITWISE (shift_left, (guint32) b < 64 ? a << (guint32) b : 0)
BITWISE (shift_right, get_shifted_right (self->type, extend (self->type, a), b))
BITWISE (insert_field, set_field (a, b, c, registers[self->operands[4]]))
BITWISE (add_carrying, add_with_carry (self, thread, a, b, 0))
BITWISE (subtract_carrying, add_with_carry (self, thread, a, ~b, 1))
INTEGER (multiply_add_carrying, add_with_carry (self, thread,
         self->variant & HIGH_HALF ? get_high_product (self->type, a, b) : a * b, c, 0))
INTEGER (multiply_high, get_high_product (self->type, a, b))
INTEGER (multiply_wide, a * b)
INTEGER (multiply_add_wide, a * b + registers[self->operands[3]])
INTEGER (multiply_24, get_product_24 (self->type, a, b) >> (self->variant & HIGH_HALF ? 16 : 0))
INTEGER (multiply_add_24, get_product_24 (self->type, a, b) + c)
INTEGER (divide, get_quotient (self->type, a, b))
INTEGER (take_remainder, b == 0 ? JUNK_WORD : a - get_quotient (self->type, a, b) * b)
INTEGER (absolute, (gint64) a < 0 ? -a : a)
INTEGER (add_distance, c + (is_less (self->type, a, b) ? b - a : a - b))
INTEGER (minimum, is_less (self->type, a, b) ? a : b)
INTEGER (maximum, is_less (self->type, a, b) ? b : a)
INTEGER (logical_not, a == 0)
INTEGER (count_ones, __builtin_popcountll (a))
INTEGER (count_leading_zeros, self->type.bits - count_bits_needed (a))
INTEGER (find_bit, find_top_bit (self, a))
INTEGER (reverse, get_reversed (self->type, a))
INTEGER (extract_field, get_field (self->type, a, b, c))
INTEGER (permute, get_permuted (b << 32 | a, c))
INTEGER (funnel_left, (b << 32 | a) << get_funnel_count (self, c) >> 32)
INTEGER (funnel_right, (b << 32 | a) >> get_funnel_count (self, c))
/* clang-format on */

HANDLER (compare)
{
  guint64 a = read_integer (self, registers[self->operands[1]]);
  guint64 b = read_integer (self, registers[self->operands[2]]);
  Outcome outcome = a == b ? EQUAL : is_less (self->source, a, b) ? LESS : GREATER;

  return conclude_comparison (self, registers, outcome);
}

/* Four bytes times four, or two halves times two bytes. */
HANDLER (add_dot_product)
{
  guint count = self->variant & HALVES ? 2 : 4;
  Type left = { self->type.kind, 32 / count }, right = { self->source.kind, 8 };
  guint64 a = registers[self->operands[1]], sum = registers[self->operands[3]];
  guint64 b = registers[self->operands[2]] >> (self->variant & HIGH_HALF ? 16 : 0);

  for (guint i = 0; i < count; i++)
    sum += extend (left, a >> i * left.bits) * extend (right, b >> i * right.bits);
  registers[self->operands[0]] = sum & G_MAXUINT32;
  return self + 1;
}

HANDLER (pack)
{
  guint width = self->type.bits / self->modifiers[GROUP_VECTOR];
  guint64 whole = 0;

  for (guint i = 0; i < self->modifiers[GROUP_VECTOR]; i++)
    whole |= (registers[self->operands[i + 1]] & low_bits (width)) << i * width;
  registers[self->operands[0]] = whole;
  return self + 1;
}

HANDLER (unpack)
{
  guint count = self->modifiers[GROUP_VECTOR];
  guint64 whole = registers[self->operands[count]];

  for (guint i = 0; i < count; i++)
    registers[self->operands[i]] = whole >> i * (self->type.bits / count);
  return self + 1;
}

#define KINDS_LOGICAL (KIND_BITS | KIND_PREDICATE)

const Operation integer_operations[] = {
  { "mov", KINDS_DATA | KIND_PREDICATE, 2, move },
  { "pack", KIND_BITS, 2, pack, WITH (VECTOR) },
  { "unpack", KIND_BITS, 2, unpack, WITH (VECTOR) },
  { "selp", KINDS_DATA, 4, choose },
  { "setp", KINDS_INTEGER, 3, compare, WITH (COMPARISON) | WITH (COMBINATION) },
  { "set", KINDS_INTEGER, 3, compare, WITH (COMPARISON) | WITH (COMBINATION), TRUE },
  { "add", KINDS_INTEGER, 3, add },
  { "add", KINDS_INTEGER, 3, add_carrying, WITH (CARRY) },
  { "addc", KINDS_INTEGER, 3, add_carrying, WITH (CARRY), CARRY_IN },
  { "sub", KINDS_INTEGER, 3, subtract },
  { "sub", KINDS_INTEGER, 3, subtract_carrying, WITH (CARRY) },
  { "subc", KINDS_INTEGER, 3, subtract_carrying, WITH (CARRY), CARRY_IN },
  { "mul.lo", KINDS_INTEGER, 3, multiply },
  { "mul.hi", KINDS_INTEGER, 3, multiply_high },
  { "mul.wide", KINDS_INTEGER, 3, multiply_wide },
  { "mul24.lo", KINDS_INTEGER, 3, multiply_24 },
  { "mul24.hi", KINDS_INTEGER, 3, multiply_24, 0, HIGH_HALF },
  { "mad24.lo", KINDS_INTEGER, 4, multiply_add_24 },
  { "mad.lo", KINDS_INTEGER, 4, multiply_add },
  { "mad.lo", KINDS_INTEGER, 4, multiply_add_carrying, WITH (CARRY) },
  { "mad.hi", KINDS_INTEGER, 4, multiply_add_carrying, WITH (CARRY), HIGH_HALF },
  { "mad.wide", KINDS_INTEGER, 4, multiply_add_wide },
  { "madc.lo", KINDS_INTEGER, 4, multiply_add_carrying, WITH (CARRY), CARRY_IN },
  { "madc.hi", KINDS_INTEGER, 4, multiply_add_carrying, WITH (CARRY), CARRY_IN | HIGH_HALF },
  { "dp4a", KINDS_INTEGER, 4, add_dot_product },
  { "dp2a.lo", KINDS_INTEGER, 4, add_dot_product, 0, HALVES },
  { "dp2a.hi", KINDS_INTEGER, 4, add_dot_product, 0, HALVES | HIGH_HALF },
  { "div", KINDS_INTEGER, 3, divide },
  { "rem", KINDS_INTEGER, 3, take_remainder },
  { "neg", KIND_SIGNED, 2, negate },
  { "abs", KIND_SIGNED, 2, absolute },
  { "sad", KINDS_INTEGER, 4, add_distance },
  { "min", KINDS_INTEGER, 3, minimum },
  { "max", KINDS_INTEGER, 3, maximum },
  { "and", KINDS_LOGICAL, 3, bitwise_and },
  { "or", KINDS_LOGICAL, 3, bitwise_or },
  { "xor", KINDS_LOGICAL, 3, bitwise_xor },
  { "not", KINDS_LOGICAL, 2, bitwise_not },
  { "cnot", KIND_BITS, 2, logical_not },
  { "lop3", KIND_BITS, 5, bitwise_table },
  { "shl", KIND_BITS, 3, shift_left },
  { "shr", KINDS_INTEGER, 3, shift_right },
  { "shf.l.wrap", KIND_BITS, 4, funnel_left },
  { "shf.l.clamp", KIND_BITS, 4, funnel_left, 0, CLAMP },
  { "shf.r.wrap", KIND_BITS, 4, funnel_right },
  { "shf.r.clamp", KIND_BITS, 4, funnel_right, 0, CLAMP },
  { "popc", KIND_BITS, 2, count_ones },
  { "clz", KIND_BITS, 2, count_leading_zeros },
  { "bfind", KINDS_INTEGER, 2, find_bit },
  { "bfind.shiftamt", KINDS_INTEGER, 2, find_bit, 0, TRUE },
  { "brev", KIND_BITS, 2, reverse },
  { "bfe", KINDS_INTEGER, 4, extract_field },
  { "bfi", KIND_BITS, 5, insert_field },
  { "prmt", KIND_BITS, 4, permute },
  { NULL },
};
