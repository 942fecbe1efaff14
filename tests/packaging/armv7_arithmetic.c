/* ARMv7's vector divide and square root against the exact scalar ones. A plain program, because
 * Criterion is not packaged for ARMv7. */
#include "../../arch/neon/vec.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

static bool within_an_ulp(vec vector, float exact)
{
    float lanes[LANES];
    vec_store(lanes, vector);
    if (isnan(exact))
        return isnan(lanes[0]);
    return lanes[0] == exact || (isnormal(exact) && nextafterf(lanes[0], exact) == exact);
}

static bool divides_and_roots(float a, float b)
{
    bool right = within_an_ulp(vec_div(vec_set(a), vec_set(b)), a / b) &&
                 within_an_ulp(vec_sqrt(vec_set(fabsf(a))), sqrtf(fabsf(a)));
    if (!right)
        printf("wrong for %a and %a\n", a, b);
    return right;
}

int main(void)
{
    static const float special[] = {0, 1, -2, 255, INFINITY, NAN};
    enum { SPECIAL = sizeof special / sizeof *special, DRAWS = 200000 };
    bool right = true;
    for (int i = 0; i < SPECIAL * SPECIAL; i++)
        right &= divides_and_roots(special[i / SPECIAL], special[i % SPECIAL]);
    /* Prime strides spread the pairs over mantissas, and over magnitudes from 1e-15 to 1e15. */
    for (int i = 0; right && i < DRAWS; i++)
        right = divides_and_roots(ldexpf(1 + (float)(i % 99991) / 99991, i % 101 - 50),
                                  ldexpf(1 + (float)(i % 7919) / 7919, i % 97 - 48));
    return !right;
}
