#include "faults.h"

#include <stdio.h>

typedef struct
{
  char *name;
  gint64 call; /* 0 stands for every call */
  gint calls_seen;
} Rule;

typedef struct
{
  Rule *failures;
  Rule *drops;
  char *log_path;
} Settings;

static Rule *
read_rules (const char *variable)
{
  const char *text = g_getenv (variable);
  g_auto (GStrv) items = g_strsplit (text != NULL ? text : "", ",", -1);
  Rule *rules = g_new0 (Rule, g_strv_length (items) + 1);

  for (guint i = 0; items[i] != NULL; i++)
    {
      const char *colon = strchr (items[i], ':');

      rules[i].name = g_strndup (items[i], strcspn (items[i], ":"));
      rules[i].call = colon != NULL ? g_ascii_strtoll (colon + 1, NULL, 10) : 0;
    }
  return rules;
}

/* The environment is read once, since another thread may be changing it during later calls. */
static const Settings *
get_settings (void)
{
  static Settings settings;
  static gsize is_read;

  if (g_once_init_enter (&is_read))
    {
      settings.failures = read_rules ("CUDA_EMULATOR_FAIL");
      settings.drops = read_rules ("CUDA_EMULATOR_DROP");
      settings.log_path = g_strdup (g_getenv ("CUDA_EMULATOR_LOG"));
      g_once_init_leave (&is_read, TRUE);
    }
  return &settings;
}

gboolean
faults_name_matches (const char *name, const char *function)
{
  gsize length = strlen (name);

  return strncmp (name, function, length) == 0
         && (function[length] == '\0' || function[length] == '_');
}

static gboolean
apply_rules (Rule *rules, const char *function)
{
  gboolean applies = FALSE;

  for (Rule *rule = rules; rule->name != NULL; rule++)
    if (faults_name_matches (rule->name, function))
      applies |= rule->call == 0 || g_atomic_int_add (&rule->calls_seen, 1) + 1 == rule->call;
  return applies;
}

gboolean
faults_should_fail (const char *function)
{
  return apply_rules (get_settings ()->failures, function);
}

gboolean
faults_should_drop (const char *function)
{
  return apply_rules (get_settings ()->drops, function);
}

void
faults_report (const char *format, ...)
{
  const char *path = get_settings ()->log_path;
  FILE *log = path != NULL ? fopen (path, "ae") : NULL;
  g_autofree char *message = NULL;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  if (log == NULL)
    g_printerr ("CUDA emulator: %s\n", message);
  else if (fprintf (log, "%s\n", message) < 0 || fclose (log) != 0)
    g_error ("cannot write to %s: %s", path, message);
}
