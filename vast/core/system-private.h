/* All that Vast asks of Linux beyond POSIX. On another system, each function has a weaker answer that is
 * still right. */

#pragma once

#include <glib.h>

/* How many processors this process may run on. */
gint vast_system_count_processors (void);

/* It may say FALSE where it cannot tell. */
gboolean vast_system_is_main_thread (void);

/* A hint, for memory that starts at a huge page. */
void vast_system_use_huge_pages (gpointer memory, gsize size);

/* Opens a file for writing that has no name, or gives -1. The second function names it, or sets errno. */
gint vast_system_open_unnamed (const gchar *folder);
gint vast_system_name_file (gint descriptor, const gchar *path);

/* For a helper process: it ends with its parent, and keeps none of the parent's files and pipes open. */
void vast_system_become_helper (void);
