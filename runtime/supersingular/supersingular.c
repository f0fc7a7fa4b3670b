/* The public supersingularity tests, for p = 3 mod 4. */
#include "fp_instance.h"

#include "choice_of_test.h"

int PREFIXED(check_supersingular)(const context *ctx, const fp *a, unsigned test)
{
    return check_supersingular(ctx, a, test);
}

int PREFIXED(fp2_check_supersingular)(const context *ctx, const fp2 *a, unsigned test)
{
    return check_supersingular_over_fp2(ctx, a, test);
}
