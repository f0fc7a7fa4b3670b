/* Evaluating polynomials of degree #J at the t = y^2 of a part of I, by one of three methods:
 *
 *   METHOD_TABLE         dot products with the monomials T^k * U^(#J - k) of each (Y : W), for T = Y^2, U = W^2
 *   METHOD_AFFINE_TABLE  the same with the powers of t, after one inversion for the whole part
 *   METHOD_TREE          a scaled remainder tree, after that inversion
 */
#ifndef VELUFORGE_ISOGENY_GIANT_STEPS_H
#define VELUFORGE_ISOGENY_GIANT_STEPS_H

#include "kernel.h"

/* Replaces `count` values by their inverses, with one inversion, up and down a tree. `spare` has room for
 * count + 32 values. */
static void invert_all(fe *values, size_t count, fe *spare)
{
    if (count == 1) {
        fe_inv(values, values);
        return;
    }
    size_t pairs = count / 2, upper = count - pairs;
    EMPTY_QUEUE(queue);
    for (size_t n = 0; n < pairs; n++)
        queue_mul(&queue, &spare[n], &values[n], &values[upper + n]);
    if (upper > pairs)
        spare[pairs] = values[pairs];
    queue_run(&queue);
    invert_all(spare, upper, spare + upper);
    for (size_t n = 0; n < pairs; n++) {
        fe_swap(&values[n], &values[upper + n], ~UINT64_C(0));
        queue_mul(&queue, &values[n], &values[n], &spare[n]);
        queue_mul(&queue, &values[upper + n], &values[upper + n], &spare[n]);
    }
    if (upper > pairs)
        values[pairs] = spare[pairs];
    queue_run(&queue);
}

/* Divides each y by its w. */
static void normalise(ypoint *points, size_t count, scratch memory)
{
    fe *inverses = TAKE(&memory, fe, 2 * count + 32);
    for (size_t n = 0; n < count; n++)
        inverses[n] = points[n].w;
    invert_all(inverses, count, inverses + count);
    EMPTY_QUEUE(queue);
    for (size_t n = 0; n < count; n++)
        queue_mul(&queue, &points[n].y, &points[n].y, &inverses[n]);
    queue_run(&queue);
}

/* In each of `count` rows, entries `end` - 1 down to `start` become products of the two at half their index. */
static void monomials_from_halves(fe *rows, size_t count, size_t stride, size_t start, size_t end)
{
    EMPTY_QUEUE(queue);
    for (size_t n = end; n-- > start;) {
        for (fe *row = rows; row < rows + count * stride; row += stride) {
            if (n % 2)
                queue_mul(&queue, &row[n], &row[n / 2], &row[n / 2 + 1]);
            else
                queue_sqr(&queue, &row[n], &row[n / 2]);
        }
    }
    queue_run(&queue);
}

/* Each bit of the degree doubles that of the rows, and then may add one. */
static void projective_monomials(fe *rows, const ypoint *points, size_t count, size_t degree, scratch memory)
{
    size_t stride = degree + 1;
    ypoint *squares = TAKE(&memory, ypoint, count);
    EMPTY_QUEUE(queue);
    for (size_t i = 0; i < count; i++) {
        queue_sqr(&queue, &squares[i].y, &points[i].y);
        queue_sqr(&queue, &squares[i].w, &points[i].w);
    }
    queue_run(&queue);
    for (size_t i = 0; i < count; i++) {
        rows[i * stride] = squares[i].w;
        rows[i * stride + 1] = squares[i].y;
    }
    for (int bit = 62 - __builtin_clzll(degree); bit >= 0; bit--) {
        size_t reached = degree >> bit & ~(size_t)1;
        monomials_from_halves(rows, count, stride, 0, reached + 1);
        for (size_t i = 0; i < count && degree >> bit & 1; i++) {
            fe *row = rows + i * stride;
            queue_mul(&queue, &row[reached + 1], &row[reached], &squares[i].y);
            for (size_t n = 0; n <= reached; n++)
                queue_mul(&queue, &row[n], &row[n], &squares[i].w);
        }
        queue_run(&queue);
    }
}

static void square_ordinates(fe *out, size_t stride, const ypoint *points, size_t count)
{
    EMPTY_QUEUE(queue);
    for (size_t n = 0; n < count; n++)
        queue_sqr(&queue, &out[n * stride], &points[n].y);
    queue_run(&queue);
}

static void prepare_part(const kernel *k, size_t part, scratch memory)
{
    size_t start = part_start(k, part), count = part_start(k, part + 1) - start, degree = k->plan.j;
    ypoint *giants = k->giants + start;
    if (k->plan.method != METHOD_TABLE)
        normalise(giants, count, memory);
    if (k->plan.method == METHOD_TREE) {
        fe *roots = TAKE(&memory, fe, count);
        square_ordinates(roots, 1, giants, count);
        remainder_tree_build(&k->trees[part], roots, &k->tools, memory);
        return;
    }
    fe *rows = k->table + start * (degree + 1);
    if (k->plan.method == METHOD_TABLE) {
        projective_monomials(rows, giants, count, degree, memory);
    } else {
        square_ordinates(rows + 1, degree + 1, giants, count);
        for (size_t known = 1; known < degree; known *= 2)
            monomials_from_halves(rows, count, degree + 1, known + 1, smaller(2 * known, degree) + 1);
    }
}

/* The values of f on a part, each times U^#J under METHOD_TABLE. f has room for #J + 1 coefficients, of which it
 * uses that many or one less, and is used up. */
static void evaluate_on_part(fe *values, const kernel *k, size_t part, fe *f, size_t length, scratch memory)
{
    size_t start = part_start(k, part), count = part_start(k, part + 1) - start, degree = k->plan.j;
    if (k->plan.method == METHOD_TREE) {
        if (length == degree)
            fe_set_zero(&f[degree]);
        poly_reverse(f, degree + 1);
        remainder_tree_evaluate(values, &k->trees[part], f, &k->tools, memory);
        return;
    }
    /* The affine table has no column for t^0. */
    size_t skipped = k->plan.method == METHOD_AFFINE_TABLE;
    EMPTY_QUEUE(queue);
    for (size_t n = 0; n < count && length > skipped; n++)
        queue_dot(&queue, &values[n], f + skipped, k->table + (start + n) * (degree + 1) + skipped, length - skipped, 1);
    queue_run(&queue);
    for (size_t n = 0; n < count && skipped; n++) {
        if (length > 1)
            fe_add(&values[n], &values[n], &f[0]);
        else
            values[n] = f[0];
    }
}

#endif
