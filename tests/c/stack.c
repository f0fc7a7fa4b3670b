/* Prints the bytes of stack that each kind of call reaches, by running it on a painted stack. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include HEADER
#include "check.h"

enum { STACK_BYTES = 8 << 20, PAINT = 0xa5, KEYS = 4 };

/* The operands are static, so that they do not count. */
static P(fp) a;
static P(fp2) a2, root2;
static P(curve) curve;
static P(point) points[2];
static P(fp2_curve) curve2;
static P(fp2_point) points2[2];
static uint8_t private_keys[KEYS * UPPER(PRIVATE_KEY_BYTES)], public_keys[KEYS * UPPER(PUBLIC_KEY_BYTES)];

static void fields(void)
{
    P(fp2_set_word)(&a2, 5);
    P(fp_set_word)(&a2.im, 3);
    P(fp2_inv)(&a2, &a2);
    P(fp2_sqr)(&root2, &a2);
    CHECK(P(fp2_sqrt)(&root2, &root2) == 0);
    P(fp_set_word)(&a, 5);
    CHECK(P(fp_legendre)(&a) != 0);
}

static void ladders(void)
{
    const uint8_t scalar[] = {0xb7};
    P(curve_from_a)(&curve, &a);
    P(fp2_curve_from_a)(&curve2, &a2);
    P(elligator)(&points[0], &points[1], &curve, &a);
    P(fp2_elligator)(&points2[0], &points2[1], &curve2, &a2);
    P(xmul)(points, points, scalar, 8, &curve);
    P(fp2_xmul)(points2, points2, scalar, 8, &curve2);
    P(fp2_ladder3pt)(points2, points2, &points2[1], points2, scalar, 8, &curve2);
}

/* Any point costs what a kernel point does. */
static void isogenies(void)
{
    const P(steps) ways[] = {
        {.i = 0, .j = 0},
        {.i = 32, .j = 24, .method = UPPER(METHOD_TABLE)},
        {.i = 32, .j = 24, .method = UPPER(METHOD_AFFINE_TABLE)},
        {.i = 32, .j = 24, .method = UPPER(METHOD_TREE), .karatsuba_from = 2, .transform_from = 1 << 23},
        {.i = 32, .j = 24, .method = UPPER(METHOD_TREE), .karatsuba_from = 2, .transform_from = 4},
    };
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        P(kernel) kernel = {0};
        P(fp2_kernel) kernel2 = {0};
        CHECK(P(isogeny)(&kernel, &curve, points, 2, &curve, points, 3119, &ways[i]) == 0);
        CHECK(P(fp2_isogeny)(&kernel2, &curve2, points2, 2, &curve2, points2, 3119, &ways[i]) == 0);
        P(kernel_free)(&kernel);
        P(fp2_kernel_free)(&kernel2);
    }
}

/* A = 0 is supersingular, and 12 divides p + 1. */
static void torsion(void)
{
    static const P(prime_power) order[] = {{2, 2}, {3, 1}};
    static const uint8_t n[] = {12};
    static const P(fp2) zero, weierstrass[5] = {[3] = {.re = {{1}}}};
    static uint8_t coordinates[2][UPPER(FP2_BYTES)];
    static P(fp2_xy_curve) e;
    static P(fp2_xy_point) basis[2];
    static P(fp2_isomorphism) map;
    P(fp2_xy_curve_from_a)(&e, &zero);
    CHECK(P(fp2_torsion_basis_vartime)(NULL, basis, &e, order, 2, NULL, 0) == 0);
    CHECK(P(fp2_tate_pairing)(&root2, &basis[0], &basis[1], n, 4, &e) == 0);
    CHECK(P(fp2_coordinates_vartime)(NULL, coordinates[0], coordinates[1], basis, basis, &e, order, 2) == 0);
    P(fp2_xy_to_x)(points2, basis);
    CHECK(P(fp2_xychain)(NULL, &e, NULL, basis, 2, &e, points2, order, 2) == 0);
    P(fp2_set_word)(&root2, 1);
    CHECK(P(fp2_from_weierstrass_vartime)(&e, &map, weierstrass, &root2) == 0);
}

static void supersingularity(void)
{
    for (unsigned test = UPPER(TEST_AUTO); test <= UPPER(TEST_DOLISKANI); test++)
        CHECK(P(check_supersingular)(NULL, &a, test) == UPPER(ERROR_ORDINARY));
    CHECK(P(fp2_check_supersingular)(NULL, &a2, UPPER(TEST_SUTHERLAND)) == UPPER(ERROR_ORDINARY));
    CHECK(P(fp2_check_supersingular)(NULL, &a2, UPPER(TEST_DOLISKANI)) == UPPER(ERROR_ORDINARY));
}

static void variable_time_action(void)
{
    static const int32_t exponents[UPPER(DEGREE_COUNT)] = {1, -1, [UPPER(DEGREE_COUNT) - 1] = 1};
    P(fp_set_word)(&a, 0);
    P(curve_from_a)(&curve, &a);
    CHECK(P(action_vartime)(NULL, &curve, &curve, exponents) == 0);
}

static void exchange(void)
{
    static uint8_t secret[UPPER(SHARED_SECRET_BYTES)];
    CHECK(P(keygen)(NULL, private_keys, public_keys) == 0);
    CHECK(P(shared_secret)(NULL, secret, private_keys, public_keys) == 0);
}

/* Lanes take four keys or more, up to 1024 bits. */
static void many_keys(void)
{
    static uint8_t secrets[KEYS * UPPER(SHARED_SECRET_BYTES)];
    int statuses[KEYS];
    size_t count = UPPER(FP_BITS) <= 1024 ? KEYS : 1;
    CHECK(P(keygen_many)(NULL, private_keys, public_keys, count) == 0);
    CHECK(P(shared_secrets)(NULL, statuses, secrets, private_keys, public_keys, count) == 0);
}

static void *call(void *work)
{
    (*(void (**)(void))work)();
    return NULL;
}

static void measure(const char *name, void (*work)(void))
{
    uint8_t *stack = aligned_alloc(4096, STACK_BYTES);
    memset(stack, PAINT, STACK_BYTES);
    pthread_attr_t attributes;
    pthread_t thread;
    CHECK(pthread_attr_init(&attributes) == 0 && pthread_attr_setstack(&attributes, stack, STACK_BYTES) == 0);
    CHECK(pthread_create(&thread, &attributes, call, &work) == 0 && pthread_join(thread, NULL) == 0);
    size_t untouched = 0;
    while (stack[untouched] == PAINT)
        untouched++;
    printf("%s %zu\n", name, STACK_BYTES - untouched);
    fflush(stdout);
    free(stack);
}

#define MEASURE(work) measure(#work, work)

int main(void)
{
    MEASURE(fields);
    MEASURE(ladders);
    MEASURE(isogenies);
    MEASURE(torsion);
    MEASURE(supersingularity);
    MEASURE(variable_time_action);
    MEASURE(exchange);
    MEASURE(many_keys);
}
