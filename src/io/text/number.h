/* Between numbers and decimal digits, whatever the locale. */
#ifndef PITH_IO_NUMBER_H
#define PITH_IO_NUMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LONGEST_NUMBER = 16, /* that pith_format_number writes */
    EXACT_POWERS = 22,   /* a double holds the powers of ten up to this one */
    EXACT_DIGITS = 19,   /* 64 bits hold this many */
    NO_POINT = 256       /* equals no byte, so that only whole numbers are read */
};

extern const double pith_powers_of_ten[EXACT_POWERS + 1];

/* Writes just enough digits to read back as `value`, without a NUL, and returns their count. */
size_t pith_format_number(float value, char out[static LONGEST_NUMBER]);

/* The double nearest to the digits between `text` and `end`, times 10^exponent. A decimal mark
 * among them is passed over. `mantissa` is their value modulo 2^64. */
double pith_round_digits(const char *text, const char *end, uint64_t mantissa, int exponent);

static inline bool is_digit(char c) { return (unsigned char)(c - '0') < 10; }

static inline const char *scan_digits(const char *text, uint64_t *value)
{
    for (; is_digit(*text); text++)
        *value = *value * 10 + (uint64_t)(*text - '0');
    return text;
}

/* Reads [sign] digits [point digits] [exponent] to the nearest double, and returns its end; or NULL
 * if there is none. */
static inline const char *scan_number(const char *text, int point, double *value)
{
    static const double signs[] = {1, -1}; /* a branch here would be mispredicted half the time */
    bool negative = *text == '-';
    const char *first = text + (negative | (*text == '+'));
    uint64_t mantissa = 0;
    text = scan_digits(first, &mantissa);
    ptrdiff_t digits = text - first;
    int exponent = 0;
    if (*text == point) {
        const char *fraction = text + 1;
        text = scan_digits(fraction, &mantissa);
        exponent = (int)(fraction - text);
        digits -= exponent;
    } else if ((size_t)digits - 1 < 15 && (*text | 0x20) != 'e') {
        *value = (double)(int64_t)mantissa * signs[negative];
        return text;
    }
    if (!digits)
        return NULL;
    const char *last = text;
    if ((*text | 0x20) == 'e') {
        const char *power_digits = text + 1 + (text[1] == '-' || text[1] == '+');
        uint64_t power = 0;
        const char *end = scan_digits(power_digits, &power);
        if (end == power_digits || end - power_digits > 4)
            return NULL;
        exponent += text[1] == '-' ? -(int)power : (int)power;
        text = end;
    }
    /* With both operands exact, one operation rounds correctly. */
    double size = (double)(int64_t)mantissa;
    if (digits > EXACT_DIGITS || mantissa >> 53 || exponent < -EXACT_POWERS ||
        exponent > EXACT_POWERS)
        size = pith_round_digits(first, last, mantissa, exponent);
    else if (exponent < 0)
        size /= pith_powers_of_ten[-exponent];
    else
        size *= pith_powers_of_ten[exponent];
    *value = size * signs[negative];
    return text;
}

#endif
