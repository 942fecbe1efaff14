/* Reporting failures. Header-only, because both libraries use it and export neither's internals. */
#ifndef PITH_BASE_ERROR_H
#define PITH_BASE_ERROR_H

#include "base/printable.h"
#include "pith/base.h"

#include <stdarg.h>
#include <stdio.h>

__attribute__((format(printf, 2, 3))) static inline void pith_describe(pith_error *error,
                                                                       const char *format, ...)
{
    if (error) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(error->message, sizeof error->message, format, arguments);
        va_end(arguments);
        pith_make_printable(error->message);
    }
}

/* `return PITH_FAIL(error, PITH_INVALID, "latent is %u", latent);` A macro, so that analysers see
 * the status. */
#define PITH_FAIL(error, status, ...) (pith_describe((error), __VA_ARGS__), (status))

/* Returns the status of `call` if it failed. */
#define PITH_TRY(call)                                                                             \
    do {                                                                                           \
        pith_status tried = (call);                                                                \
        if (tried != PITH_OK)                                                                      \
            return tried;                                                                          \
    } while (0)

#endif
