/* Instructions at which threads wait for each other: barriers, shuffles and votes. */

#include "faults.h"
#include "ptx/machine.h"

typedef enum
{
  SYNCHRONIZE,
  COUNT,
  ALL,
  ANY,
  UNIFORM,
  BALLOT,
  ACTIVE_MASK,
  SHUFFLE_UP,
  SHUFFLE_DOWN,
  SHUFFLE_BUTTERFLY,
  SHUFFLE_INDEX,
} Variant;

HANDLER (wait_for_block)
{
  if (self->variant == SYNCHRONIZE && faults_should_drop ("bar.sync"))
    return self + 1;
  return thread_stop (thread, self, THREAD_AT_BARRIER);
}

HANDLER (wait_for_warp) { return thread_stop (thread, self, THREAD_AT_WARP_OPERATION); }

static guint32
get_operand (const Thread *thread, guint index)
{
  return thread->frame->registers[thread->next->operands[index]];
}

static void
resume (Thread *thread, guint64 result)
{
  if (thread->next->variant != SYNCHRONIZE)
    thread->frame->registers[thread->next->operands[0]] = result;
  thread->next++;
  thread->state = THREAD_RUNNING;
}

static guint64
tally (Variant variant, guint n_true, guint n_voters)
{
  if (variant == COUNT)
    return n_true;
  if (variant == ANY)
    return n_true > 0;
  return n_true == n_voters || (variant == UNIFORM && n_true == 0);
}

static guint32
get_named_lanes (const Thread *thread)
{
  Variant variant = thread->next->variant;

  return get_operand (thread, variant == SYNCHRONIZE ? 0 : variant >= SHUFFLE_UP ? 4 : 2);
}

/* Returns the lanes that go on together with @leader, or none if one is yet to arrive. */
static guint32
gather (Thread *const *lanes, const Thread *leader)
{
  gboolean takes_any = leader->next->variant == ACTIVE_MASK;
  guint32 named = takes_any ? G_MAXUINT32 : get_named_lanes (leader);
  guint32 present = 0;

  for (guint lane = 0; lane < WARP_SIZE; lane++)
    {
      const Thread *other = lanes[lane];

      if (other == NULL || !(named >> lane & 1))
        continue;
      if (other->state == THREAD_AT_WARP_OPERATION
          && (takes_any ? other->next == leader->next
                        : other->next->variant == leader->next->variant
                              && get_named_lanes (other) == named))
        present |= 1U << lane;
      else if (!takes_any)
        return 0;
    }
  return present >> leader->index % WARP_SIZE & 1 ? present : 0;
}

static guint64
shuffle (Thread *thread, const guint32 *values, guint32 group)
{
  Variant variant = thread->next->variant;
  int lane = (int) thread->index % WARP_SIZE;
  int step = (int) (get_operand (thread, 2) % WARP_SIZE);
  int segment = (int) (get_operand (thread, 3) >> 8) % WARP_SIZE;
  int bound = (lane & segment) | ((int) (get_operand (thread, 3) % WARP_SIZE) & ~segment);
  const int sources[] = {
    [SHUFFLE_UP] = lane - step,
    [SHUFFLE_DOWN] = lane + step,
    [SHUFFLE_BUTTERFLY] = lane ^ step,
    [SHUFFLE_INDEX] = (lane & segment) | (step & ~segment),
  };
  gboolean is_in_range =
      variant == SHUFFLE_UP ? sources[variant] >= bound : sources[variant] <= bound;
  int source = is_in_range ? sources[variant] : lane;

  thread->frame->registers[thread->next->second_result] = is_in_range;
  return group >> source & 1 ? values[source] : JUNK_WORD;
}

static void
release_group (Thread *const *lanes, guint32 group, Variant variant)
{
  guint32 values[WARP_SIZE] = { 0 };
  guint32 ballot = 0;

  for (guint lane = 0; lane < WARP_SIZE; lane++)
    if (group >> lane & 1)
      {
        values[lane] = get_operand (lanes[lane], 1);
        ballot |= (values[lane] & 1) << lane;
      }

  guint64 verdict = tally (variant, __builtin_popcount (ballot), __builtin_popcount (group));
  guint64 common = variant == ACTIVE_MASK ? group : variant == BALLOT ? ballot : verdict;

  for (guint lane = 0; lane < WARP_SIZE; lane++)
    if (group >> lane & 1)
      resume (lanes[lane], variant >= SHUFFLE_UP ? shuffle (lanes[lane], values, group) : common);
}

