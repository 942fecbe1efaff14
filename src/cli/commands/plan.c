#include "cli/command.h"
#include "cli/console.h"
#include "cli/json.h"
#include "cli/setup.h"

static void add_buffer(const pith_buffer_info *buffer, void *list)
{
    json_t *entry = json_object();
    put_text(entry, "name", buffer->name);
    put_count(entry, "offset", buffer->offset);
    put_count(entry, "bytes", buffer->bytes);
    json_object_set_new(entry, "persistent", json_boolean(buffer->persistent));
    if (!buffer->persistent) {
        put_count(entry, "first_use", buffer->first_use);
        put_count(entry, "last_use", buffer->last_use);
    }
    json_array_append_new(list, entry);
}

static void print_buffer(const pith_buffer_info *buffer, void *unused)
{
    (void)unused;
    char lifetime[32] = "always";
    if (!buffer->persistent)
        snprintf(lifetime, sizeof lifetime, "%u-%u", buffer->first_use, buffer->last_use);
    printf("%12zu %12zu  %-8s %s\n", buffer->offset, buffer->bytes, lifetime, buffer->name);
}

static pith_status plan(cli_job *job)
{
    pith_config config;
    checkpoint run = {0};
    if (job->flags[FLAG_RESUME].given)
        PITH_TRY(find_checkpoint(job, &run));
    PITH_TRY(set_up_training(job, &run, &config));
    pith_options options = job_options(job);
    size_t bytes;
    PITH_TRY(pith_arena_bytes(&config, &options, &bytes, job->error));

    if (job->flags[FLAG_JSON].given) {
        json_t *line = json_object(), *buffers = json_array();
        pith_status status = pith_arena_layout(&config, &options, add_buffer, buffers, job->error);
        put_count(line, "arena_bytes", bytes);
        json_object_set_new(line, "buffers", buffers);
        if (status == PITH_OK)
            print_json(line);
        else
            json_decref(line);
        return status;
    }
    printf("%12s %12s  %-8s %s\n", "offset", "bytes", "stages", "buffer");
    PITH_TRY(pith_arena_layout(&config, &options, print_buffer, NULL, job->error));
    printf("\narena: %zu bytes (%.2f MiB)\n", bytes, mebibytes(bytes));
    return PITH_OK;
}

const cli_command plan_command = {
    .name = "plan",
    .bit = PLAN,
    .operands = "DATA",
    .flags = "",
    .summary = "show the memory that training would take",
    .details = "Takes train's flags, and prints the size and the layout of the arena without "
               "training or writing anything. Buffers that are live in different stages of a step "
               "share memory. The data set itself lies outside the arena.",
    .example = "pith plan mnist --hidden 200 --batch-size 32",
    .run = plan,
};
