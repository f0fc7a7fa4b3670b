/* Evaluating polynomials of one length at fixed points t, by a scaled remainder tree (Bernstein).
 *
 * A node stands for the product of (1 - t*z) over its points, and stores it without the constant 1. An evaluation
 * starts from the first fractional digits of f divided by the root. A middle product with one child gives the
 * digits for the other, and a leaf's only digit is f(t). All that does not depend on f is made once, spectra too.
 */
#ifndef VELUFORGE_POLY_REMAINDER_TREE_H
#define VELUFORGE_POLY_REMAINDER_TREE_H

#include "product.h"

typedef struct {
    size_t points, length;
    fe *nodes;      /* level after level, `points` coefficients each, from the root's level down */
    fe *reciprocal; /* 1/root to `length` terms */
    spectrum reciprocal_spectrum;
    scratch spectra; /* for each node that uses transforms, in depth-first order: those of its two children */
} remainder_tree;

static inline int node_uses_transform(const poly_tools *tools, size_t points)
{
    /* With the children's spectra at hand, transforms pay sooner than in a lone product. */
    return points >= 2 && uses_transform(tools, points);
}

static uint64_t node_spectra_bytes(const poly_tools *tools, size_t points)
{
    if (!node_uses_transform(tools, points))
        return 0;
    return 2 * spectrum_bytes(power_of_two_from(points)) + node_spectra_bytes(tools, points / 2) +
           node_spectra_bytes(tools, points - points / 2);
}

/* The first digit that the product with the reciprocal gives; any before it are 0. */
static inline size_t first_digit(const remainder_tree *tree)
{
    return tree->length - smaller(tree->length, tree->points);
}

static inline remainder_tree remainder_tree_in(scratch *memory, size_t points, size_t length,
                                               const poly_tools *tools)
{
    remainder_tree tree = {.points = points, .length = length};
    tree.nodes = TAKE(memory, fe, (uint64_t)points * (1 + (size_t)__builtin_ctzll(power_of_two_from(points))));
    tree.reciprocal = TAKE(memory, fe, length);
    if (uses_transform(tools, smaller(length, points)))
        tree.reciprocal_spectrum = spectrum_in(memory, cyclic_length(length, length, first_digit(&tree), length));
    tree.spectra = scratch_split(memory, node_spectra_bytes(tools, points));
    return tree;
}

/* For remainder_tree_build and remainder_tree_evaluate. */
static inline uint64_t remainder_tree_bytes(size_t points, size_t length, const poly_tools *tools)
{
    size_t longest = larger(points, length);
    return poly_mul_bytes(tools, 2 * longest) + 2 * scratch_rounded(sizeof(fe) * (uint64_t)longest);
}

/* `stride` elements on from a node's coefficients are those of its children. */
static void node_build(fe *node, size_t stride, const fe *roots, size_t points, const poly_tools *tools,
                       scratch *spectra, scratch memory)
{
    if (points == 1) {
        fe_neg(node, roots);
        return;
    }
    size_t half = points / 2, length = power_of_two_from(points);
    int transforms = node_uses_transform(tools, points);
    spectrum left = {0}, right = {0};
    if (transforms) {
        left = spectrum_in(spectra, length);
        right = spectrum_in(spectra, length);
    }
    node_build(node + stride, stride, roots, half, tools, spectra, memory);
    node_build(node + stride + half, stride, roots + half, points - half, tools, spectra, memory);

    /* (1 + z*a)(1 + z*b) = 1 + z*(a + b + z*a*b) */
    poly a = {node + stride, half}, b = {node + stride + half, points - half};
    if (transforms) {
        spectrum product = spectrum_in(&memory, length);
        spectrum_of(left, a, tools);
        spectrum_of(right, b, tools);
        spectrum_mul(product, left, right);
        spectrum_coefficients(node + 1, product, 0, points - 1, tools);
    } else {
        poly_mul(node + 1, a, b, tools, memory);
    }
    fe_add(&node[0], &a.at[0], &b.at[0]);
    for (size_t k = 1; k < b.length; k++) {
        fe_add(&node[k], &node[k], &b.at[k]);
        if (k < a.length)
            fe_add(&node[k], &node[k], &a.at[k]);
    }
}

