/* The JSON values that graph files are made of; docs/files.md describes the format. */

#pragma once

#include "vast/core/error-private.h"
#include "vast/core/scalar-private.h"

#include <json-glib/json-glib.h>

#define VAST_GRAPH_FORMAT "vast-graph"
#define VAST_GRAPH_VERSION 1

#define vast_json_fail(error, ...) vast_fail (error, VAST_ERROR_FORMAT, __VA_ARGS__)

#define VAST_KEYS(...) ((const gchar *const[]){ __VA_ARGS__, NULL })

static inline JsonNode *
vast_json_get_member (JsonNode *object, const gchar *key)
{
  return json_object_get_member (json_node_get_object (object), key);
}

/* Refuses what json-glib would let pass, wrap round or overflow its stack on. */
JsonNode *vast_json_parse (const gchar *text, GError **error);

/* Each refuses a @node that is NULL or of another type, and calls it @what. */
gboolean vast_json_read_text (JsonNode *node, const gchar *what, const gchar **text,
                              GError **error);
gboolean vast_json_read_integer (JsonNode *node, const gchar *what, gint64 *integer,
                                 GError **error);
gboolean vast_json_read_scalar (JsonNode *node, const gchar *what, VastScalar *scalar,
                                GError **error);
gboolean vast_json_read_dtype (JsonNode *node, const gchar *what, VastDType *dtype, GError **error);
JsonArray *vast_json_read_list (JsonNode *node, const gchar *what, GError **error);

/* A list of gint64, in which null reads as -1. */
GArray *vast_json_read_integers (JsonNode *node, const gchar *what, GError **error);

/* Also refuses a member that is not among @keys, unless those are NULL. */
JsonObject *vast_json_read_object (JsonNode *node, const gchar *what, const gchar *const *keys,
                                   GError **error);

void vast_json_append_text (GString *json, const gchar *text);
void vast_json_append_scalar (GString *json, VastScalar scalar);
void vast_json_append_integers (GString *json, const gint64 *items, gsize n_items,
                                gboolean unknown_as_null);
