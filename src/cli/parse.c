/* The words of a call, through getopt_long. */
#include "cli/command.h"
#include "cli/suggest.h"
#include "cli/values.h"

#include <getopt.h>
#include <string.h>

/* What getopt_long returns: OPERAND, a letter, or a flag's id above LONG_FORM or NO_FORM. */
enum { OPERAND = 1, LONG_FORM = 256, NO_FORM = LONG_FORM + MAX_FLAGS };

typedef struct grammar {
    struct option options[2 * MAX_FLAGS + 1];
    char negated[MAX_FLAGS][MAX_WORD];
    char letters[2 * MAX_FLAGS + 3];
    size_t id_of_letter[LONG_FORM];
} grammar;

static void build_grammar(const cli_command *command, grammar *g)
{
    *g = (grammar){.letters = "-:"}; /* operands come in place; a missing value gives ':' */
    size_t options = 0, letters = strlen(g->letters);
    flag f;
    for (size_t id = 0; flag_at(id, &f); id++) {
        if (!(f.commands & command->bit))
            continue;
        int takes = f.kind == KIND_SWITCH ? no_argument : required_argument;
        g->options[options++] = (struct option){f.name, takes, NULL, LONG_FORM + (int)id};
        if (flag_negates(&f)) {
            snprintf(g->negated[id], MAX_WORD, "no-%s", f.name);
            g->options[options++] = (struct option){g->negated[id], takes, NULL, NO_FORM + (int)id};
        }
        if (f.letter) {
            g->id_of_letter[(unsigned char)f.letter] = id;
            g->letters[letters++] = f.letter;
            if (takes)
                g->letters[letters++] = ':';
        }
    }
}

/* The first command that has a flag of this name, or NULL. */
static const cli_command *owner_of(const char *name)
{
    flag f;
    for (const cli_command *const *each = commands; *each; each++)
        for (size_t id = 0; flag_at(id, &f); id++)
            if ((f.commands & (*each)->bit) && !strcmp(f.name, name))
                return *each;
    return NULL;
}

static pith_status unknown_flag(cli_job *job, const grammar *g, const char *word)
{
    int length = (int)strcspn(word, "="), dashes = (int)strspn(word, "-");
    char name[MAX_WORD + 1];
    snprintf(name, sizeof name, "%.*s", length - dashes, word + dashes);
    suggestion guess = {.typed = name};
    for (const struct option *option = g->options; option->name; option++) {
        if (dashes == 2 && !strcmp(option->name, name))
            return WRONG_CALL(job, "--%s takes no value, but got '%s'", name, word);
        suggest(&guess, option->name, strlen(option->name));
    }
    const cli_command *owner = owner_of(name);
    if (owner && dashes == 2)
        return WRONG_CALL(job, "--%s is a flag of `pith %s`, not of `pith %s`", name, owner->name,
                          job->command->name);
    return WRONG_CALL(job, "unknown flag %.*s%s", length, word, did_you_mean(&guess, "--"));
}

/* getopt_long takes abbreviations, which a later flag could make ambiguous, and would read -output
 * as -o utput. */
static bool spelled_out(const grammar *g, const char *word)
{
    size_t dashes = strspn(word, "-"), length = strcspn(word + dashes, "=");
    bool is_name = false;
    for (const struct option *option = g->options; option->name; option++)
        is_name |= strlen(option->name) == length && !strncmp(option->name, word + dashes, length);
    return is_name == (dashes == 2);
}

static pith_status take_flag(cli_job *job, const grammar *g, int code, const char *word)
{
    if (code == '?' || !spelled_out(g, word))
        return unknown_flag(job, g, word);
    if (code == ':' || (optarg && (!*optarg || (!strncmp(optarg, "--", 2) && !strchr(word, '=')))))
        return WRONG_CALL(job, "%s needs a value", word);
    size_t id = code < LONG_FORM ? g->id_of_letter[code] : (size_t)(code - LONG_FORM) % MAX_FLAGS;
    flag f;
    flag_at(id, &f);
    job->flags[id].given = true;
    const char *state = code >= NO_FORM ? "false" : "true";
    return set_flag(job, id, &f, f.kind == KIND_SWITCH ? state : optarg);
}

static bool wants_model(const cli_job *job)
{
    return !job->model_path && strstr(job->command->operands, "MODEL");
}

static bool wants_data(const cli_job *job)
{
    const char *operands = job->command->operands;
    return !job->data_path && (strstr(operands, "DATA") || strstr(operands, "CODES"));
}

static pith_status take_operand(cli_job *job, const char *word)
{
    if (wants_model(job))
        job->model_path = word;
    else if (wants_data(job))
        job->data_path = word;
    else
        return WRONG_CALL(job, "unexpected argument '%s'", word);
    return PITH_OK;
}

static pith_status set_defaults(cli_job *job)
{
    pith_config_init(&job->asked, 1);
    flag f;
    for (size_t id = 0; id < FLAG_FIRST_SETTING && flag_at(id, &f); id++)
        if (f.fallback)
            PITH_TRY(set_flag(job, id, &f, f.fallback));
    return PITH_OK;
}

static pith_status check_complete(cli_job *job)
{
    const cli_command *command = job->command;
    const char *missing = NULL;
    if (wants_model(job) && command->operands[0] != '[')
        missing = "MODEL";
    else if (wants_data(job))
        missing = strstr(command->operands, "CODES") ? "CODES" : "DATA";
    else if (!job->output && strstr(command->flags, "-o "))
        missing = "-o";
    if (missing)
        return WRONG_CALL(job, "%s is missing: pith %s %s%s", missing, command->name,
                          command->operands, command->flags);
    return PITH_OK;
}

pith_status parse_arguments(cli_job *job, int count, char **words)
{
    grammar g;
    build_grammar(job->command, &g);
    PITH_TRY(set_defaults(job));
    opterr = 0;
    for (int at = optind, code;
         (code = getopt_long(count, words, g.letters, g.options, NULL)) != -1; at = optind) {
        PITH_TRY(code == OPERAND ? take_operand(job, optarg) : take_flag(job, &g, code, words[at]));
        if (job->flags[FLAG_HELP].given)
            return PITH_OK;
    }
    for (int at = optind; at < count; at++) /* after "--" */
        PITH_TRY(take_operand(job, words[at]));
    return check_complete(job);
}
