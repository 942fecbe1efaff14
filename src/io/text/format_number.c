/* printf would follow the locale, and take several times as long as all the rest of writing a
 * table. */
#include "io/text/number.h"

#include <math.h>
#include <string.h>

/* value * 10^exponent, within a few units in the last place. */
static double scale_by_ten(double value, int exponent)
{
    const double *powers = pith_powers_of_ten;
    for (; exponent > EXACT_POWERS; exponent -= EXACT_POWERS)
        value *= powers[EXACT_POWERS];
    for (; exponent < -EXACT_POWERS; exponent += EXACT_POWERS)
        value /= powers[EXACT_POWERS];
    return exponent < 0 ? value / powers[-exponent] : value * powers[exponent];
}

/* The shortest digits * 10^exponent that lies nearer to `value` than to the floats beside it. */
static uint64_t shortest_digits(float value, int *exponent)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint32_t field = bits >> 23, fraction = bits & 0x7FFFFF;
    int binary = field ? (int)field - 127 : ilogbf(value);
    *exponent = (binary + 4096) * 1233 / 4096 - 1233 - 9; /* log10(2) is about 1233 / 4096 */

    double scaled = scale_by_ten(value, -*exponent);
    double half_step = scaled / (field ? fraction | 0x800000 : fraction) / 2;
    double margin = half_step / (1 << 20); /* covers the rounding of `scaled` */
    uint64_t low =
        (uint64_t)(int64_t)(scaled - (fraction ? half_step : half_step / 2) + margin) + 1;
    uint64_t high = (uint64_t)(int64_t)(scaled + half_step - margin);
    double step = 1;
    for (; (low + 9) / 10 <= high / 10; ++*exponent) {
        low = (low + 9) / 10;
        high /= 10;
        step *= 10;
    }
    uint64_t nearest = (uint64_t)llrint(scaled / step);
    return nearest < low ? low : nearest > high ? high : nearest;
}

static char *append(char *out, const char *text, int count)
{
    for (int i = 0; i < count; i++)
        *out++ = text[i];
    return out;
}

/* Digits with the point after the first `whole` of them, which may lie outside them. */
static char *place_point(char *out, const char *digits, int count, int whole)
{
    static const char zeros[] = "0.00000000";
    if (whole <= 0)
        return append(append(out, zeros, 2 - whole), digits, count);
    if (whole >= count)
        return append(append(out, digits, count), zeros + 2, whole - count);
    out = append(out, digits, whole);
    *out++ = '.';
    return append(out, digits + whole, count - whole);
}

size_t pith_format_number(float value, char out[static LONGEST_NUMBER])
{
    if (isnan(value))
        return 0;
    char *end = append(out, "-", value < 0);
    if (value == 0 || isinf(value))
        return (size_t)((value == 0 ? append(end, "0", 1) : append(end, "inf", 3)) - out);

    int exponent, count = 0;
    char space[20], *digits = space + sizeof space;
    for (uint64_t rest = shortest_digits(fabsf(value), &exponent); rest; rest /= 10, count++)
        *--digits = (char)('0' + rest % 10);
    int whole = count + exponent;
    if (whole >= -3 && whole <= 9)
        return (size_t)(place_point(end, digits, count, whole) - out);
    int power = whole > 0 ? whole - 1 : 1 - whole;
    char tail[] = {'e', whole > 0 ? '+' : '-', (char)('0' + power / 10), (char)('0' + power % 10)};
    return (size_t)(append(place_point(end, digits, count, 1), tail, sizeof tail) - out);
}
