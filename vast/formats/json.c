#include "vast/core/layout-private.h"
#include "vast/formats/json-private.h"

#include <math.h>

#define MAX_DEPTH 16

/* The key of the object that holds a number which JSON cannot: {"number": "nan"}. */
#define NUMBER_KEY "number"

/* Gives the end of the string, number or single character at @text, or NULL if it is unusable. */
static const gchar *
skip_token (const gchar *text, const gchar **problem)
{
  const gchar *end = text + 1;

  if (*text == '"')
    {
      while (*end != '"' && *end != '\0')
        end += end[0] == '\\' && end[1] != '\0' ? 2 : 1;
      *problem = "a string does not end, so the file may be truncated";
      return *end == '"' ? end + 1 : NULL;
    }
  if (*text == '-' || g_ascii_isdigit (*text))
    {
      g_autofree gchar *number = g_strndup (text, strspn (text, "0123456789+-.eE"));
      const gchar *digits = text + (*text == '-');
      gboolean has_leading_zero = digits[0] == '0' && g_ascii_isdigit (digits[1]);

      *problem =
          "a number is malformed, or is an integer beyond int64, which is written {\"" NUMBER_KEY
          "\": \"digits\"}";
      if (has_leading_zero
          || (strpbrk (number, ".eE") == NULL
              && !g_ascii_string_to_signed (number, 10, G_MININT64, G_MAXINT64, NULL, NULL)))
        return NULL;
      return text + strlen (number);
    }
  *problem = "JSON has neither comments nor single quotes";
  return strchr ("/#'", *text) == NULL ? end : NULL;
}

static gboolean
check_tokens (const gchar *text, GError **error)
{
  const gchar *problem = NULL;
  gboolean has_ended = FALSE;
  gint depth = 0, line = 1;

  while (*text != '\0')
    {
      if (has_ended && !g_ascii_isspace (*text))
        return vast_json_fail (error, "line %d: there is text after the end of the graph", line);
      if (depth == 0 && !g_ascii_isspace (*text) && strchr ("{[/#", *text) == NULL)
        return vast_json_fail (
            error, "it is not JSON of a graph: line %d has text before the first brace", line);
      line += *text == '\n';
      depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
      has_ended |= depth <= 0 && (*text == ']' || *text == '}');
      if (depth > MAX_DEPTH)
        return vast_json_fail (error, "line %d: it is nested more than %d deep", line, MAX_DEPTH);
      text = skip_token (text, &problem);
      if (text == NULL)
        return vast_json_fail (error, "line %d: %s", line, problem);
    }
  return depth <= 0
         || vast_json_fail (error, "line %d: a bracket is not closed, so the file may be truncated",
                            line);
}

typedef struct
{
  GHashTable *counts; /* of the members that each open object has been given */
  gchar *repeated;
} Keys;

/* json-glib would keep the last of two members with one key. */
static void
count_member (JsonParser *parser, JsonObject *object, const gchar *key, Keys *keys)
{
  guint count = GPOINTER_TO_UINT (g_hash_table_lookup (keys->counts, object)) + 1;

  g_hash_table_insert (keys->counts, json_object_ref (object), GUINT_TO_POINTER (count));
  if (keys->repeated == NULL && json_object_get_size (object) < count)
    keys->repeated = g_strdup (key);
}

static void
forget_object (JsonParser *parser, JsonObject *object, Keys *keys)
{
  g_hash_table_remove (keys->counts, object);
}

static gboolean
load (JsonParser *parser, const gchar *text, GError **error)
{
  g_autoptr (GHashTable) counts =
      g_hash_table_new_full (NULL, NULL, (GDestroyNotify) json_object_unref, NULL);
  g_autoptr (GError) failure = NULL;
  Keys keys = { counts, NULL };

  g_signal_connect (parser, "object-member", G_CALLBACK (count_member), &keys);
  g_signal_connect (parser, "object-end", G_CALLBACK (forget_object), &keys);
  json_parser_load_from_data (parser, text, -1, &failure);

  g_autofree gchar *repeated = keys.repeated;

  if (failure != NULL)
    return vast_json_fail (
        error, "it is not JSON: line %s",
        failure->message
            + (g_str_has_prefix (failure->message, "<data>:") ? strlen ("<data>:") : 0));
  return repeated == NULL || vast_json_fail (error, "an object has the key '%s' twice", repeated);
}

