/* Decimal digits, against the C library's. */
#include "support.h"

#include "io/text/cell.h"

static uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 32);
}

static const char *formatted(float value)
{
    static char text[LONGEST_NUMBER + 1];
    text[pith_format_number(value, text)] = '\0';
    return text;
}

Test(numbers, any_float_reads_back_exactly)
{
    uint64_t state = 1;
    for (uint32_t i = 0; i < 50000; i++) {
        uint32_t bits = i < 3 * 255 ? (i / 3 << 23) + i % 3 - 1 : next_random(&state);
        float value;
        double read = 0;
        memcpy(&value, &bits, sizeof value);
        if (!isfinite(value))
            continue;
        const char *text = formatted(value);
        if (strtof(text, NULL) != value || !scan_number(text, '.', &read) || (float)read != value)
            cr_assert_fail("%a was written %s", value, text);
    }
}

Test(numbers, are_written_short)
{
    static const char *const texts[] = {
        "0",       "1",     "-0.1",          "255",   "1234.5", "0.001", "1e-05",
        "1000000", "1e+10", "3.4028235e+38", "1e-45", "0.3333", "-inf",  "0.00012345679"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        cr_expect_str_eq(formatted(strtof(texts[i], NULL)), texts[i]);
    cr_expect_str_eq(formatted(NAN), "");
}

static void expect_as_strtod(const char *text)
{
    double value = 0;
    const char *end = scan_number(text, '.', &value);
    if (!end || *end || value != strtod(text, NULL))
        cr_assert_fail("%s was read as %.17g", text, value);
}

Test(numbers, are_read_exactly_as_strtod_reads_them)
{
    static const char *const hard[] = {"9007199254740993",
                                       "9007199254740993.00000000000000000000001",
                                       "18446744073709551616",
                                       "18446744073709551617e-5",
                                       "1e23",
                                       "8.41e21",
                                       "4.9e-324",
                                       "2.2250738585072011e-308",
                                       "1.7976931348623157e308",
                                       "0e400",
                                       "1e-400",
                                       "0.000000000000000000000000000001",
                                       "99999999999999999999",
                                       "9.9999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(hard); i++)
        expect_as_strtod(hard[i]);
    uint64_t state = 2;
    for (int i = 0; i < 100000; i++) {
        char text[128];
        double value =
            ldexp((next_random(&state) - 2e9) / 3, (int)(next_random(&state) % 160) - 110);
        int digits = (int)(i % 4 ? 14 + next_random(&state) % 6 : next_random(&state) % 40);
        snprintf(text, sizeof text, i % 3 ? "%.*e" : "%.*f", digits, value);
        expect_as_strtod(text);
    }
}

Test(numbers, look_alikes_are_words)
{
    static const char *const words[] = {
        "1e",     "e5",     "1.2.3", "12:30",      "1-2",
        "0x10",   "1,23,4", "--5",   "01.02.2024", "192.168.100.200",
        "1. Mai", "(5",     "5)",    "$",          "(-)"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        cell c = {words[i], strlen(words[i]), false};
        cr_expect(isnan(pith_read_cell(c, '.').value), "%s", words[i]);
    }
}