static gboolean
release_warps (Machine *self)
{
  gboolean has_released = FALSE;

  for (guint i = 0; i < self->n_threads; i++)
    {
      Thread *const *lanes = &self->threads[i - i % WARP_SIZE];
      const Thread *leader = self->threads[i];
      guint32 group =
          leader != NULL && leader->state == THREAD_AT_WARP_OPERATION ? gather (lanes, leader) : 0;

      if (group == 0)
        continue;
      if (leader->next->variant == SYNCHRONIZE)
        self->warp_barrier_times[i / WARP_SIZE] = ++self->clock;
      release_group (lanes, group, leader->next->variant);
      has_released = TRUE;
    }
  return has_released;
}

static void
release_block (Machine *self)
{
  Thread *first = NULL;
  guint n_arrived = 0;
  guint n_true = 0;

  for (guint i = 0; i < self->n_threads; i++)
    {
      Thread *thread = self->threads[i];

      if (thread == NULL)
        continue;
      first = first != NULL ? first : thread;
      if (thread->state == THREAD_AT_WARP_OPERATION)
        {
          thread_fault (thread, thread->next, CUDA_ERROR_LAUNCH_FAILED,
                        "divergent warp: the mask 0x%08x does not match the lanes that arrive",
                        get_named_lanes (thread));
          return;
        }
      n_arrived += thread->next == first->next;
      n_true += get_operand (thread, 2) & 1;
    }

  g_assert (first != NULL);
  if (n_arrived < self->n_threads)
    {
      thread_fault (first, first->next, CUDA_ERROR_LAUNCH_FAILED,
                    "divergent barrier: %u of %u threads reach it", n_arrived, self->n_threads);
      return;
    }

  guint64 verdict = tally (first->next->variant, n_true, n_arrived);

  self->barrier_time = ++self->clock;
  for (guint i = 0; i < self->n_threads; i++)
    resume (self->threads[i], verdict);
}

void
machine_release_threads (Machine *self)
{
  if (!release_warps (self))
    release_block (self);
}

const Operation collective_operations[] = {
  { "bar.sync", KIND_NONE, 1, wait_for_block, WITH (HINT), SYNCHRONIZE },
  { "barrier.sync", KIND_NONE, 1, wait_for_block, WITH (HINT), SYNCHRONIZE },
  { "bar.red.popc", KIND_UNSIGNED, 3, wait_for_block, WITH (HINT), COUNT },
  { "bar.red.and", KIND_PREDICATE, 3, wait_for_block, WITH (HINT), ALL },
  { "bar.red.or", KIND_PREDICATE, 3, wait_for_block, WITH (HINT), ANY },
  { "bar.warp.sync", KIND_NONE, 1, wait_for_warp, 0, SYNCHRONIZE },
  { "activemask", KIND_BITS, 1, wait_for_warp, 0, ACTIVE_MASK },
  { "vote.sync.all", KIND_PREDICATE, 3, wait_for_warp, 0, ALL },
  { "vote.sync.any", KIND_PREDICATE, 3, wait_for_warp, 0, ANY },
  { "vote.sync.uni", KIND_PREDICATE, 3, wait_for_warp, 0, UNIFORM },
  { "vote.sync.ballot", KIND_BITS, 3, wait_for_warp, 0, BALLOT },
  { "shfl.sync.up", KIND_BITS, 5, wait_for_warp, 0, SHUFFLE_UP },
  { "shfl.sync.down", KIND_BITS, 5, wait_for_warp, 0, SHUFFLE_DOWN },
  { "shfl.sync.bfly", KIND_BITS, 5, wait_for_warp, 0, SHUFFLE_BUTTERFLY },
  { "shfl.sync.idx", KIND_BITS, 5, wait_for_warp, 0, SHUFFLE_INDEX },
  { NULL },
};
