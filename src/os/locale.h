/* Numbers with a decimal point, on this thread, whatever the process's locale. */
#ifndef PITH_OS_LOCALE_H
#define PITH_OS_LOCALE_H

typedef struct pith_locale pith_locale;

/* Returns the locale to restore. */
pith_locale *pith_enter_c_locale(void);
void pith_restore_locale(pith_locale *locale);

#endif
