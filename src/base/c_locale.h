/* Numbers with a decimal point, on this thread, whatever the process's locale. */
#ifndef PITH_BASE_C_LOCALE_H
#define PITH_BASE_C_LOCALE_H

#include <locale.h>

/* Returns the locale to restore. */
static inline locale_t enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}
static inline void restore_locale(locale_t locale) { freelocale(uselocale(locale)); }

#endif