JsonNode *
vast_json_parse (const gchar *text, GError **error)
{
  g_autoptr (JsonParser) parser = json_parser_new_immutable ();

  if (!check_tokens (text, error) || !load (parser, text, error))
    return NULL;
  if (json_parser_get_root (parser) == NULL)
    return vast_fail_null (error, VAST_ERROR_FORMAT, "it is empty");
  return json_node_ref (json_parser_get_root (parser));
}

static gboolean
expect (JsonNode *node, GType type, const gchar *what, const gchar *description, GError **error)
{
  if (node == NULL)
    return vast_json_fail (error, "'%s' is missing", what);
  return json_node_get_value_type (node) == type
         || vast_json_fail (error, "'%s' must be %s", what, description);
}

gboolean
vast_json_read_text (JsonNode *node, const gchar *what, const gchar **text, GError **error)
{
  if (!expect (node, G_TYPE_STRING, what, "a string", error))
    return FALSE;
  *text = json_node_get_string (node);
  return TRUE;
}

gboolean
vast_json_read_integer (JsonNode *node, const gchar *what, gint64 *integer, GError **error)
{
  if (!expect (node, G_TYPE_INT64, what, "an integer", error))
    return FALSE;
  *integer = json_node_get_int (node);
  return TRUE;
}

static gboolean
read_spelled_number (JsonNode *node, const gchar *what, VastScalar *scalar, GError **error)
{
  JsonObject *object =
      vast_json_read_object (node, what, (const gchar *[]){ NUMBER_KEY, NULL }, error);
  const gchar *text = NULL;
  guint64 natural;

  if (object == NULL
      || !vast_json_read_text (json_object_get_member (object, NUMBER_KEY), NUMBER_KEY, &text,
                               error))
    return FALSE;
  if (g_ascii_string_to_unsigned (text, 10, (guint64) G_MAXINT64 + 1, G_MAXUINT64, &natural, NULL))
    *scalar = VAST_NATURAL (natural);
  else if (g_strv_contains ((const gchar *[]){ "nan", "inf", "-inf", NULL }, text))
    *scalar = VAST_REAL (g_ascii_strtod (text, NULL));
  else
    return vast_json_fail (error, "'%s' is not nan, inf, -inf or an integer from 2^63 to 2^64 - 1",
                           text);
  return TRUE;
}

static gboolean
read_complex (JsonNode *node, const gchar *what, VastScalar *scalar, GError **error)
{
  const gchar *const keys[] = { "real", "imag", NULL };
  VastScalar parts[2];

  if (vast_json_read_object (node, what, keys, error) == NULL)
    return FALSE;
  for (gint i = 0; i < 2; i++)
    if (!vast_json_read_scalar (vast_json_get_member (node, keys[i]), keys[i], &parts[i], error)
        || !vast_scalar_check_fits (parts[i], VAST_DTYPE_FLOAT64, error))
      return FALSE;
  *scalar = VAST_COMPLEX (vast_scalar_to_double (parts[0]), vast_scalar_to_double (parts[1]));
  return TRUE;
}

gboolean
vast_json_read_scalar (JsonNode *node, const gchar *what, VastScalar *scalar, GError **error)
{
  GType type = node != NULL ? json_node_get_value_type (node) : G_TYPE_INVALID;

  if (type == JSON_TYPE_OBJECT)
    return (vast_json_get_member (node, "imag") != NULL ? read_complex : read_spelled_number) (
        node, what, scalar, error);
  if (type == G_TYPE_BOOLEAN)
    *scalar = VAST_BOOLEAN (json_node_get_boolean (node));
  else if (type == G_TYPE_INT64)
    *scalar = VAST_INTEGER (json_node_get_int (node));
  else if (expect (node, G_TYPE_DOUBLE, what, "a number", error))
    *scalar = VAST_REAL (json_node_get_double (node));
  else
    return FALSE;
  return TRUE;
}

