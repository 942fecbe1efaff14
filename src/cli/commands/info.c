#include "cli/command.h"
#include "cli/console.h"
#include "cli/machine.h"
#include "cli/progress.h"

#include <inttypes.h>
#include <string.h>

static json_t *setting_as_json(const pith_setting *setting, const char *text)
{
    bool literal = setting->type == PITH_SETTING_FLAG || setting->type == PITH_SETTING_INTEGER ||
                   setting->type == PITH_SETTING_REAL;
    json_t *parsed = literal ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
    return parsed ? parsed : json_string(text);
}

static json_t *settings_as_json(const pith_config *config)
{
    json_t *object = json_object();
    const pith_setting *setting;
    pith_setting_text value;
    for (size_t i = 0; (setting = pith_setting_at(i)); i++)
        if (pith_config_get(config, setting->name, &value, NULL) == PITH_OK)
            json_object_set_new(object, setting->name, setting_as_json(setting, value.text));
    return object;
}

static json_t *tensors_as_json(const pith_model *model)
{
    json_t *object = json_object();
    pith_tensor_info tensor;
    for (size_t i = 0; pith_tensor_at(model, i, &tensor); i++) {
        json_t *shape = json_array();
        for (unsigned axis = 0; axis < tensor.rank; axis++)
            json_array_append_new(shape, json_integer((json_int_t)tensor.shape[axis]));
        json_object_set_new(object, tensor.name, shape);
    }
    return object;
}

static json_t *types_as_json(const cli_job *job)
{
    json_t *array = json_array();
    for (size_t j = 0; j < job->stored->columns.count; j++)
        json_array_append_new(
            array, json_string(pith_column_type_name(pith_get_column_type(job->model, j))));
    return array;
}

static void print_model_as_json(const cli_job *job, const pith_info *info)
{
    json_t *line = json_object();
    put_count(line, "parameters", info->parameters);
    put_count(line, "epochs", info->epochs);
    put_count(line, "steps", info->steps);
    if (info->best_epoch)
        put_count(line, "best_epoch", info->best_epoch);

    pith_calibration calibration = pith_get_calibration(job->model);
    if (calibration.rows) {
        put_number(line, "threshold", calibration.threshold);
        put_number(line, "false_alarms", calibration.false_alarms);
    }
    json_object_set_new(line, "columns", array_of_names(job->stored->columns));
    json_object_set_new(line, "types", types_as_json(job));
    json_object_set_new(line, "classes", array_of_names(job->stored->classes));
    json_object_set_new(line, "settings", settings_as_json(pith_get_config(job->model)));
    json_object_set_new(line, "tensors", tensors_as_json(job->model));
    print_json(line);
}

static void print_state(const cli_job *job, const pith_info *info)
{
    print_field("parameters", "%zu", info->parameters);
    size_t count;
    const pith_epoch *history = pith_history(job->model, &count);
    if (info->steps)
        print_field("trained", "%u of %u epochs, %" PRIu64 " steps%s", info->epochs,
                    pith_get_config(job->model)->epochs, info->steps,
                    info->stopped_early ? "; stopped early" : "");
    if (count)
        print_field("last epoch", "%s", describe_losses(&history[count - 1]).text);
    if (info->best_epoch)
        print_field("best epoch", "%u, whose weights are in use", info->best_epoch);

    pith_calibration calibration = pith_get_calibration(job->model);
    if (calibration.rows)
        print_field("threshold", "%.4g, for %.2g%% false alarms, from %zu rows",
                    calibration.threshold, 100 * calibration.false_alarms, calibration.rows);
    print_names("columns", job->stored->columns.text, job->stored->columns.count);
    print_names("labels", job->stored->classes.text, job->stored->classes.count);
}

static void print_model(const cli_job *job, const pith_info *info)
{
    print_state(job, info);
    putchar('\n');
    const pith_setting *setting;
    pith_setting_text value;
    for (size_t i = 0; (setting = pith_setting_at(i)); i++)
        if (pith_config_get(pith_get_config(job->model), setting->name, &value, NULL) == PITH_OK)
            print_field(setting->name, "%s", value.text);
    putchar('\n');
    pith_tensor_info tensor;
    for (size_t i = 0; pith_tensor_at(job->model, i, &tensor); i++) {
        printf("%-32s", tensor.name);
        for (unsigned axis = 0; axis < tensor.rank; axis++)
            printf("%s%zu", axis ? " x " : " ", tensor.shape[axis]);
        putchar('\n');
    }
}

static pith_status info(cli_job *job)
{
    bool json = job->flags[FLAG_JSON].given;
    if (!job->model_path) {
        if (json)
            print_json(machine_as_json(job));
        else
            print_machine(job);
        return PITH_OK;
    }
    PITH_TRY(job_load_model(job));
    pith_info state;
    pith_get_info(job->model, &state);
    (json ? print_model_as_json : print_model)(job, &state);
    return PITH_OK;
}

const cli_command info_command = {
    .name = "info",
    .bit = INFO,
    .operands = "[MODEL]",
    .flags = "",
    .summary = "describe this machine, or a model file",
    .details = "Prints the version, the CPU, its instruction sets and the kernels chosen. Given "
               "MODEL, prints how far it is trained, its columns, labels, settings and tensors.",
    .example = "pith info model.safetensors",
    .run = info,
};
