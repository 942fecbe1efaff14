#include "os/locale.h"

#include <locale.h>

pith_locale *pith_enter_c_locale(void)
{
    return (pith_locale *)uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

void pith_restore_locale(pith_locale *locale) { freelocale(uselocale((locale_t)locale)); }