gboolean
vast_json_read_dtype (JsonNode *node, const gchar *what, VastDType *dtype, GError **error)
{
  const gchar *name = NULL;

  if (!vast_json_read_text (node, what, &name, error))
    return FALSE;
  *dtype = vast_dtype_from_name (name);
  return *dtype != VAST_DTYPE_INVALID || vast_json_fail (error, "'%s' is not a dtype", name);
}

JsonArray *
vast_json_read_list (JsonNode *node, const gchar *what, GError **error)
{
  return expect (node, JSON_TYPE_ARRAY, what, "a list", error) ? json_node_get_array (node) : NULL;
}

GArray *
vast_json_read_integers (JsonNode *node, const gchar *what, GError **error)
{
  g_autoptr (GArray) integers = g_array_new (FALSE, FALSE, sizeof (gint64));
  JsonArray *list = vast_json_read_list (node, what, error);

  for (guint i = 0; list != NULL && i < json_array_get_length (list); i++)
    {
      JsonNode *item = json_array_get_element (list, i);

      if (!JSON_NODE_HOLDS_NULL (item)
          && !expect (item, G_TYPE_INT64, what, "a list of integers", error))
        return NULL;
      g_array_append_vals (
          integers,
          &(gint64){ JSON_NODE_HOLDS_NULL (item) ? VAST_UNKNOWN : json_node_get_int (item) }, 1);
    }
  return list != NULL ? g_steal_pointer (&integers) : NULL;
}

JsonObject *
vast_json_read_object (JsonNode *node, const gchar *what, const gchar *const *keys, GError **error)
{
  if (!expect (node, JSON_TYPE_OBJECT, what, "an object", error))
    return NULL;

  JsonObject *object = json_node_get_object (node);
  g_autoptr (GList) members = keys != NULL ? json_object_get_members (object) : NULL;

  for (GList *member = members; member != NULL; member = member->next)
    if (!g_strv_contains (keys, member->data))
      {
        g_autofree gchar *known = g_strjoinv (", ", (gchar **) keys);

        return vast_fail_null (error, VAST_ERROR_FORMAT, "the key '%s' is not one of %s",
                               (const gchar *) member->data, known);
      }
  return object;
}

void
vast_json_append_text (GString *json, const gchar *text)
{
  g_autoptr (JsonNode) node = json_node_init_string (json_node_alloc (), text);
  g_autofree gchar *quoted = json_to_string (node, FALSE);

  g_string_append (json, quoted);
}

void
vast_json_append_scalar (GString *json, VastScalar scalar)
{
  g_autofree gchar *text = vast_scalar_to_string (scalar);

  if (scalar.dtype == VAST_DTYPE_BOOL)
    g_string_append (json, scalar.natural ? "true" : "false");
  else if (vast_dtype_is_complex (scalar.dtype))
    {
      vast_json_append_scalar (g_string_append (json, "{\"real\": "),
                               vast_scalar_get_part (scalar, FALSE));
      vast_json_append_scalar (g_string_append (json, ", \"imag\": "),
                               vast_scalar_get_part (scalar, TRUE));
      g_string_append_c (json, '}');
    }
  else if (vast_dtype_is_float (scalar.dtype)
               ? isfinite (scalar.real)
               : vast_scalar_check_fits (scalar, VAST_DTYPE_INT64, NULL))
    g_string_append (json, text);
  else
    g_string_append_printf (json, "{\"" NUMBER_KEY "\": \"%s\"}", text);
}

void
vast_json_append_integers (GString *json, const gint64 *items, gsize n_items,
                           gboolean unknown_as_null)
{
  g_string_append_c (json, '[');
  for (gsize i = 0; i < n_items; i++)
    {
      g_string_append (json, i > 0 ? ", " : "");
      if (unknown_as_null && items[i] == VAST_UNKNOWN)
        g_string_append (json, "null");
      else
        vast_json_append_scalar (json, VAST_INTEGER (items[i]));
    }
  g_string_append_c (json, ']');
}
