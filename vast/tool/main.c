#include "vast/tool/tool.h"

#include <locale.h>
#include <stdio.h>

#define EXIT_USAGE 2

static const struct
{
  const gchar *name;
  const gchar *summary;
  gboolean (*run) (gchar ***arguments, GError **error);
} commands[] = {
  { "devices", "List the devices, and why a back end has none", tool_devices },
  { "run", "Run a graph on files", tool_run },
  { "eval", "Evaluate a formula on files", tool_eval },
  { "explain", "Show the kernels, dependencies and memory of a graph", tool_explain },
};

static void
print_usage (void (*print) (const gchar *format, ...))
{
  print ("Usage: vast COMMAND [--help] ...\n\n");
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    print ("  %-9s %s\n", commands[i].name, commands[i].summary);
}

static gint
run_command (guint index, gchar **words)
{
  g_auto (GStrv) arguments = g_strdupv (words);
  g_autofree gchar *name = g_strconcat ("vast ", commands[index].name, NULL);
  g_autoptr (GError) error = NULL;

  g_set_prgname (name);
  if (commands[index].run (&arguments, &error)
      && (!ferror (stdout)
          || tool_fail (&error, G_IO_ERROR, G_IO_ERROR_FAILED, "cannot write to standard output")))
    return EXIT_SUCCESS;
  g_printerr ("%s: %s\n", name, error->message);
  return error->domain == G_OPTION_ERROR ? EXIT_USAGE : EXIT_FAILURE;
}

int
main (int argc, char **argv)
{
  const gchar *word = argc > 1 ? argv[1] : "";

  /* Only the character set follows the user, so that numbers read the same everywhere. */
  (void) setlocale (LC_CTYPE, "");

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal (word, commands[i].name))
      return run_command (i, argv + 1);

  if (g_str_equal (word, "--version"))
    g_print ("vast %s\n", vast_get_version ());
  else if (g_strv_contains ((const gchar *[]){ "--help", "-h", "help", NULL }, word))
    print_usage (g_print);
  else
    {
      if (argc > 1)
        g_printerr ("vast: there is no command '%s'\n", word);
      print_usage (g_printerr);
      return EXIT_USAGE;
    }
  return EXIT_SUCCESS;
}
