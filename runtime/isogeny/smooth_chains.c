/* The public isogenies of smooth degree, over the field of the instance that comes before this file. */
#include "xy_links.h"

int FE_PREFIXED(xchain_bytes)(uint64_t *bytes, const context *ctx, size_t count, const prime_power *order,
    size_t factors)
{
    smooth_chain c;
    scratch memory = MEASURING;
    int status = smooth_chain_in(&c, &memory, ctx, order, factors, count);
    if (!status)
        *bytes = scratch_with_slack(memory.used);
    return status;
}

int FE_PREFIXED(xchain)(const context *ctx, curve *codomain, point *points, size_t count, const curve *e,
    const point *generator, const prime_power *order, size_t factors)
{
    return smooth_isogeny(ctx, codomain, points, count, e, generator, order, factors);
}

#if FE_PARTS == 2
int PREFIXED(chain_bytes)(uint64_t *bytes, const context *ctx, size_t count, const prime_power *order, size_t factors)
{
    return FE_PREFIXED(xchain_bytes)(bytes, ctx, count, order, factors);
}

int PREFIXED(chain)(const context *ctx, curve *codomain, point *points, size_t count, const curve *e,
    const point *generator, const prime_power *order, size_t factors)
{
    return smooth_isogeny(ctx, codomain, points, count, e, generator, order, factors);
}
#endif

/* A chain that records its links, and room for the images. */
OUT_OF_LINE int recording_chain_in(smooth_chain *c, xy_point **images, scratch *memory, const context *ctx,
                                   size_t count, const prime_power *order, size_t factors)
{
    int status = smooth_chain_in(c, memory, ctx, order, factors, 0);
    if (status || count > MAX_SCRATCH_BYTES / sizeof(xy_point))
        return status ? status : ERROR_LIMIT;
    c->links = TAKE(memory, isogeny_link, c->length + 1);
    *images = TAKE(memory, xy_point, count);
    return OK;
}

int FE_PREFIXED(xychain_bytes)(uint64_t *bytes, const context *ctx, size_t count, const prime_power *order,
    size_t factors)
{
    smooth_chain c;
    xy_point *images;
    scratch memory = MEASURING;
    int status = recording_chain_in(&c, &images, &memory, ctx, count, order, factors);
    if (!status)
        *bytes = scratch_with_slack(memory.used);
    return status;
}

/* The points change only if all goes well. */
OUT_OF_LINE int replace_by_images(const context *ctx, fe *b, xy_point *points, size_t count, const isogeny_link *links,
                                  xy_point *images, scratch link_memory)
{
    for (size_t n = 0; n < count; n++)
        images[n] = points[n];
    int status = pass_links(ctx, b, images, count, links, link_memory);
    for (size_t n = 0; n < count && !status; n++)
        points[n] = images[n];
    return status;
}

int FE_PREFIXED(xychain)(const context *ctx, xy_curve *codomain, isogeny_link *links, xy_point *points, size_t count,
    const xy_curve *e, const point *generator, const prime_power *order, size_t factors)
{
    smooth_chain c;
    xy_point *images;
    scratch memory = MEASURING;
    void *allocation;
    int status = recording_chain_in(&c, &images, &memory, ctx, count, order, factors);
    if (status || (status = scratch_acquire(ctx, &memory, &allocation, memory.used)))
        return status;

    xy_curve reached = *e;
    recording_chain_in(&c, &images, &memory, ctx, count, order, factors);
    memset(&c.links[c.length], 0, sizeof *c.links);
    if (!(status = smooth_chain_walk(&c, &reached.line, 0, generator, order, factors)) &&
        !(status = replace_by_images(ctx, &reached.b, points, count, c.links, images, c.link_memory))) {
        *codomain = reached;
        if (links)
            memcpy(links, c.links, (c.length + 1) * sizeof *links);
    }
    wipe(&reached, sizeof reached);
    scratch_release(memory, allocation);
    return status;
}

int FE_PREFIXED(xychain_eval)(const context *ctx, xy_point *points, size_t count, const isogeny_link *links)
{
    uint64_t link_bytes = 0;
    scratch memory;
    void *allocation;
    int status = count > MAX_SCRATCH_BYTES / sizeof(xy_point) ? ERROR_LIMIT : OK;
    for (const isogeny_link *link = links; link->degree && !status; link++)
        if (link == links || link->degree != link[-1].degree)
            status = cover_link(&link_bytes, ctx, link->degree);
    uint64_t bytes = scratch_rounded(link_bytes) + scratch_rounded((uint64_t)count * sizeof *points);
    if (status || (status = scratch_acquire(ctx, &memory, &allocation, bytes)))
        return status;
    xy_point *images = TAKE(&memory, xy_point, count);
    status = replace_by_images(ctx, NULL, points, count, links, images, scratch_split(&memory, link_bytes));
    scratch_release(memory, allocation);
    return status;
}
