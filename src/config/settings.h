/* The one table of settings, from which parsing, printing, help and range checks all come. */
#ifndef PITH_CONFIG_SETTINGS_H
#define PITH_CONFIG_SETTINGS_H

#include "pith/config.h"

typedef struct pith_field {
    pith_setting setting;
    size_t offset, size; /* in pith_config */
    double least, most;  /* of a number, a layer's width or an image's side */
} pith_field;

/* NULL past the last. */
const pith_field *pith_field_at(size_t index);

/* Of an integer or a choice. */
uint64_t pith_field_integer(const pith_config *config, const pith_field *field);

/* The word of a choice, which ends at the next '|'; NULL if there are not so many. */
const char *pith_field_word(const pith_field *field, uint64_t choice);

/* Whether a user's choices, names[count], include this setting. */
bool pith_is_chosen(const char *name, const char *const *names, size_t count);

/* Refuses a choice that changes a setting of a part that the model does not have. */
pith_status pith_check_choices(const pith_config *config, const char *const *names, size_t count,
                               pith_error *error);

pith_status pith_field_check(const pith_config *config, const pith_field *field, pith_error *error);

/* Gives their defaults to the settings that a program built against an earlier header leaves 0. */
void pith_fill_unset(pith_config *config);

#endif
