/* The B-SIDH key exchange, which was broken in 2022: a public key gives away its private key. */
#include "bsidh_constants.h"
#include "fp2_instance.h"

#include "../isogeny/smooth_chain.h"

#define ELEMENT_BYTES (2 * FP_BYTES)

/* Three x-coordinates. */
static int read_triple(point triple[3], const uint8_t *bytes)
{
    uint64_t reduced = UINT64_MAX;
    for (size_t n = 0; n < 3; n++) {
        reduced &= FE(from_bytes)(&triple[n].x, bytes + n * ELEMENT_BYTES);
        fe_set_one(&triple[n].z);
    }
    return reduced ? OK : ERROR_ENCODING;
}

static void write_affine(uint8_t bytes[ELEMENT_BYTES], const point *p)
{
    fe x;
    fe_inv(&x, &p->z);
    fe_mul(&x, &x, &p->x);
    FE(to_bytes)(bytes, &x);
    wipe(&x, sizeof x);
}

static int read_start(curve *e, point basis[3], unsigned side)
{
    if (side > 1)
        return ERROR_ARGUMENT;
    fe a;
    FE(from_bytes)(&a, BSIDH_START_A);
    curve_from_a(e, &a);
    return read_triple(basis, BSIDH_SIDES[side].basis);
}

/* The curve on which affine P, Q and P - Q have these x: with their symmetric functions s1, s2 and s3,
 * A = (1 - s2)^2 / (4*s3) - s1. */
static void curve_through(curve *e, const point triple[3])
{
    fe s1, s2, s3, t;
    fe_add(&s1, &triple[0].x, &triple[1].x);
    fe_mul(&s3, &triple[0].x, &triple[1].x);
    fe_mul(&s2, &s1, &triple[2].x);
    fe_add(&s2, &s2, &s3);
    fe_add(&s1, &s1, &triple[2].x);
    fe_mul(&s3, &s3, &triple[2].x);
    fe_set_one(&t);
    fe_sub(&s2, &s2, &t);
    fe_sqr(&s2, &s2);
    fe_sub(&s1, &s1, &t);
    fe_sub(&s1, &s1, &t);
    fe_add(&s3, &s3, &s3);
    fe_add(&s3, &s3, &s3);
    fe_mul(&s1, &s1, &s3);
    fe_sub(&e->a24, &s2, &s1);
    fe_add(&s3, &s3, &s3);
    fe_add(&e->c24, &s3, &s3);
}

static int is_below_degree(const uint8_t key[FP_BYTES], const bsidh_side *side)
{
    unsigned borrow = 0;
    for (size_t n = 0; n < FP_BYTES; n++)
        borrow = ((unsigned)key[n] - side->degree[n] - borrow) >> 8 & 1;
    return (int)borrow;
}

static int draw_private_key(const context *ctx, uint8_t key[FP_BYTES], const bsidh_side *side)
{
    size_t bytes = (side->bits + 7) / 8;
    memset(key, 0, FP_BYTES);
    /* A draw succeeds at least every other time, so a source that fails all of these is stuck. */
    for (int draw = 0; draw < 128 && !random_bytes(ctx, key, bytes); draw++) {
        key[bytes - 1] &= (uint8_t)(0xff >> (8 * bytes - side->bits));
        if (is_below_degree(key, side))
            return OK;
    }
    return ERROR_RANDOM;
}

/* The isogeny whose kernel is P + [key]Q. */
static int private_isogeny(const context *ctx, curve *e, point *points, size_t count, const point basis[3],
                           const uint8_t key[FP_BYTES], const bsidh_side *side)
{
    if (!is_below_degree(key, side))
        return ERROR_PRIVATE_KEY;
    point generator;
    ladder3pt(&generator, &basis[0], &basis[1], &basis[2], key, side->bits, e);
    int status = smooth_isogeny(ctx, e, points, count, e, &generator, side->factors, side->factor_count);
    wipe(&generator, sizeof generator);
    return status;
}

static int bsidh_public_key(const context *ctx, uint8_t *public_key, const uint8_t *private_key,
                            unsigned side)
{
    curve e;
    point own[3], other[3];
    int status = read_start(&e, own, side);
    if (status || (status = read_start(&e, other, 1 - side)) ||
        (status = private_isogeny(ctx, &e, other, 3, own, private_key, &BSIDH_SIDES[side])))
        return status;
    for (size_t n = 0; n < 3; n++)
        write_affine(public_key + n * ELEMENT_BYTES, &other[n]);
    return OK;
}

static int bsidh_keygen(const context *ctx, uint8_t *private_key, uint8_t *public_key, unsigned side)
{
    uint8_t key[FP_BYTES];
    int status = side > 1 ? ERROR_ARGUMENT : draw_private_key(ctx, key, &BSIDH_SIDES[side]);
    if (!status && !(status = bsidh_public_key(ctx, public_key, key, side)))
        memcpy(private_key, key, sizeof key);
    wipe(key, sizeof key);
    return status;
}

static int bsidh_shared_secret(const context *ctx, uint8_t *secret, const uint8_t *private_key,
                               const uint8_t *public_key, unsigned side)
{
    curve e;
    point basis[3], j;
    int status = side > 1 ? ERROR_ARGUMENT : read_triple(basis, public_key);
    if (status)
        return status;
    curve_through(&e, basis);
    if (!(status = private_isogeny(ctx, &e, NULL, 0, basis, private_key, &BSIDH_SIDES[side]))) {
        j_invariant(&j, &e);
        write_affine(secret, &j);
    }
    wipe(&e, sizeof e);
    wipe(&j, sizeof j);
    return status;
}

int PREFIXED(bsidh_start)(curve *e, point basis[3], unsigned side)
{
    return read_start(e, basis, side);
}

int PREFIXED(bsidh_keygen)(const context *ctx, uint8_t private_key[FP_BYTES],
    uint8_t public_key[3 * ELEMENT_BYTES], unsigned side)
{
    return bsidh_keygen(ctx, private_key, public_key, side);
}

int PREFIXED(bsidh_public_key)(const context *ctx, uint8_t public_key[3 * ELEMENT_BYTES],
    const uint8_t private_key[FP_BYTES], unsigned side)
{
    return bsidh_public_key(ctx, public_key, private_key, side);
}

int PREFIXED(bsidh_shared_secret)(const context *ctx, uint8_t secret[ELEMENT_BYTES],
    const uint8_t private_key[FP_BYTES], const uint8_t public_key[3 * ELEMENT_BYTES], unsigned side)
{
    return bsidh_shared_secret(ctx, secret, private_key, public_key, side);
}
