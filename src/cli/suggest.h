/* The word that a mistyped one was meant to be. */
#ifndef PITH_CLI_SUGGEST_H
#define PITH_CLI_SUGGEST_H

#include <stddef.h>

enum { MAX_WORD = 48 };

/* Set `typed` and zero the rest. */
typedef struct suggestion {
    const char *typed;
    char best[MAX_WORD]; /* "" while no candidate is near enough */
    size_t distance;
    char phrase[MAX_WORD + 32];
} suggestion;

void suggest(suggestion *guess, const char *candidate, size_t length);

/* "; did you mean PREFIXbest?", or "". */
const char *did_you_mean(suggestion *guess, const char *prefix);

#endif