/* `length` terms of 1/(1 + z*tail), by Newton's iteration. */
static void series_reciprocal(fe *out, poly tail, size_t length, const poly_tools *tools, scratch memory)
{
    if (length == 1) {
        fe_set_one(out);
        return;
    }
    size_t known = (length + 1) / 2, fresh = length - known, reached = smaller(fresh, tail.length);
    series_reciprocal(out, tail, known, tools, memory);
    fe *error = TAKE(&memory, fe, reached);
    poly_mul_range(error, tail, (poly){out, known}, known - 1, known - 1 + reached, tools, memory);
    for (size_t k = 0; k < reached; k++)
        fe_neg(&error[k], &error[k]);
    poly_mul_range(out + known, (poly){error, reached}, (poly){out, fresh}, 0, fresh, tools, memory);
}

static void remainder_tree_build(const remainder_tree *tree, const fe *roots, const poly_tools *tools,
                                 scratch memory)
{
    scratch spectra = tree->spectra;
    node_build(tree->nodes, tree->points, roots, tree->points, tools, &spectra, memory);
    series_reciprocal(tree->reciprocal, (poly){tree->nodes, tree->points}, tree->length, tools, memory);
    if (tree->reciprocal_spectrum.length)
        spectrum_of(tree->reciprocal_spectrum, (poly){tree->reciprocal, tree->length}, tools);
}

/* Turns a node's digits into the values at its points, in place. */
static void node_descend(fe *digits, const fe *node, size_t stride, size_t points, const poly_tools *tools,
                         scratch *spectra, scratch memory)
{
    if (points == 1)
        return;
    size_t half = points / 2, rest = points - half;
    const poly child[2] = {{node + stride, half}, {node + stride + half, rest}};
    scratch local = memory;
    fe *next = TAKE(&local, fe, points), *const sibling_digits[2] = {next + half, next};
    if (node_uses_transform(tools, points)) {
        size_t length = power_of_two_from(points);
        spectrum own = spectrum_in(&local, length), product = spectrum_in(&local, length);
        spectrum_of(own, (poly){digits, points - 1}, tools);
        for (size_t c = 0; c < 2; c++) {
            spectrum_mul(product, own, spectrum_in(spectra, length));
            spectrum_coefficients(sibling_digits[c], product, child[c].length - 1, points - 1, tools);
        }
    } else {
        for (size_t c = 0; c < 2; c++)
            poly_mul_range(sibling_digits[c], (poly){digits, points - 1}, child[c], child[c].length - 1,
                           points - 1, tools, local);
    }
    for (size_t k = 0; k < half; k++)
        fe_add(&next[k], &next[k], &digits[rest + k]);
    for (size_t k = half; k < points; k++)
        fe_add(&digits[k], &digits[k], &next[k]);
    memcpy(digits, next, half * sizeof(fe));

    node_descend(digits, child[0].at, stride, half, tools, spectra, memory);
    node_descend(digits + half, child[1].at, stride, rest, tools, spectra, memory);
}

/* The values of a polynomial, given by the tree's `length` coefficients, highest first. */
static void remainder_tree_evaluate(fe *values, const remainder_tree *tree, const fe *reversed,
                                    const poly_tools *tools, scratch memory)
{
    size_t start = first_digit(tree), zeros = tree->points - (tree->length - start);
    poly f = {reversed, tree->length};
    for (size_t k = 0; k < zeros; k++)
        fe_set_zero(&values[k]);
    if (tree->reciprocal_spectrum.length) {
        scratch local = memory;
        spectrum product = spectrum_in(&local, tree->reciprocal_spectrum.length);
        spectrum_of(product, f, tools);
        spectrum_mul(product, product, tree->reciprocal_spectrum);
        spectrum_coefficients(values + zeros, product, start, tree->length, tools);
    } else {
        poly_mul_range(values + zeros, f, (poly){tree->reciprocal, tree->length}, start, tree->length, tools,
                       memory);
    }
    scratch spectra = tree->spectra;
    node_descend(values, tree->nodes, tree->points, tree->points, tools, &spectra, memory);
}

#endif
