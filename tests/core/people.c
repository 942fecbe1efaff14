#include "people.h"

static const char *const jobs[] = {"clerk", "nurse", "pilot"}, *const sites[] = {"office", "ward"};

static pith_schema *last_schema;

__attribute__((destructor)) static void release_schema(void) { pith_schema_destroy(last_schema); }

static const pith_schema *people_schema(void)
{
    if (last_schema)
        return last_schema;
    pith_source_column columns[PEOPLE_COLUMNS] = {
        {.name = "job"},   {.name = "site"},  {.name = "age"},  {.name = "pay"},
        {.name = "bonus"}, {.name = "clock"}, {.name = "debt"}, {.name = "change"}};
    for (size_t j = 0; j < PEOPLE_COLUMNS; j++)
        pith_profile_number(&columns[j].profile, 0.5);
    const pith_source source = {.width = PEOPLE_COLUMNS,
                                .columns = columns,
                                .has_header = true,
                                .types = "job=category,site=category"};
    OK(pith_schema_create(&source, &last_schema, &last_error));
    double numbers[3];
    const size_t counts[] = {4, 3, 2};
    OK(pith_schema_number_categories(last_schema, JOB, (pith_names){3, jobs}, counts, numbers,
                                     &last_error));
    OK(pith_schema_number_categories(last_schema, SITE, (pith_names){2, sites}, counts, numbers,
                                     &last_error));
    return last_schema;
}

double number_of(const pith_data *data, size_t column, const char *word)
{
    return (double)pith_names_find(data->schema->categories[column], word);
}

pith_data people(size_t rows, double gaps)
{
    static const double pay[] = {20, 30, 80};
    double *values = scratch(rows, sizeof(double[PEOPLE_COLUMNS]));
    for (double *row = values; row < values + rows * PEOPLE_COLUMNS; row += PEOPLE_COLUMNS) {
        const size_t job = random_chance(0.5) ? 0 : random_between(1, 2);
        row[JOB] = (double)job;
        row[SITE] = job == 1;
        row[AGE] = (double)random_between(18, 70);
        row[PAY] = round(100 * (pay[job] + row[AGE] / 10 + random_normal())) / 100;
        row[BONUS] = random_chance(0.1) ? (double)random_between(100, 9000) : 0;
        row[CLOCK] = 1.7e9 + row[AGE] + random_normal() / 2.0;
        row[DEBT] = exp(1.5 * random_normal());
        row[CHANGE] = random_normal();
        for (size_t j = 0; j < PEOPLE_COLUMNS; j++)
            row[j] = random_chance(gaps) ? NAN : row[j];
    }
    return (pith_data){values, PITH_F64, rows, PEOPLE_COLUMNS, .schema = people_schema()};
}

pith_model *model_for(const pith_data *data, const char *settings, pith_options options)
{
    enum { MOST = 16 };
    char words[MOST][2][32];
    const char *names[MOST], *texts[MOST];
    size_t count = 0;
    for (int used;
         sscanf(settings, " %31[^=]=%31s%n", words[count][0], words[count][1], &used) == 2;
         settings += used, count++) {
        names[count] = words[count][0];
        texts[count] = words[count][1];
    }
    pith_config config;
    OK(pith_config_for_data(&config, data, NULL, false, names, texts, count, &last_error));
    pith_model *model = model_from(&config, options);
    if (data->schema)
        OK(pith_set_schema(model, data->schema, &last_error));
    return model;
}
