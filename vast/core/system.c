#include "vast/core/system-private.h"

#include <errno.h>

#ifdef __linux__
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

gint
vast_system_count_processors (void)
{
#ifdef __linux__
  cpu_set_t allowed;

  if (sched_getaffinity (0, sizeof allowed, &allowed) == 0)
    return CPU_COUNT (&allowed);
#endif
  return (gint) g_get_num_processors ();
}

gboolean
vast_system_is_main_thread (void)
{
#ifdef __linux__
  return syscall (SYS_gettid) == getpid ();
#else
  return FALSE;
#endif
}

void
vast_system_use_huge_pages (gpointer memory, gsize size)
{
#ifdef MADV_HUGEPAGE
  madvise (memory, size, MADV_HUGEPAGE);
#endif
}

gint
vast_system_open_unnamed (const gchar *folder)
{
#ifdef __linux__
  if (g_file_test ("/proc/self/fd", G_FILE_TEST_IS_DIR))
    return open (folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
#endif
  return -1;
}

gint
vast_system_name_file (gint descriptor, const gchar *path)
{
#ifdef __linux__
  gchar own[32];

  g_snprintf (own, sizeof own, "/proc/self/fd/%d", descriptor);
  return linkat (AT_FDCWD, own, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
#else
  errno = ENOSYS;
  return -1;
#endif
}

void
vast_system_become_helper (void)
{
#ifdef __linux__
  prctl (PR_SET_PDEATHSIG, SIGKILL);
#endif
#ifdef SYS_close_range
  syscall (SYS_close_range, STDERR_FILENO + 1, G_MAXINT, 0);
#endif
}
