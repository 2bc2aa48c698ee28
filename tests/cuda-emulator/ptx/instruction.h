#pragma once

#include "ptx/program.h"

typedef struct Instruction Instruction;
typedef struct Thread Thread;

/* Returns the next instruction, or NULL after storing it in the thread along with a new state. */
typedef const Instruction *(*Handler) (const Instruction *self, guint64 *registers, Thread *thread);

typedef enum
{
  KIND_NONE = 1 << 0,
  KIND_BITS = 1 << 1,
  KIND_UNSIGNED = 1 << 2,
  KIND_SIGNED = 1 << 3,
  KIND_HALF = 1 << 4,
  KIND_SINGLE = 1 << 5,
  KIND_DOUBLE = 1 << 6,
  KIND_PREDICATE = 1 << 7,
  KINDS_INTEGER = KIND_BITS | KIND_UNSIGNED | KIND_SIGNED,
  KINDS_REAL = KIND_SINGLE | KIND_DOUBLE,
  KINDS_FLOAT = KIND_HALF | KINDS_REAL,
  KINDS_DATA = KINDS_INTEGER | KINDS_FLOAT,
} Kind;

typedef struct
{
  guint8 kind;
  guint8 bits;
} Type;

/* An opcode has at most one modifier of each group that matters. An absent one reads as 0. */
typedef enum
{
  GROUP_HINT,
  GROUP_ROUNDING,
  GROUP_INTEGRAL,
  GROUP_FLUSH,
  GROUP_SATURATE,
  GROUP_CARRY,
  GROUP_COMPARISON,
  GROUP_COMBINATION,
  GROUP_SPACE,
  GROUP_VECTOR,
  GROUP_ORDERED,
  GROUP_ATOMIC,
  N_GROUPS,
} Group;

#define WITH(group) (1U << GROUP_##group)

typedef enum
{
  ROUND_NEAREST = 1,
  ROUND_ZERO,
  ROUND_DOWN,
  ROUND_UP,
} Rounding;

/* A comparison is the set of outcomes for which it holds. */
typedef enum
{
  LESS = 1 << 0,
  EQUAL = 1 << 1,
  GREATER = 1 << 2,
  UNORDERED = 1 << 3,
} Outcome;

typedef enum
{
  COMBINE_AND = 1,
  COMBINE_OR,
  COMBINE_XOR,
} Combination;

typedef enum
{
  SPACE_GENERIC,
  SPACE_GLOBAL,
  SPACE_SHARED,
  SPACE_LOCAL,
  SPACE_PARAMETER,
} Space;

typedef enum
{
  ATOMIC_ADD = 1,
  ATOMIC_MINIMUM,
  ATOMIC_MAXIMUM,
  ATOMIC_INCREMENT,
  ATOMIC_DECREMENT,
  ATOMIC_AND,
  ATOMIC_OR,
  ATOMIC_XOR,
  ATOMIC_EXCHANGE,
  ATOMIC_COMPARE_AND_SWAP,
} Atomic;

/* A generic address holds any space but the global one in its top byte. A shared address holds
 * its variable above the offset, so that an overrun does not land in a neighbour. */
#define WINDOW_SHIFT 56
#define SHARED_SHIFT 18
#define FUNCTION_WINDOW ((guint64) 0x0f << WINDOW_SHIFT)

/* Operands are indices of 64-bit registers: constants have negative ones, and these come first.
 * Bits above a value's type are unspecified, so whatever depends on them extends the value. */
typedef enum
{
  REGISTER_SINK,
  REGISTER_FRAME,
  REGISTER_THREAD,
  REGISTER_BLOCK = REGISTER_THREAD + 3,
  REGISTER_BLOCK_SIZE = REGISTER_BLOCK + 3,
  REGISTER_GRID_SIZE = REGISTER_BLOCK_SIZE + 3,
  REGISTER_LANE = REGISTER_GRID_SIZE + 3,
  REGISTER_WARP,
  REGISTER_DYNAMIC_SHARED_SIZE,
  N_FIXED_REGISTERS,
} FixedRegister;

#define MAX_OPERANDS 5

struct Instruction
{
  Handler run;
  gint64 offset; /* from the base of an address, or from this instruction to a branch's target */
  gint32 operands[MAX_OPERANDS];
  gint32 second_result;
  gint32 base;
  guint32 line;
  Type type;
  Type source; /* the last type in the opcode, which is often the only one */
  guint8 modifiers[N_GROUPS];
  guint8 variant;
};

/* A row of the instruction set. Tables end with an empty row, and the first that fits counts. */
typedef struct
{
  const char *words;
  guint source_kinds;
  guint n_operands; /* without the address; a vector counts once */
  Handler run;
  guint groups;
  guint8 variant;
} Operation;

extern const Operation integer_operations[];
extern const Operation float_operations[];
extern const Operation conversion_operations[];
extern const Operation memory_operations[];
extern const Operation control_operations[];
extern const Operation collective_operations[];

gboolean type_parse (const char *word, Type *type);
const Operation *opcode_decode (const char *opcode, Instruction *instruction);

#define HANDLER(name) \
  static const Instruction *name (const Instruction *self, guint64 *registers, Thread *thread)

/* Defines a handler whose result is @expression, of the sources a, b and c as @read gives them. */
#define COMPUTE(name, read, write, expression)                                     \
  HANDLER (name)                                                                   \
  {                                                                                \
    G_GNUC_UNUSED const __auto_type a = read (self, registers[self->operands[1]]); \
    G_GNUC_UNUSED const __auto_type b = read (self, registers[self->operands[2]]); \
    G_GNUC_UNUSED const __auto_type c = read (self, registers[self->operands[3]]); \
    registers[self->operands[0]] = write (expression);                             \
    return self + 1;                                                               \
  }
