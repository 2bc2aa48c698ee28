/* A formula is evaluated while it is parsed: each operator and function is a call of a routine. Those calls are
 * deferred or recorded like any others, and they fuse, since each temporary is dropped once it is used. */

#pragma once

#include "vast/array/array-private.h"
#include "vast/core/error-private.h"

typedef enum
{
  VAST_LEXEME_END,
  VAST_LEXEME_NAME,
  VAST_LEXEME_NUMBER,
  VAST_LEXEME_TEXT, /* with its quotes */
  VAST_LEXEME_SIGN, /* an operator, a bracket, or any other character */
} VastLexemeKind;

typedef struct
{
  VastLexemeKind kind;
  const gchar *start;
  gint length;
} VastLexeme;

/* The first lexeme of @text, which is UTF-8. */
VastLexeme vast_lexeme_read (const gchar *text);
gboolean vast_lexeme_is (VastLexeme self, const gchar *text);
gboolean vast_lexeme_to_scalar (VastLexeme self, VastScalar *scalar, GError **error);

/* The value of a part of a formula. It has one of these, or none if it is None. */
typedef struct
{
  VastArray *array;
  gchar *text;   /* also the name of a dtype */
  GArray *items; /* of terms, in a tuple or a list */

  gchar *keyword; /* of an argument that has one */
} VastTerm;

void vast_term_clear (VastTerm *self);
GArray *vast_terms_new (void);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (VastTerm, vast_term_clear)

/* Calls a routine, or converts to a dtype. @device is for a call that has no array, and may be NULL. */
VastArray *vast_call_by_name (const gchar *name, const VastTerm *arguments, guint n_arguments,
                              VastDevice *device, GError **error);

typedef struct _VastRoutine VastRoutine;

/* Applies the routine of a primitive to weak scalars, as Python would, and gives a weak scalar. */
VastArray *vast_fold_numbers (const VastRoutine *routine, VastArray *const *numbers,
                              GError **error);

/* @variables maps names to arrays. */
VastArray *vast_parse_and_evaluate (const gchar *formula, GHashTable *variables, VastDevice *device,
                                    GError **error);
