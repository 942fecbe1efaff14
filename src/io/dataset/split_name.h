/* The names that people give to the splits of a data set, as patterns for fnmatch. */
#ifndef PITH_IO_SPLIT_NAME_H
#define PITH_IO_SPLIT_NAME_H

#include "pith/io.h"

#include <fnmatch.h>

typedef enum split_kind { SPLIT_TRAIN, SPLIT_TEST, SPLIT_VALIDATION, SPLIT_KINDS } split_kind;

#define SPLIT_JOINED(word, companion)                                                              \
    "@(" word "?([-_. ])" companion "|" companion "?([-_. ])" word ")"

/* An initialiser of [SPLIT_KINDS] patterns: a split's word before or after `companion`. */
#define SPLIT_PATTERNS(companion)                                                                  \
    {                                                                                              \
        SPLIT_JOINED("train?(ing)", companion), SPLIT_JOINED("test?(ing)", companion),             \
            SPLIT_JOINED("@(val|valid|validate|validation|dev|eval|evaluation)", companion)        \
    }

/* In any letter case. */
static inline bool name_matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

/* The kind whose pattern fits `name`, or SPLIT_KINDS. */
static inline split_kind split_named(const char *const patterns[SPLIT_KINDS], const char *name)
{
    unsigned kind = 0;
    while (kind < SPLIT_KINDS && !name_matches(patterns[kind], name))
        kind++;
    return (split_kind)kind;
}

/* The split to read, given how many of each kind there are: the one asked for, else validation rows
 * in place of test rows, else the training rows. */
static inline split_kind split_to_read(const size_t counts[SPLIT_KINDS], pith_split asked)
{
    if (asked == PITH_SPLIT_TRAIN)
        return SPLIT_TRAIN;
    return counts[SPLIT_TEST]         ? SPLIT_TEST
           : counts[SPLIT_VALIDATION] ? SPLIT_VALIDATION
                                      : SPLIT_TRAIN;
}

#endif
