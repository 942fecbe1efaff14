/* A made-up table with a column of every type, and known relations between them. */
#ifndef PITH_TESTS_CORE_PEOPLE_H
#define PITH_TESTS_CORE_PEOPLE_H

#include "support.h"

enum {
    JOB,    /* clerk, nurse or pilot */
    SITE,   /* ward for nurses, else office */
    AGE,    /* whole */
    PAY,    /* to the cent; about 20, 30 or 80 by job, and a tenth of the age more */
    BONUS,  /* 0 in nine rows of ten */
    CLOCK,  /* 1.7e9 plus the age, and a little noise */
    DEBT,   /* spans orders of magnitude */
    CHANGE, /* normal */
    PEOPLE_COLUMNS
};

/* Doubles, with a schema that lives until the test ends. Each cell is missing with this chance. */
pith_data people(size_t rows, double gaps);

/* The number that a row holds for a word. */
double number_of(const pith_data *data, size_t column, const char *word);

/* An untrained model with the defaults for `data`, changed by `settings` as in config_of. */
pith_model *model_for(const pith_data *data, const char *settings, pith_options options);

#endif
