#include "cli/command.h"
#include "cli/console.h"
#include "cli/findings.h"

static void print_as_json(const cli_job *job, const pith_evaluation *result,
                          const pith_annealing *annealed, const pith_diagnosis *diagnosis)
{
    json_t *line = json_object();
    put_count(line, "rows", result->rows);
    put_number(line, "loss", result->loss);
    put_number(line, "reconstruction", result->reconstruction);
    put_number(line, "kl", result->kl);
    put_count(line, "active_units", result->active_units);
    json_object_set_new(line, "kl_per_unit",
                        array_of_numbers(result->kl_per_unit, pith_get_config(job->model)->latent));
    if (job->flags[FLAG_DRAWS].given)
        put_number(line, "nll", result->nll);
    if (annealed->rows) {
        put_number(line, "ais_nll", annealed->nll);
        put_number(line, "ais_gap", annealed->loss - annealed->nll);
        put_number(line, "encoder_gap", annealed->encoder_gap);
        put_number(line, "ais_acceptance", annealed->acceptance);
    }
    json_object_set_new(line, "findings", findings_as_json(diagnosis));
    print_json(line);
}

static void print_as_text(const cli_job *job, const pith_evaluation *result,
                          const pith_annealing *annealed, const pith_diagnosis *diagnosis)
{
    const pith_config *config = pith_get_config(job->model);
    print_field("rows", "%zu", result->rows);
    print_field("loss", "%.3f nats per row", result->loss);
    if (pith_capabilities(config) & PITH_HAS_POSTERIOR) {
        print_field("reconstruction", "%.3f", result->reconstruction);
        print_field("KL", "%.3f", result->kl);
    }
    if (job->flags[FLAG_DRAWS].given)
        print_field("NLL", "%.3f from %s importance samples", result->nll,
                    job->flags[FLAG_DRAWS].text);
    if (annealed->rows) {
        print_field("NLL by AIS", "%.3f from %s steps, with %.0f%% of moves accepted",
                    annealed->nll, job->flags[FLAG_AIS].text, 100 * annealed->acceptance);
        print_field("gap to the ELBO", "%.3f, of which %.3f is the encoder's",
                    annealed->loss - annealed->nll, annealed->encoder_gap);
    }
    print_field("active units", "%u of %u", result->active_units, config->latent);
    putchar('\n');
    print_findings(diagnosis);
}

static pith_status eval(cli_job *job)
{
    if (job->flags[FLAG_CHAINS].given && !job->flags[FLAG_AIS].given)
        return WRONG_CALL(job, "--chains needs --ais STEPS");
    PITH_TRY(job_load_model(job));
    PITH_TRY(job_read_data(job));
    pith_annealing annealed = {0};
    const pith_anneal_settings settings = {.steps = (uint32_t)job->flags[FLAG_AIS].whole,
                                           .chains = (uint32_t)job->flags[FLAG_CHAINS].whole,
                                           .seed = job->asked.seed};
    if (settings.steps)
        PITH_TRY(pith_anneal(job->model, &job->data->data, &settings, &annealed, job->error));
    pith_evaluation result;
    PITH_TRY(pith_evaluate(job->model, &job->data->data, (uint32_t)job->flags[FLAG_DRAWS].whole,
                           job->asked.seed, &result, job->error));
    pith_analysis_options options = job_analysis_options(job);
    pith_diagnosis diagnosis;
    PITH_TRY(pith_diagnose(job->model, &job->data->data, &result, &job->data->shape, &options,
                           &diagnosis, job->error));
    (job->flags[FLAG_JSON].given ? print_as_json : print_as_text)(job, &result, &annealed,
                                                                  &diagnosis);
    return PITH_OK;
}

const cli_command eval_command = {
    .name = "eval",
    .bit = EVAL,
    .operands = "MODEL DATA",
    .flags = "",
    .summary = "measure a model's loss, and say what is wrong with it",
    .details =
        "Prints the loss (for a VAE, the negative ELBO in nats per row, with z sampled), its "
        "two parts, the active latent units, and each finding with its evidence and remedy.",
    .example = "pith eval model.safetensors mnist --samples 500",
    .run = eval,
};
