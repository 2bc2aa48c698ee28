#pragma once

#include "ptx/values.h"

typedef struct
{
  const char *text; /* empty at the end */
  guint line;
} Token;

typedef enum
{
  SYMBOL_REGISTER,
  SYMBOL_ADDRESS,
  SYMBOL_FRAME, /* an offset in the local memory of the current call */
  SYMBOL_SHARED,
  SYMBOL_FUNCTION,
  SYMBOL_LABEL,
} SymbolKind;

/* A register's value is its index, or -1 until it is first used. */
typedef struct
{
  SymbolKind kind;
  gint64 value;
} Symbol;

typedef struct
{
  guint instruction;
  const char *label;
} Jump;

/* The first error moves the parser to the end, so callers need to check for it only in loops. */
typedef struct
{
  GStringChunk *strings;
  GArray *tokens;
  guint position;
  char *error;

  Program *program;
  GPtrArray *scopes;   /* tables of Symbol by name, the innermost last */
  GHashTable *opcodes; /* those already decoded */

  Function *function;
  GHashTable *constants; /* register indices by value */
  GArray *jumps;         /* those whose labels are yet to be found */
} Parser;

/* tokens.c */
void parser_split (Parser *self, const char *text);
const char *parser_peek (const Parser *self, guint ahead);
const char *parser_take (Parser *self);
guint parser_get_line (const Parser *self);
gboolean parser_is_at (const Parser *self, const char *text);
gboolean parser_accept (Parser *self, const char *text);
void parser_expect (Parser *self, const char *text);
gboolean parser_continues_until (Parser *self, const char *closer);
void parser_skip_past (Parser *self, const char *closer);
void parser_skip_line (Parser *self);
gboolean parser_is_at_number (const Parser *self);
guint64 parser_take_number (Parser *self, Type type);
guint64 parser_take_integer (Parser *self);
void parser_fail (Parser *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* declarations.c */
void parser_open_scope (Parser *self);
void parser_close_scope (Parser *self);
void parser_define (Parser *self, const char *name, SymbolKind kind, gint64 value);
Symbol *parser_look_up (const Parser *self, const char *name);
Symbol *parser_take_symbol (Parser *self);
guint64 parser_use_address (Parser *self, const Symbol *symbol);
Range parser_read_parameter (Parser *self);
gboolean parser_accept_declaration (Parser *self);

/* decoder.c */
void parser_emit (Parser *self, const char *opcode, gint32 result, gint32 a, gint32 b);
void parser_read_branch_targets (Parser *self);
void parser_read_instruction (Parser *self);
