#include "cli/suggest.h"

#include "base/sizes.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static bool alike(char a, char b) { return tolower((unsigned char)a) == tolower((unsigned char)b); }

/* Insertions, deletions, replacements and swaps of neighbours. Both words are under MAX_WORD. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[MAX_WORD][MAX_WORD] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t least = min_size(cost[i - 1][j], cost[i][j - 1]) + 1;
            least = min_size(least, cost[i - 1][j - 1] + !alike(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
                least = min_size(least, cost[i - 2][j - 2] + 1);
            cost[i][j] = least;
        }
    }
    return cost[a_length][b_length];
}

void suggest(suggestion *guess, const char *candidate, size_t length)
{
    size_t typed = strlen(guess->typed), shorter = min_size(typed, length);
    if (typed >= MAX_WORD || length >= MAX_WORD)
        return;
    size_t distance = edit_distance(guess->typed, typed, candidate, length);
    bool same_start = shorter >= 3 && !strncasecmp(guess->typed, candidate, shorter);
    if (same_start)
        distance = min_size(distance, 2);
    bool near = same_start || distance * 3 <= max_size(typed, length);
    if (near && (!guess->best[0] || distance < guess->distance)) {
        snprintf(guess->best, sizeof guess->best, "%.*s", (int)length, candidate);
        guess->distance = distance;
    }
}

const char *did_you_mean(suggestion *guess, const char *prefix)
{
    if (!guess->best[0])
        return "";
    snprintf(guess->phrase, sizeof guess->phrase, "; did you mean %s%s?", prefix, guess->best);
    return guess->phrase;
}
