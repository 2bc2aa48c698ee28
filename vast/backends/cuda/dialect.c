/* Rewrites tokens in place, so that NVRTC reports the user's own lines. Whatever would compile and mean
 * something else than in OpenCL C is refused. */

#include "vast/backends/cuda/dialect-private.h"
#include "vast/backends/cuda/tokens-private.h"
#include "vast/core/error-private.h"

#include <gio/gio.h>

/* It rises with each change to what this file writes, and so keeps older binaries out of the cache. */
#define VERSION 2
#define FOLDER "/org/vast/cl/"

#define LOCAL " __local local "
#define CONSTANT " __constant constant "
#define ATTRIBUTE " __attribute__ __launch_bounds__ __maxnreg__ __cluster_dims__ "
#define KEYWORDS_OF_CPP                                                                          \
  " and asm catch class compl delete explicit export friend mutable namespace new not operator " \
  "or protected "                                                                                \
  "public template this throw try typeid typename using virtual xor "

static VastToken *
get (const GArray *tokens, guint index)
{
  return vast_tokens_get (tokens, index);
}

static gboolean
refuse (const GArray *tokens, guint index, const gchar *what, GError **error)
{
  g_autofree gchar *place = vast_tokens_locate (tokens, index);

  return vast_fail (error, VAST_ERROR_NOT_SUPPORTED,
                    "%s: %s is beyond the OpenCL C that runs on CUDA", place, what);
}

/* Whether a token belongs to the same macro as the one at @start, or like it to none. */
static gboolean
continues (const GArray *tokens, guint start, guint index)
{
  return index + 1 < tokens->len
         && get (tokens, index)->directive == get (tokens, start)->directive;
}

/* The index of the name in the first definition of the macro that a token names, or 0. */
static guint
find_macro (const GArray *tokens, guint index)
{
  for (guint i = 2; i < index; i++)
    if (get (tokens, i)->directive == i - 1 && vast_token_is (get (tokens, i - 1), "define")
        && vast_token_is (get (tokens, i), get (tokens, index)->text))
      return i;
  return 0;
}

/* Address spaces */

static gboolean
stands_for_pointer (const GArray *tokens, guint index)
{
  guint last = find_macro (tokens, index);

  while (last > 0 && continues (tokens, last, last + 1))
    last++;
  return vast_token_is (get (tokens, last > 0 ? last : index), "*");
}

/* The index of the token that ends the declarator or the cast which goes on at @index. */
static guint
scan_declarator (const GArray *tokens, guint index, gboolean *is_pointer)
{
  guint start = index;

  *is_pointer = FALSE;
  for (index++; continues (tokens, start, index); index++)
    if (vast_token_is_among (get (tokens, index), " , ; = ) { "))
      break;
    else if (stands_for_pointer (tokens, index))
      *is_pointer = TRUE;
    else if (vast_token_is_among (get (tokens, index), " ( [ "))
      {
        *is_pointer |= vast_token_is (get (tokens, index), "(")
                       && vast_token_is (get (tokens, index + 1), "*");
        index = vast_tokens_find_closing (tokens, index);
      }
  return index;
}

/* The index of the parenthesis that the token at @index lies in, or 0. A count from the start of the text would
 * be misled by the branches of an #if. */
static guint
find_enclosing (const GArray *tokens, guint index)
{
  gint depth = 0;

  for (guint i = index; i-- > 0 && !vast_token_is_among (get (tokens, i), " ; { } ");)
    if (continues (tokens, index, i))
      {
        depth += vast_token_is (get (tokens, i), ")") - vast_token_is (get (tokens, i), "(");
        if (depth < 0)
          return i;
      }
  return 0;
}

/* Only a variable that lies in local memory is shared. A pointer to that memory is an ordinary one, and so is
 * an array among a function's parameters. */
static gboolean
rewrite_local (const GArray *tokens, guint index, GError **error)
{
  gboolean is_pointer, is_next_pointer;
  guint end = scan_declarator (tokens, index, &is_pointer);
  guint opening = vast_token_is (get (tokens, end), ";") ? 0 : find_enclosing (tokens, index);
  gboolean is_in_parentheses = opening > 0;

  if (is_in_parentheses && !is_pointer && find_macro (tokens, opening - 1) > 0)
    return refuse (tokens, index, "a __local variable as the argument of a macro", error);

  if (!continues (tokens, index, end)
      && (is_pointer || !vast_token_is (get (tokens, end - 1), "]")))
    return refuse (tokens, index, "a macro that holds only a part of a __local declaration", error);
  if (vast_token_is (get (tokens, index - 1), "*")
      || (!is_pointer && vast_token_is (get (tokens, index - 1), "typedef")))
    return refuse (tokens, index, "__local after a star, or in a typedef of no pointer,", error);
  while (!is_in_parentheses && vast_token_is (get (tokens, end), ","))
    {
      end = scan_declarator (tokens, end, &is_next_pointer);
      if (is_next_pointer != is_pointer)
        return refuse (tokens, index, "a __local declaration of both pointers and variables",
                       error);
    }
  vast_token_replace (get (tokens, index),
                      g_strdup (is_pointer || is_in_parentheses ? "" : "__shared__"));
  return TRUE;
}

