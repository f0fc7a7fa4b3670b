/* The services of a caller's context, which may be null: memory, randomness, threads and cancelling. */
#ifndef VELUFORGE_BASE_CONTEXT_H
#define VELUFORGE_BASE_CONTEXT_H

#include "library.h"

#include "scratch.h"

/* No header declares it in strict C11 under every C library. */
int getentropy(void *buffer, size_t length);

/* `bytes` of scratch: the context's if it has any, else from the heap. */
static inline int scratch_acquire(const context *ctx, scratch *memory, void **allocation, uint64_t bytes)
{
    uint64_t needed = scratch_with_slack(bytes);
    *allocation = NULL;
    if (needed > MAX_SCRATCH_BYTES || needed > SIZE_MAX / 2)
        return ERROR_LIMIT;
    if (ctx && ctx->scratch) {
        if (ctx->scratch_bytes < needed)
            return ERROR_SCRATCH;
        *memory = scratch_in(ctx->scratch, bytes);
        return OK;
    }
    if (!(*allocation = malloc((size_t)needed)))
        return ERROR_MEMORY;
    *memory = scratch_in(*allocation, bytes);
    return OK;
}

/* Wipes the scratch, wherever it came from. */
static inline void scratch_release(scratch memory, void *allocation)
{
    wipe(memory.base, (size_t)memory.size);
    free(allocation);
}

static inline int random_bytes(const context *ctx, void *out, size_t count)
{
    if (ctx && ctx->random)
        return ctx->random(ctx->user, out, count) ? ERROR_RANDOM : OK;
    /* getentropy serves 256 bytes at most. */
    for (size_t done = 0; done < count; done += 256)
        if (getentropy((uint8_t *)out + done, smaller(count - done, 256)))
            return ERROR_RANDOM;
    return OK;
}

static inline unsigned thread_count(const context *ctx)
{
    return ctx && ctx->threads > 1 ? (unsigned)smaller(ctx->threads, MAX_THREADS) : 1;
}

static inline int report_progress(const context *ctx, uint64_t done, uint64_t total)
{
    return ctx && ctx->progress && ctx->progress(ctx->user, done, total) ? ERROR_CANCELLED : OK;
}

#endif
