/* A phase of independent tasks, run on one thread or by OpenMP. Results never depend on who runs which. */
#ifndef VELUFORGE_BASE_TASKS_H
#define VELUFORGE_BASE_TASKS_H

#include <stdatomic.h>

#include "context.h"

#if defined(_OPENMP) && !defined(VELUFORGE_COUNTED)
#define TASKS_USE_OPENMP
#include <omp.h>
#include <pthread.h>
#endif

typedef void task_function(const void *work, size_t index, scratch memory);

typedef struct {
    const context *ctx;
    unsigned threads;
    scratch memory; /* `threads` equal shares */
    int status;     /* once set, no further task runs */
} team;

static inline team team_in(scratch *memory, const context *ctx, unsigned threads, uint64_t bytes_each)
{
    return (team){ctx, threads, scratch_split(memory, threads * scratch_rounded(bytes_each)), OK};
}

static inline scratch team_share(const team *workers, unsigned thread)
{
    uint64_t share = workers->threads == 1 ? workers->memory.size : workers->memory.size / workers->threads;
    return (scratch){workers->memory.base + thread * share, 0, share};
}

#ifdef VELUFORGE_COUNTED
#include <time.h>

static inline void run_one_task(task_function *task, const void *work, size_t index, scratch memory)
{
    struct timespec start, end;
    timespec_get(&start, TIME_UTC);
    task(work, index, memory);
    timespec_get(&end, TIME_UTC);
    if (operations.tasks < LOGGED_TASKS) {
        operations.task[operations.tasks].phase = operations.phases;
        operations.task[operations.tasks++].nanoseconds =
            (uint64_t)((end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec);
    }
}
#else
#define run_one_task(task, work, index, memory) task(work, index, memory)
#endif

#ifdef TASKS_USE_OPENMP
#ifdef __clang__
static inline void prepare_for_forks(void) {}
#else
static void end_idle_threads(void)
{
    omp_pause_resource_all(omp_pause_soft);
}

/* After a fork, gcc's OpenMP would wait for ever for threads that the child does not have; clang's sees to this.
 * The host's OpenMP threads end too, so nothing is registered until we start threads of our own. */
static void end_idle_threads_at_forks(void)
{
    pthread_atfork(end_idle_threads, NULL, NULL);
}

static void prepare_for_forks(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, end_idle_threads_at_forks);
}
#endif

/* The threads number themselves: in a program with two OpenMP runtimes, omp_get_thread_num may ask the wrong one.
 * The calling thread is number 0, and it alone talks to the progress hook. */
static void run_tasks_in_parallel(team *workers, task_function *task, const void *work, size_t count)
{
    const pthread_t caller = pthread_self();
    atomic_uint next_thread = 1;
    atomic_size_t next = 0;
    prepare_for_forks();
#pragma omp parallel num_threads(workers->threads)
    {
        unsigned thread = pthread_equal(pthread_self(), caller) ? 0 : atomic_fetch_add(&next_thread, 1);
        for (size_t index; (index = atomic_fetch_add(&next, 1)) < count;) {
            if (thread == 0 && (workers->status = report_progress(workers->ctx, index, count)))
                atomic_store(&next, count);
            else
                task(work, index, team_share(workers, thread));
        }
    }
}
#endif

/* Tasks start in order of index, so the longest should come first. */
static inline void run_tasks(team *workers, task_function *task, const void *work, size_t count)
{
    COUNT(phases, 1);
#ifdef TASKS_USE_OPENMP
    if (workers->threads > 1 && count > 1 && !workers->status) {
        run_tasks_in_parallel(workers, task, work, count);
        return;
    }
#endif
    for (size_t index = 0; index < count && !workers->status; index++)
        if (!(workers->status = report_progress(workers->ctx, index, count)))
            run_one_task(task, work, index, team_share(workers, 0));
}

/* Where share number `share` of `shares` starts among `count` items. */
static inline size_t share_start(size_t count, size_t shares, size_t share)
{
    return share == 0 ? 0 : share >= shares ? count : (size_t)((uint64_t)count * share / shares);
}

#endif
