#ifndef PITH_BASE_PRINTABLE_H
#define PITH_BASE_PRINTABLE_H

/* Turns control characters into spaces. Messages quote users' files, and a terminal would obey
 * them. In UTF-8 the C1 controls are 0xc2 and then 0x80 to 0x9f. */
static inline void pith_make_printable(char *text)
{
    for (unsigned char *at = (unsigned char *)text; *at; at++) {
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)
            at[0] = at[1] = ' ';
        else if (*at < ' ' || *at == 0x7f)
            *at = ' ';
    }
}

#endif
