/* C and C++ as tokens, before preprocessing. */

#pragma once

#include <glib.h>

typedef struct
{
  gchar *before; /* the space and the comments since the last token */
  gchar *text;
  guint directive; /* the number of the directive that it is part of, or 0 */
  gboolean is_in_macro;
} VastToken;

/* The last token is empty. */
GArray *vast_tokens_new (const gchar *source);

/* Beyond either end, this gives the empty token. */
VastToken *vast_tokens_get (const GArray *tokens, guint index);

gboolean vast_token_is (const VastToken *self, const gchar *text);
gboolean vast_token_is_word (const VastToken *self);

/* @choices has a space between the texts, and at each end. */
gboolean vast_token_is_among (const VastToken *self, const gchar *choices);

/* The index of the bracket that closes the one at @index, or of the last token. */
guint vast_tokens_find_closing (const GArray *tokens, guint index);

/* The tokens from @first to before @end, on one line. */
gchar *vast_tokens_join (const GArray *tokens, guint first, guint end);

/* The file and the line of a token, as #line has set them. */
gchar *vast_tokens_locate (const GArray *tokens, guint index);

/* Takes over @text. */
void vast_token_replace (VastToken *self, gchar *text);