static void
rewrite_constant (const GArray *tokens, guint index)
{
  gboolean is_const = vast_token_is (get (tokens, index - 1), "const");

  for (guint i = index + 1; continues (tokens, index, i) && vast_token_is_word (get (tokens, i));
       i++)
    is_const |= vast_token_is (get (tokens, i), "const");
  vast_token_replace (get (tokens, index), g_strdup (is_const ? "" : "const"));
}

/* Expressions */

/* The lanes of the vector type that a token names, or 0. */
static gint
count_lanes (const VastToken *token)
{
  gsize length = strcspn (token->text, "0123456789");
  g_autofree gchar *element = g_strndup (token->text, length);
  VastToken lanes = { .text = token->text + length };

  if (!vast_token_is_among (&lanes, " 2 3 4 8 16 ")
      || !vast_token_is_among (&(VastToken){ .text = element },
                               " char uchar short ushort int uint long ulong float double "))
    return 0;
  return (gint) g_ascii_strtoll (lanes.text, NULL, 10);
}

static gboolean
check_token (const GArray *tokens, guint index, GError **error)
{
  gint lanes = count_lanes (get (tokens, index));

  if (lanes == 3)
    return refuse (tokens, index, "a vector of three", error);
  if (lanes > 0 && vast_token_is (get (tokens, index - 1), "(")
      && vast_token_is (get (tokens, index + 1), ")")
      && vast_token_is (get (tokens, index + 2), "("))
    return refuse (tokens, index, "a vector literal", error);
  if (vast_token_is (get (tokens, index), "reqd_work_group_size"))
    return refuse (tokens, index, "a reqd_work_group_size apart from its kernel's definition",
                   error);
  return TRUE;
}

/* OpenCL takes a count modulo the width. A small number needs nothing, and so still works in an #if. */
static void
rewrite_shift (const GArray *tokens, guint index)
{
  VastToken *shift = get (tokens, index);
  const gchar *count = get (tokens, index + 1)->text;

  if (g_ascii_isdigit (*count) && g_ascii_strtoull (count, NULL, 0) < 32
      && !vast_token_is_among (get (tokens, index + 2), " + - * / % "))
    return;
  vast_token_replace (shift, g_strdup_printf ("%s vast::Shift () %s", shift->text,
                                              shift->text[2] == '=' ? "=" : shift->text));
}

static gboolean
rewrite_token (const GArray *tokens, guint index, GError **error)
{
  VastToken *token = get (tokens, index);

  if (vast_token_is_among (token, LOCAL))
    return rewrite_local (tokens, index, error);
  if (vast_token_is_among (token, CONSTANT))
    rewrite_constant (tokens, index);
  else if (vast_token_is_among (token, " __global global __private private "))
    vast_token_replace (token, g_strdup (""));
  else if (vast_token_is (token, "restrict"))
    vast_token_replace (token, g_strdup ("__restrict__"));
  else if (vast_token_is (token, "abs"))
    vast_token_replace (token, g_strdup ("vast_abs"));
  else if (vast_token_is_among (token, " << >> <<= >>= "))
    rewrite_shift (tokens, index);
  else if (vast_token_is_among (token, KEYWORDS_OF_CPP))
    vast_token_replace (token, g_strconcat (token->text, "_", NULL));
  return check_token (tokens, index, error);
}

/* Kernels */

/* Where the parts of a kernel's definition are. */
typedef struct
{
  guint name;
  guint opening; /* of the parameters */
  guint closing;
  guint body;
  GString *notes; /* the statements that come before its body */
} Kernel;

static void
clear_kernel (gpointer kernel)
{
  g_string_free (((Kernel *) kernel)->notes, TRUE);
}

/* Fails for a mere declaration, and if a macro hides a part. */
static gboolean
find_parts (const GArray *tokens, guint keyword, Kernel *kernel)
{
  guint index = keyword + 1;

  for (; continues (tokens, keyword, index) && !vast_token_is_among (get (tokens, index), " ( ; ");
       index++)
    if (vast_token_is_among (get (tokens, index), ATTRIBUTE))
      index = vast_tokens_find_closing (tokens, index + 1);
  kernel->opening = index;
  kernel->closing = vast_tokens_find_closing (tokens, index);
  for (kernel->name = index - 1; vast_token_is (get (tokens, kernel->name - 1), "##");)
    kernel->name -= 2;
  for (kernel->body = kernel->closing + 1;
       vast_token_is_among (get (tokens, kernel->body), ATTRIBUTE);)
    kernel->body = vast_tokens_find_closing (tokens, kernel->body + 1) + 1;
  for (index = keyword; index <= kernel->body; index++)
    if (!continues (tokens, keyword, index))
      return FALSE;
  return vast_token_is (get (tokens, kernel->opening), "(")
         && vast_token_is (get (tokens, kernel->body), "{");
}

