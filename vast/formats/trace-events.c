#include "vast/formats/files-private.h"
#include "vast/formats/formats.h"
#include "vast/formats/json-private.h"
#include "vast/runtime/profile-private.h"

/**
 * vast_profile_save:
 * @self: a profile
 * @file: where to write it
 * @error: return location for an error
 *
 * Writes each run of each kernel as JSON in the Trace Event Format, which Perfetto opens.
 *
 * Returns: whether it succeeded
 */
gboolean
vast_profile_save (VastProfile *self, GFile *file, GError **error)
{
  g_return_val_if_fail (VAST_IS_PROFILE (self) && G_IS_FILE (file), FALSE);

  GString *json = g_string_new ("{\"traceEvents\": [\n  {\"name\": \"process_name\", \"ph\": "
                                "\"M\", \"pid\": 1, \"args\": {\"name\": \"Vast\"}}");

  for (guint i = 0; i < self->spans->len; i++)
    {
      const VastProfileSpan *span = &g_array_index (self->spans, VastProfileSpan, i);

      vast_json_append_text (g_string_append (json, ",\n  {\"name\": "), span->row->title);
      vast_json_append_text (g_string_append (json, ", \"cat\": "), span->row->device->spec);
      g_string_append_printf (json,
                              ", \"ph\": \"X\", \"pid\": 1, \"tid\": 1, \"ts\": %" G_GINT64_FORMAT
                              ", \"dur\": %" G_GINT64_FORMAT "}",
                              span->start, span->duration);
    }

  g_autoptr (GBytes) bytes = g_string_free_to_bytes (g_string_append (json, "\n]}\n"));

  return vast_file_write_bytes (file, bytes, error);
}
