/* strtod alone would follow the locale, and take several times as long as all the rest of
 * reading a table. */
#include "io/text/number.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

const double pith_powers_of_ten[EXACT_POWERS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                     1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                     1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* strtod gets no decimal mark, so the locale does not matter. */
static double round_by_library(const char *text, const char *end, int exponent)
{
    enum { DECISIVE_DIGITS = 800 }; /* of the later ones, it only matters whether any is not 0 */
    char digits[DECISIVE_DIGITS + 16];
    size_t count = 0;
    for (; text < end; text++) {
        if (!is_digit(*text))
            continue;
        if (count < DECISIVE_DIGITS) {
            digits[count++] = *text;
        } else {
            exponent++;
            digits[count - 1] = *text == '0' ? digits[count - 1] : '1';
        }
    }
    snprintf(digits + count, sizeof digits - count, "e%d", exponent);
    return strtod(digits, NULL);
}

double pith_round_digits(const char *text, const char *end, uint64_t mantissa, int exponent)
{
    while (text < end && (*text == '0' || !is_digit(*text)))
        text++;
    if (text == end)
        return 0;
    int power = abs(exponent), first = power < EXACT_POWERS ? power : EXACT_POWERS;
    /* Twenty bytes are nineteen digits if one is the mark, as in NumPy's 1.234567890123456789. */
    bool whole = end - text <= EXACT_DIGITS + (end - text > 1 && !is_digit(text[1]));
    if (whole && power <= 2 * EXACT_POWERS) {
        /* A long double is off by a few of its own last places. Unless that reaches across the
         * middle between two doubles, it rounds to the right one. */
        long double scale =
            (long double)pith_powers_of_ten[first] * pith_powers_of_ten[power - first];
        long double value = exponent < 0 ? mantissa / scale : mantissa * scale;
        long double margin = value * (4 * LDBL_EPSILON);
        if ((double)(value - margin) == (double)(value + margin))
            return (double)value;
    }
    return round_by_library(text, end, exponent);
}
