/* What only C can ask of the curves over F_p^2 of toy-bsidh-37, whose p + 1 is 2^9 * 3^4 * 5^2 * 229 * 311. */
#include <string.h>

#include HEADER
#include "check.h"

#define C(name) P(fp2_##name)

static const P(prime_power) ORDER[] = {{2, 9}, {3, 4}, {5, 2}, {7, 0}, {229, 1}};
static const uint8_t N[] = {0x00, 0xda, 0x26, 0x0e}; /* their product */
enum { FACTORS = 5, BITS = 28, LINKS = 17 };

static C(xy_curve) curve;
static C(xy_point) basis[2];

static int stop_after(void *user, uint64_t done, uint64_t total)
{
    (void)done, (void)total;
    return (*(int *)user)-- <= 0;
}

static int same_x(const C(point) *p, const C(xy_point) *q)
{
    P(fp2) left, right;
    C(mul)(&left, &p->x, &q->z);
    C(mul)(&right, &q->x, &p->z);
    return C(equal)(&left, &right) && !C(is_zero)(&p->x);
}

/* Of exactly the size that was asked for, so that the sanitizers see any step past it. */
static P(context) with_scratch(uint64_t bytes)
{
    return (P(context)){.scratch = calloc(1, (size_t)bytes), .scratch_bytes = (size_t)bytes};
}

static void release(P(context) *context)
{
    for (size_t n = 0; n < context->scratch_bytes; n++)
        CHECK(((uint8_t *)context->scratch)[n] == 0);
    free(context->scratch);
}

static void bases(void)
{
    static const P(prime_power) twos[] = {{2, 9}}, of_twist[] = {{7, 2}, {47, 1}}, unsorted[] = {{3, 1}, {2, 1}};
    static const P(prime_power) composite[] = {{6, 1}}, too_large[] = {{2, 4000000000u}};
    static const uint8_t wrong_count[] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 2};
    C(xy_curve) scaled = curve, twist;
    C(xy_point) again[2], expected[2];
    uint64_t bytes;
    CHECK(C(torsion_bytes)(&bytes, ORDER, FACTORS) == 0);
    P(context) context = with_scratch(bytes);
    CHECK(C(torsion_basis_vartime)(&context, basis, &curve, ORDER, FACTORS, NULL, 0) == 0);
    release(&context);

    C(mul)(&scaled.line.a24, &scaled.line.a24, &basis[0].x);
    C(mul)(&scaled.line.c24, &scaled.line.c24, &basis[0].x);
    CHECK(C(torsion_basis_vartime)(NULL, expected, &curve, twos, 1, NULL, 0) == 0);
    CHECK(C(torsion_basis_vartime)(NULL, again, &scaled, twos, 1, NULL, 0) == 0);
    CHECK(C(xy_equal)(&again[0], &expected[0]) && C(xy_equal)(&again[1], &expected[1]));
    curve = scaled;

    C(xy_curve_twist)(&twist, &curve);
    CHECK(C(torsion_basis_vartime)(NULL, again, &twist, of_twist, 2, NULL, 0) == 0);
    CHECK(C(xy_check)(again, &twist) == 0 && C(xy_check)(again, &curve) == UPPER(ERROR_NOT_ON_CURVE));
    CHECK(C(torsion_basis_vartime)(NULL, again, &curve, of_twist, 2, NULL, 0) == UPPER(ERROR_NOT_RATIONAL));
    CHECK(C(torsion_basis_vartime)(NULL, again, &curve, twos, 1, wrong_count, 80) == UPPER(ERROR_POINT_COUNT));
    CHECK(C(torsion_basis_vartime)(NULL, again, &curve, unsorted, 2, NULL, 0) == UPPER(ERROR_ARGUMENT));
    CHECK(C(torsion_basis_vartime)(NULL, again, &curve, composite, 1, NULL, 0) == UPPER(ERROR_ARGUMENT));
    CHECK(C(torsion_basis_vartime)(NULL, again, &curve, too_large, 1, NULL, 0) == UPPER(ERROR_ARGUMENT));
}

