/* Finds rows that are copies of each other, by a 64-bit hash of their values. */
#ifndef PITH_SCHEMA_COPIES_H
#define PITH_SCHEMA_COPIES_H

#include "kernels/permutation.h"
#include "pith/pith.h"

/* Whether some of the last `tail` rows in this order have copies. It checks a few hundred of them,
 * and allocates nothing. */
bool pith_seems_copied(const pith_data *data, const pith_permutation *order, size_t tail);

typedef struct pith_copies {
    size_t *first; /* [rows] the first row with the same values */
    size_t *count; /* [rows] at such a first row, how many have them */
    size_t distinct;
} pith_copies;

/* Without `search`, every row counts as different. So it does where rows repeat by nature, because
 * the columns allow few combinations: fresh rows will then be copies too. */
pith_status pith_find_copies(const pith_data *data, bool search, pith_copies *copies,
                             pith_error *error);
void pith_copies_free(pith_copies *copies);

/* Removes from the stored rows[*count] of `data` those that `other` has too. */
pith_status pith_drop_copies(const pith_data *data, const pith_data *other, size_t *rows,
                             size_t *count, pith_error *error);

#endif
