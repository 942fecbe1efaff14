/* A later version gives meaning to a public struct's `reserved` room, so today it must be zero. */
#ifndef PITH_BASE_RESERVED_H
#define PITH_BASE_RESERVED_H

#include "base/error.h"

static inline pith_status pith_check_reserved(const void *record, size_t offset, size_t size,
                                              const char *type, pith_error *error)
{
    for (size_t i = 0; record && i < size; i++)
        if (((const unsigned char *)record)[offset + i])
            return PITH_FAIL(error, PITH_INVALID,
                             "%s.reserved is not zero: the struct was not cleared first, or it "
                             "uses a field of a later pith",
                             type);
    return PITH_OK;
}

/* `record` points to a `type`, or is NULL. */
#define PITH_CHECK_RESERVED(type, record, error)                                                   \
    pith_check_reserved((const type *){record}, offsetof(type, reserved),                          \
                        sizeof(((type *)NULL)->reserved), #type, (error))

#endif
