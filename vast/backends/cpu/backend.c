/* The host's processors and memory, with no driver and no compiler. */

#include "vast/backends/cpu/cpu-private.h"
#include "vast/backends/cpu/program-private.h"
#include "vast/backends/cpu/recipe-private.h"
#include "vast/backends/host/host-private.h"
#include "vast/core/debug-private.h"

#include <stdlib.h>
#include <unistd.h>

/* Only the size of a fused kernel depends on it. */
#define MAX_PARAMETERS 2048

typedef struct
{
  const gchar *name;
  const VastLoops *loops;
} InstructionSet;

static const InstructionSet *
choose_instruction_set (void)
{
#ifdef __ARM_NEON
  static const InstructionSet baseline = { "NEON", &vast_baseline_loops };
#else
  static const InstructionSet baseline = { "baseline", &vast_baseline_loops };
#endif
#if defined __x86_64__ && VAST_AVX
  static const InstructionSet avx2 = { "AVX2", &vast_avx2_loops };
  static const InstructionSet avx512 = { "AVX-512", &vast_avx512_loops };

  if (vast_debug_is_on (VAST_DEBUG_NO_AVX2) || !vast_processor_has_fma ())
    return &baseline;
  if (vast_debug_is_on (VAST_DEBUG_NO_AVX512) || !__builtin_cpu_supports ("avx512bw")
      || !__builtin_cpu_supports ("avx512dq") || !__builtin_cpu_supports ("avx512vl"))
    return &avx2;
  return &avx512;
#else
  return &baseline;
#endif
}

const VastLoops *
vast_cpu_get_loops (void)
{
  return choose_instruction_set ()->loops;
}

static gboolean
discover (VastFoundDeviceFunc found, gpointer data, GError **error)
{
  const InstructionSet *set = choose_instruction_set ();
  gint n_threads = vast_team_get_size ();
  VastDeviceInfo info = {
    .name = g_strdup_printf ("Host, %d thread%s, %s", n_threads, n_threads > 1 ? "s" : "", set->name),
    .shares_host_memory = TRUE,
    .is_blocking = !vast_debug_is_on (VAST_DEBUG_ASYNC_CPU),
    .memory_size = (guint64) sysconf (_SC_PHYS_PAGES) * sysconf (_SC_PAGESIZE),
    .max_allocation = G_MAXSSIZE / 2,
    .alignment = VAST_HOST_ALIGNMENT,
    .target = { .n_workers = n_threads, .group_size = 1, .max_parameters = MAX_PARAMETERS,
                .has_float64 = TRUE, },
  };

  found ((gpointer) set, &info, data);
  return TRUE;
}

/* The handle is the memory that the buffer owns, which is none if it wraps. */
static gboolean
allocate (gpointer device, VastBuffer *buffer, GError **error)
{
  if (buffer->host == NULL)
    buffer->handle = buffer->host = vast_host_allocate (buffer->size, error);
  return buffer->host != NULL;
}

static void
release (gpointer device, VastBuffer *buffer)
{
  free (buffer->handle);
}

static gpointer
translate (gpointer device, const VastKernel *kernel, const VastSchedule *schedule)
{
  return vast_cpu_program_new (kernel, schedule, ((const InstructionSet *) device)->loops);
}

static gpointer
translate_procedure (gpointer device, const VastProcedureCall *call, const GPtrArray *accesses)
{
  return vast_cpu_program_new_for_procedure (call, accesses,
                                             ((const InstructionSet *) device)->loops);
}

const VastBackend vast_cpu_backend = {
  .name = "cpu",
  .is_host = TRUE,
  .discover = discover,
  .allocate = allocate,
  .release = release,
  .translate = translate,
  .translate_procedure = translate_procedure,
  .find_library = vast_host_find_library,
  .translation_free = (GDestroyNotify) vast_cpu_program_unref,
  .run_translation = vast_cpu_run_translation,
  .queue_new = vast_cpu_queue_new,
  .queue_flush = vast_cpu_queue_flush,
  .queue_finish = vast_cpu_queue_finish,
  .queue_free = vast_cpu_queue_free,
  .enqueue = vast_cpu_enqueue,
  .event_wait = vast_cpu_event_wait,
  .event_has_ended = vast_cpu_event_has_ended,
  .event_is_complete = vast_cpu_event_is_complete,
  .event_free = vast_cpu_event_free,
};
