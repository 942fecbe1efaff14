#include "support.h"

#include <stdarg.h>

pith_error last_error;
static char case_text[512];
static uint64_t random_state = 1;
static void **blocks;
static size_t block_count;

void describe_case(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(case_text, sizeof case_text, format, arguments);
    va_end(arguments);
}

const char *current_case(void) { return case_text; }

void check_status(pith_status got, pith_status expected, const char *words, const char *call,
                  int line)
{
    cr_assert(got == expected && strstr(last_error.message, words),
              "%s: line %d: %s gave status %d and \"%s\"; expected %d and \"%s\"", case_text, line,
              call, got, last_error.message, expected, words);
    last_error.message[0] = '\0';
}

void check_near(double got, double expected, double tolerance, const char *what, int line)
{
    if (!(fabs(got - expected) <= tolerance))
        cr_assert_fail("%s: line %d: %s is %.9g; expected %.9g within %.3g", case_text, line, what,
                       got, expected, tolerance);
}

pith_isa next_isa(pith_isa after)
{
    pith_isa isa = after + 1;
    while (isa < PITH_ISA_COUNT && !pith_isa_available(isa))
        isa++;
    return isa;
}

void seed_random(uint64_t seed) { random_state = (seed + 1) * 0x9E3779B97F4A7C15U; }

/* The high half of a 64-bit linear congruential generator. */
static uint32_t random_bits(void)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(random_state >> 32);
}

size_t random_between(size_t low, size_t high)
{
    return low + (size_t)((uint64_t)random_bits() * (high - low + 1) >> 32);
}

float random_uniform(float low, float high)
{
    return low + (high - low) * (float)((random_bits() >> 8) + 1) * 0x1p-24F;
}

float random_normal(void)
{
    float radius = sqrtf(-2 * logf(random_uniform(0, 1)));
    return radius * cosf(random_uniform(0, 2 * (float)M_PI));
}

bool random_chance(double probability) { return random_uniform(0, 1) <= probability; }

void *scratch(size_t count, size_t size)
{
    if (block_count % 1024 == 0) {
        void **grown = realloc(blocks, (block_count + 1024) * sizeof *blocks);
        if (!grown)
            abort();
        blocks = grown;
    }
    void *block = calloc(max_size(count, 1), size);
    if (!block)
        abort();
    return blocks[block_count++] = block;
}

__attribute__((destructor)) void release_scratch(void)
{
    while (block_count)
        free(blocks[--block_count]);
}

float *normal_floats(size_t count)
{
    float *values = FLOATS(count);
    for (size_t i = 0; i < count; i++)
        values[i] = random_normal();
    return values;
}

bool same_bits(const void *a, const void *b, size_t bytes) { return memcmp(a, b, bytes) == 0; }

double relative_error(const float *got, const float *expected, size_t count)
{
    double difference = 0, magnitude = 1e-30;
    for (size_t i = 0; i < count; i++) {
        if (isnan(got[i]))
            return INFINITY;
        difference = fmax(difference, fabs((double)got[i] - expected[i]));
        magnitude = fmax(magnitude, fabsf(expected[i]));
    }
    return difference / magnitude;
}