static void combinations(void)
{
    static const uint8_t one[4] = {1}, a[4] = {12, 34, 56, 7}, b[4] = {98, 76, 54, 3};
    uint8_t found[2][UPPER(FP2_BYTES)];
    uint32_t exponents[FACTORS];
    C(xy_point) sum = basis[0];
    C(point) triple[3], x;
    P(fp2) pairing, power;
    uint64_t bytes;
    C(xy_combine)(&sum, &sum, one, &basis[1], b, BITS, &curve);
    C(xy_to_triple)(triple, &basis[0], &basis[1], &curve);
    C(ladder3pt)(&x, &triple[0], &triple[1], &triple[2], b, BITS, &curve.line);
    CHECK(same_x(&x, &sum));
    CHECK(C(order_vartime)(exponents, &x, &curve.line, ORDER, FACTORS - 1) == UPPER(ERROR_POINT_ORDER));
    CHECK(C(order_vartime)(exponents, &x, &curve.line, ORDER, FACTORS) == 0);
    for (size_t n = 0; n < FACTORS; n++)
        CHECK(exponents[n] == ORDER[n].exponent);

    C(xy_combine)(&sum, &basis[0], a, &basis[1], b, BITS, &curve);
    CHECK(C(torsion_bytes)(&bytes, ORDER, FACTORS) == 0);
    P(context) context = with_scratch(bytes);
    CHECK(C(coordinates_vartime)(&context, found[0], found[1], &sum, basis, &curve, ORDER, FACTORS) == 0);
    CHECK(!memcmp(found[0], a, sizeof a) && !memcmp(found[1], b, sizeof b));
    CHECK(C(weil_pairing)(&pairing, &basis[0], &basis[1], N, BITS, &curve) == 0);
    C(pow)(&power, &pairing, a, BITS);
    CHECK(C(log_vartime)(&context, found[1], &power, &pairing, ORDER, FACTORS) == 0);
    CHECK(!memcmp(found[0], found[1], sizeof found[0]));
    CHECK(C(tate_pairing)(&power, &basis[0], &basis[1], N, 0, &curve) == UPPER(ERROR_ARGUMENT));
    release(&context);
}

static void chains(void)
{
    C(xy_curve) codomain = curve;
    C(curve) line;
    C(xy_point) points[3] = {basis[0], basis[1]}, before[3], later;
    C(point) generator, x;
    C(link) links[LINKS];
    uint64_t bytes;
    CHECK(C(xy_random_vartime)(NULL, &points[2], &curve) == 0);
    memcpy(before, points, sizeof points);
    C(xy_to_x)(&generator, &basis[0]);
    CHECK(C(xychain_bytes)(&bytes, NULL, 3, ORDER, FACTORS) == 0);
    P(context) context = with_scratch(bytes);
    context.scratch_bytes--;
    CHECK(C(xychain)(&context, &codomain, links, points, 3, &curve, &generator, ORDER, FACTORS) == UPPER(ERROR_SCRATCH));
    context.scratch_bytes++;

    int patience, left, status = UPPER(ERROR_CANCELLED);
    context.progress = stop_after;
    context.user = &left;
    for (patience = 0; status == UPPER(ERROR_CANCELLED); patience++) {
        CHECK(!memcmp(before, points, sizeof points) && !memcmp(&codomain, &curve, sizeof curve));
        left = patience;
        status = C(xychain)(&context, &codomain, links, points, 3, &codomain, &generator, ORDER, FACTORS);
    }
    CHECK(status == 0 && patience > LINKS && C(is_zero)(&points[0].z));
    context.progress = NULL;
    for (size_t n = 0; n < 3; n++) {
        later = before[n];
        CHECK(C(xychain_eval)(&context, &later, 1, links) == 0);
        CHECK(C(xy_check)(&later, &codomain) == 0 && C(xy_equal)(&later, &points[n]));
    }
    release(&context);

    CHECK(C(xchain_bytes)(&bytes, NULL, 1, ORDER, FACTORS) == 0);
    context = with_scratch(bytes);
    C(xy_to_x)(&x, &basis[1]);
    CHECK(C(xchain)(&context, &line, &x, 1, &curve.line, &generator, ORDER, FACTORS) == 0);
    CHECK(same_x(&x, &points[1]) && !memcmp(&line, &codomain.line, sizeof line));
    release(&context);
}

int main(void)
{
    P(fp2) a;
    C(set_word)(&a, 6);
    C(xy_curve_from_a)(&curve, &a);
    bases();
    combinations();
    chains();
    puts("done");
}
