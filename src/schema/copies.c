#include "schema/copies.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/sizes.h"
#include "schema/data.h"

#include <stdlib.h>
#include <string.h>

enum {
    CHECKED_ROWS = 256,
    CROSSINGS = 64,
    MOST_DRAWS = 64 * CROSSINGS, /* of pairs, to find that many that differ */
    FEWEST_DISTINCT = 10         /* with fewer, none can be spared from training */
};

/* A hash table with open addressing. It must have more slots than it gets keys. */
typedef struct slot {
    uint64_t key; /* 0: free */
    size_t row;
} slot;

typedef struct row_table {
    slot *slots;
    size_t count;
} row_table;

/* The slot that holds `key`, else the free one where it belongs. */
static slot *find_slot(row_table table, uint64_t key)
{
    size_t at = (size_t)(key % table.count);
    while (table.slots[at].key && table.slots[at].key != key)
        at = at + 1 < table.count ? at + 1 : 0;
    return &table.slots[at];
}

/* The row that first came with `key`: `row` itself, if the key is new. */
static size_t first_with_key(row_table table, uint64_t key, size_t row)
{
    slot *s = find_slot(table, key);
    if (!s->key)
        *s = (slot){key, row};
    return s->row;
}

static row_table new_table(size_t keys)
{
    size_t count = add_sizes(keys, keys / 2 + 1);
    return (row_table){calloc(count, sizeof(slot)), count};
}

static uint64_t key_of(const void *bytes, size_t size) { return pith_hash(bytes, size, 0) | 1; }

static size_t row_bytes(const pith_data *data)
{
    return data->features * pith_type_bytes(data->type);
}

static const char *row_at(const pith_data *data, size_t row)
{
    return pith_row_address(data, pith_stored_row(data, row));
}

static uint64_t row_key(const pith_data *data, size_t row)
{
    return key_of(row_at(data, row), row_bytes(data));
}

bool pith_seems_copied(const pith_data *data, const pith_permutation *order, size_t tail)
{
    slot slots[2 * CHECKED_ROWS + 1] = {{0}};
    const row_table table = {slots, COUNT_OF(slots)};
    for (size_t i = 0; i < min_size(tail, CHECKED_ROWS); i++) {
        size_t row = pith_permute(order, data->rows - 1 - i);
        first_with_key(table, row_key(data, row), row);
    }
    for (size_t row = 0; row < data->rows; row++) {
        const slot *s = find_slot(table, row_key(data, row));
        if (s->key && s->row != row)
            return true;
    }
    return false;
}

/* Crosses pairs of rows, taking each value from one or the other. Where the data covers what its
 * columns allow, the result is mostly in the data too. `crossed` holds a row. */
static bool repeats_by_nature(const pith_data *data, const pith_copies *copies, row_table table,
                              char *crossed)
{
    const size_t size = pith_type_bytes(data->type);
    size_t tried = 0, found = 0;
    for (uint64_t draw = 0; draw < MOST_DRAWS && tried < CROSSINGS; draw++) {
        const size_t a = pith_hash(&draw, sizeof draw, 1) % data->rows;
        const size_t b = pith_hash(&draw, sizeof draw, 2) % data->rows;
        if (copies->first[a] == copies->first[b])
            continue;
        /* Every second value in which they differ comes from b. */
        memcpy(crossed, row_at(data, a), row_bytes(data));
        for (size_t at = 0, differences = 0; at < row_bytes(data); at += size)
            if (memcmp(crossed + at, row_at(data, b) + at, size) != 0 && differences++ % 2)
                memcpy(crossed + at, row_at(data, b) + at, size);
        found += find_slot(table, key_of(crossed, row_bytes(data)))->key != 0;
        tried++;
    }
    return 2 * found > tried;
}

/* False if memory runs out. Leaves `distinct` 0 if the copies are to be ignored. */
static bool group_rows(const pith_data *data, pith_copies *copies)
{
    const row_table table = new_table(data->rows);
    char *crossed = malloc(row_bytes(data));
    const bool has_memory = table.slots && crossed;
    for (size_t row = 0; has_memory && row < data->rows; row++) {
        copies->first[row] = first_with_key(table, row_key(data, row), row);
        copies->distinct += copies->count[copies->first[row]]++ == 0;
    }
    if (!has_memory || copies->distinct < FEWEST_DISTINCT ||
        repeats_by_nature(data, copies, table, crossed))
        copies->distinct = 0;
    free(crossed);
    free(table.slots);
    return has_memory;
}

pith_status pith_find_copies(const pith_data *data, bool search, pith_copies *copies,
                             pith_error *error)
{
    size_t *memory = calloc(data->rows, 2 * sizeof *memory);
    *copies = (pith_copies){memory, memory ? memory + data->rows : NULL, 0};
    if (!memory || (search && !group_rows(data, copies))) {
        free(memory);
        return PITH_FAIL(error, PITH_NO_MEMORY, "no memory to compare %zu rows", data->rows);
    }
    if (copies->distinct == 0) {
        copies->distinct = data->rows;
        for (size_t row = 0; row < data->rows; row++) {
            copies->first[row] = row;
            copies->count[row] = 1;
        }
    }
    return PITH_OK;
}

void pith_copies_free(pith_copies *copies) { free(copies->first); }

/* Rows of different types are compared as floats, in floats[features]; else that is NULL. */
static uint64_t comparable_key(const pith_data *data, size_t stored_row, float *floats)
{
    const void *row = pith_row_address(data, stored_row);
    if (!floats)
        return key_of(row, row_bytes(data));
    pith_to_floats(row, data->type, floats, data->features);
    return key_of(floats, data->features * sizeof *floats);
}

pith_status pith_drop_copies(const pith_data *data, const pith_data *other, size_t *rows,
                             size_t *count, pith_error *error)
{
    const row_table table = new_table(*count);
    float *floats = data->type != other->type ? calloc(data->features, sizeof *floats) : NULL;
    const bool has_memory = table.slots && (floats || data->type == other->type);
    if (has_memory) {
        /* A slot's row counts the copies in `other`. */
        for (size_t i = 0; i < *count; i++)
            first_with_key(table, comparable_key(data, rows[i], floats), 0);
        for (size_t row = 0; row < other->rows; row++)
            find_slot(table, comparable_key(other, pith_stored_row(other, row), floats))->row++;
        size_t kept = 0;
        for (size_t i = 0; i < *count; i++)
            if (find_slot(table, comparable_key(data, rows[i], floats))->row == 0)
                rows[kept++] = rows[i];
        *count = kept;
    }
    free(floats);
    free(table.slots);
    return has_memory ? PITH_OK : PITH_FAIL(error, PITH_NO_MEMORY, "no memory to compare rows");
}
