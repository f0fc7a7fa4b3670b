/* The caller's kernel object: it owns the memory of one isogeny at a time, and keeps it for the next. */
#ifndef VELUFORGE_ISOGENY_HANDLE_H
#define VELUFORGE_ISOGENY_HANDLE_H

#include "kernel_polynomial.h"
#include "plans.h"

static inline void handle_release(kernel_handle *handle)
{
    if (handle->memory)
        scratch_release((scratch){handle->memory, 0, handle->bytes}, handle->allocation);
    *handle = (kernel_handle){.context = handle->context};
}

/* The steps that a call will use: the caller's, or else the tuned ones. */
static inline int resolve_steps(steps *plan, const context *ctx, uint32_t degree, const steps *given)
{
    int status = check_degree(degree);
    if (status)
        return status;
    *plan = given ? *given : steps_for(degree, thread_count(ctx));
    return complete_steps(plan, degree);
}

static inline uint64_t handle_bytes(const steps *plan, uint32_t degree)
{
    return scratch_rounded(sizeof(kernel)) + kernel_bytes(plan, degree, degree);
}

/* A handle is usable only while every call on it has succeeded. */
static inline int handle_outcome(kernel_handle *handle, int status)
{
    handle->started = status == OK;
    return status;
}

static inline int handle_start(kernel_handle *handle, const curve *e, const point *generator, uint32_t degree,
                               const steps *given)
{
    steps plan;
    handle->started = 0;
    int status = resolve_steps(&plan, handle->context, degree, given);
    if (status)
        return status;
    uint64_t bytes = handle_bytes(&plan, degree);
    scratch memory = {handle->memory, 0, handle->bytes};
    if (bytes > handle->bytes) {
        handle_release(handle);
        if ((status = scratch_acquire(handle->context, &memory, &handle->allocation, bytes)))
            return status;
        handle->memory = memory.base;
        handle->bytes = (size_t)bytes;
    }
    kernel *k = TAKE(&memory, kernel, 1);
    kernel_in(k, &memory, handle->context, &plan, degree, degree);
    return handle_outcome(handle, kernel_start(k, e, generator, degree));
}

static inline int handle_apply(kernel_handle *handle, curve *codomain, point *points, size_t count)
{
    if (!handle->started)
        return ERROR_NO_KERNEL;
    return handle_outcome(handle, isogeny_apply(handle->memory, codomain, points, count));
}

static inline int handle_kernel_polynomial(kernel_handle *handle, fe *values, const point *points, size_t count)
{
    if (!handle->started)
        return ERROR_NO_KERNEL;
    return handle_outcome(handle, kernel_polynomial_values(values, handle->memory, points, count));
}

static inline int check_kernel_vartime(const curve *e, const point *generator, uint32_t degree)
{
    int status = check_degree(degree);
    if (status)
        return status;
    if (curve_is_singular(e))
        return ERROR_SINGULAR;
    point product;
    xmul_word_vartime(&product, generator, degree, e);
    return fe_is_zero(&product.z) && !fe_is_zero(&generator->z) ? OK : ERROR_ORDER;
}

#endif
