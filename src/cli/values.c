#include "cli/values.h"

#include "cli/suggest.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static pith_status read_whole(cli_job *job, const flag *f, flag_value *v)
{
    char *end;
    v->whole = strtoull(v->text, &end, 10);
    if (isdigit((unsigned char)v->text[0]) && !*end && (double)v->whole >= f->least &&
        (double)v->whole <= f->most)
        return PITH_OK;
    return WRONG_CALL(job, "--%s takes a whole number from %.0f to %.0f, not '%s'", f->name,
                      f->least, f->most, v->text);
}

static pith_status read_real(cli_job *job, const flag *f, flag_value *v)
{
    char *end;
    v->real = strtod(v->text, &end);
    if (end != v->text && !*end && v->real >= f->least && v->real <= f->most)
        return PITH_OK;
    return WRONG_CALL(job, "--%s takes a number from %g to %g, not '%s'", f->name, f->least,
                      f->most, v->text);
}

static pith_status read_choice(cli_job *job, const flag *f, flag_value *v)
{
    suggestion guess = {.typed = v->text};
    v->whole = 0;
    for (const char *choice = f->values; *choice; v->whole++) {
        size_t length = strcspn(choice, "|");
        if (length == strlen(v->text) && !strncmp(choice, v->text, length))
            return PITH_OK;
        suggest(&guess, choice, length);
        choice += length + (choice[length] == '|');
    }
    return WRONG_CALL(job, "--%s takes %s, not '%s'%s", f->name, f->values, v->text,
                      did_you_mean(&guess, ""));
}

static pith_status read_shape(cli_job *job, const flag *f, flag_value *v)
{
    pith_config scratch = job->asked;
    if (pith_config_set(&scratch, "shape", v->text, NULL) != PITH_OK || !scratch.shape.width ||
        !scratch.shape.height)
        return WRONG_CALL(job, "--%s takes a size such as 28x28 or 32x32x3, not '%s'", f->name,
                          v->text);
    v->shape = scratch.shape;
    if (!strpbrk(strpbrk(v->text, "xX") + 1, "xX"))
        v->shape.channels = 0; /* left to the data */
    return PITH_OK;
}

static pith_status read_value(cli_job *job, const flag *f, flag_value *v)
{
    switch (f->kind) {
    case KIND_WHOLE:
        return read_whole(job, f, v);
    case KIND_REAL:
        return read_real(job, f, v);
    case KIND_CHOICE:
        return read_choice(job, f, v);
    case KIND_SHAPE:
        return read_shape(job, f, v);
    case KIND_OUTPUT:
        job->output = v->text;
        return PITH_OK;
    default:
        return PITH_OK;
    }
}

pith_status set_flag(cli_job *job, size_t id, const flag *f, const char *text)
{
    job->flags[id].text = text;
    PITH_TRY(read_value(job, f, &job->flags[id]));
    pith_error why;
    if (id >= FLAG_FIRST_SETTING && pith_config_set(&job->asked, f->name, text, &why) != PITH_OK)
        return WRONG_CALL(job, "--%.500s", why.message); /* which starts with the name */
    return PITH_OK;
}