static void
note_local_parameters (const GArray *tokens, Kernel *kernel)
{
  for (guint i = kernel->opening; i < kernel->closing; i++)
    if (vast_token_is_among (get (tokens, i), LOCAL))
      {
        gboolean is_pointer;
        guint name = scan_declarator (tokens, i, &is_pointer) - 1;

        g_string_append_printf (kernel->notes, " VAST_PLACE_LOCAL (%s);", get (tokens, name)->text);
      }
}

/* The attribute may stand on either side of the keyword. */
static void
note_required_group (const GArray *tokens, guint keyword, Kernel *kernel)
{
  guint first = keyword;

  while (first > 0 && continues (tokens, keyword, first - 1)
         && !vast_token_is_among (get (tokens, first - 1), " ; } "))
    first--;
  for (guint i = first; i < kernel->body; i++)
    if (vast_token_is (get (tokens, i), "reqd_work_group_size"))
      {
        g_autofree gchar *sizes =
            vast_tokens_join (tokens, i + 2, vast_tokens_find_closing (tokens, i + 1));

        vast_token_replace (get (tokens, i), g_strdup ("noted_group_size"));
        g_string_append_printf (kernel->notes, " vast::note_group<%s> ();", sizes);
        vast_token_replace (
            get (tokens, keyword),
            g_strdup_printf ("__global__ __launch_bounds__ ((vast::product<%s>))", sizes));
      }
}

static GArray *
find_kernels (const GArray *tokens, gboolean is_opencl)
{
  GArray *kernels = g_array_new (FALSE, FALSE, sizeof (Kernel));

  g_array_set_clear_func (kernels, clear_kernel);
  for (guint i = 0; i < tokens->len; i++)
    {
      Kernel kernel;

      if (!vast_token_is_among (get (tokens, i), is_opencl ? " __kernel kernel " : " __global__ "))
        continue;
      vast_token_replace (get (tokens, i), g_strdup ("__global__"));
      if (!find_parts (tokens, i, &kernel))
        continue;
      kernel.notes = g_string_new (NULL);
      if (is_opencl)
        {
          note_local_parameters (tokens, &kernel);
          note_required_group (tokens, i, &kernel);
        }
      g_array_append_val (kernels, kernel);
    }
  return kernels;
}

static void
add_notes (const GArray *tokens, const Kernel *kernel)
{
  g_autofree gchar *name = vast_tokens_join (tokens, kernel->name, kernel->opening);
  g_autofree gchar *parameters = vast_tokens_join (tokens, kernel->opening, kernel->closing + 1);

  vast_token_replace (
      get (tokens, kernel->body),
      g_strdup_printf ("{ VAST_NOTE_KERNEL (%s, %s);%s", name, parameters, kernel->notes->str));
}

/* The whole text */

static gboolean
rewrite_opencl (const GArray *tokens, GError **error)
{
  for (guint i = 0; i < tokens->len; i++)
    if ((get (tokens, i)->directive == 0 || get (tokens, i)->is_in_macro)
        && !rewrite_token (tokens, i, error))
      return FALSE;
  return TRUE;
}

static gboolean
append_translation (GString *text, const gchar *defines, const gchar *source, gboolean is_opencl,
                    GError **error)
{
  g_autofree gchar *whole =
      g_strconcat ("#line 1 \"options\"\n", defines, "#line 1 \"source\"\n", source, NULL);
  g_autoptr (GArray) tokens = vast_tokens_new (whole);
  g_autoptr (GArray) kernels = find_kernels (tokens, is_opencl);

  if (is_opencl && !rewrite_opencl (tokens, error))
    return FALSE;
  for (guint i = 0; i < kernels->len; i++)
    add_notes (tokens, &g_array_index (kernels, Kernel, i));
  for (guint i = 0; i < tokens->len; i++)
    g_string_append (g_string_append (text, get (tokens, i)->before), get (tokens, i)->text);
  return TRUE;
}

static GString *
start_text (gboolean has_opencl)
{
  const gchar *const paths[] = { FOLDER "notes.cuh", FOLDER "opencl.cuh" };
  GString *text = g_string_new ("#line 1 \"prelude\"\n");

  for (guint i = 0; i < (has_opencl ? 2 : 1); i++)
    {
      g_autoptr (GBytes) bytes =
          g_resources_lookup_data (paths[i], G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);

      g_string_append_len (text, g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes));
    }
  return text;
}

gchar *
vast_cuda_translate (const VastProgramSource *source, const gchar *defines, GError **error)
{
  g_autoptr (GString) text = start_text (*source->text != '\0');

  gboolean is_native = source->cuda_text != NULL;

  if (!append_translation (text, is_native ? "" : defines, source->text, TRUE, error)
      || (is_native && !append_translation (text, defines, source->cuda_text, FALSE, error)))
    return NULL;
  return g_string_free (g_steal_pointer (&text), FALSE);
}

gchar *
vast_cuda_identify_dialect (void)
{
  g_autoptr (GString) text = start_text (TRUE);

  g_string_append_printf (text, "%d", VERSION);
  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, text->str, -1);
}
