#include "cli/command.h"
#include "cli/console.h"
#include "cli/json.h"
#include "cli/setup.h"

#include <string.h>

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

static json_t *array_of_texts(const char *const *texts, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_string(texts[i]));
    return array;
}

static void add_operation(const pith_operation_info *op, void *list)
{
    json_t *entry = json_object(), *updates = json_object();
    put_text(entry, "name", op->name);
    put_text(entry, "kind", op->kind);
    put_count(entry, "width", op->width);
    json_object_set_new(entry, "inputs", array_of_texts(op->inputs, op->input_count));
    for (size_t i = 0; i < op->parameter_count; i++)
        put_text(updates, op->parameters[i], op->updates[i]);
    json_object_set_new(entry, "parameters", updates);
    put_text(entry, "forward_in", op->forward_in);
    put_text(entry, "backward_in", op->backward_in);
    json_array_append_new(list, entry);
}

static void print_fusion(const pith_operation_info *op, const char *direction, const char *host)
{
    if (host && strcmp(host, op->name) != 0)
        printf("; %s in %s", direction, host);
}

static void print_operation(const pith_operation_info *op, void *unused)
{
    (void)unused;
    printf("%-24s %8zu  %s(", op->name, op->width, op->kind);
    for (size_t i = 0; i < op->input_count; i++)
        printf("%s%s", i ? ", " : "", op->inputs[i]);
    putchar(')');
    for (size_t i = 0; i < op->parameter_count; i++)
        printf("%s %s %s", i ? "," : ";", strrchr(op->parameters[i], '.') + 1, op->updates[i]);
    print_fusion(op, "forward", op->forward_in);
    print_fusion(op, "backward", op->backward_in);
    putchar('\n');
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
        json_t *line = json_object(), *buffers = json_array(), *operations = json_array();
        pith_status status = pith_arena_layout(&config, &options, add_buffer, buffers, job->error);
        if (status == PITH_OK)
            status = pith_list_operations(&config, &options, add_operation, operations, job->error);
        put_count(line, "arena_bytes", bytes);
        json_object_set_new(line, "buffers", buffers);
        json_object_set_new(line, "operations", operations);
        if (status == PITH_OK)
            print_json(line);
        else
            json_decref(line);
        return status;
    }
    printf("%-24s %8s  %s\n", "operation", "width", "kind(inputs); updates; fusion");
    PITH_TRY(pith_list_operations(&config, &options, print_operation, NULL, job->error));
    printf("\n%12s %12s  %-8s %s\n", "offset", "bytes", "stages", "buffer");
    PITH_TRY(pith_arena_layout(&config, &options, print_buffer, NULL, job->error));
    printf("\narena: %zu bytes (%.2f MiB)\n", bytes, mebibytes(bytes));
    return PITH_OK;
}

const cli_command plan_command = {
    .name = "plan",
    .bit = PLAN,
    .operands = "DATA",
    .flags = "",
    .summary = "show the operations and the memory that training would take",
    .details = "Takes train's flags, and prints the model's operations and the size and layout of "
               "its arena, without "
               "training or writing anything. Buffers that are live in different stages of a step "
               "share memory. The data set itself lies outside the arena.",
    .example = "pith plan mnist --hidden 200 --batch-size 32",
    .run = plan,
};
