#include "base/error.h"
#include "support.h"

pith_data float_rows(const float *values, size_t rows, size_t features)
{
    return (pith_data){.values = values, .type = PITH_F32, .rows = rows, .features = features};
}

pith_data random_rows(size_t rows, size_t features, double density)
{
    float *values = FLOATS(rows * features);
    for (size_t i = 0; i < rows * features; i++)
        values[i] = random_chance(density) ? random_uniform(0, 1) : 0;
    return float_rows(values, rows, features);
}

pith_data pattern_rows(size_t rows, size_t features)
{
    uint8_t *values = scratch(rows, features);
    int32_t *labels = scratch(rows, sizeof *labels);
    for (size_t row = 0; row < rows; row++) {
        size_t pattern = random_between(0, 3);
        labels[row] = (int32_t)pattern;
        for (size_t j = 0; j < features; j++)
            if (random_chance(j % 4 == pattern ? 0.95 : 0.05))
                values[row * features + j] = (uint8_t)random_between(200, 255);
    }
    return (pith_data){
        .values = values, .type = PITH_U8, .rows = rows, .features = features, .labels = labels};
}

pith_data table_rows(size_t rows, size_t features)
{
    float *values = FLOATS(rows * features);
    for (size_t row = 0; row < rows; row++) {
        float factor = random_normal();
        for (size_t j = 0; j < features; j++)
            values[row * features + j] = (float)(j + 1) * (10 + factor + 0.3F * random_normal());
    }
    return float_rows(values, rows, features);
}

pith_data some_rows(pith_data data, size_t first, size_t count)
{
    size_t *select = scratch(count, sizeof *select);
    for (size_t i = 0; i < count; i++)
        select[i] = data.select ? data.select[first + i] : first + i;
    data.select = select;
    data.rows = count;
    return data;
}

pith_status apply_settings(pith_config *config, const char *settings)
{
    char name[32], text[64];
    for (int used; sscanf(settings, " %31[^=]=%63s%n", name, text, &used) == 2; settings += used)
        PITH_TRY(pith_config_set(config, name, text, &last_error));
    cr_assert(settings[strspn(settings, " ")] == '\0', "not a setting: %s", settings);
    return PITH_OK;
}

pith_config config_of(size_t features, const char *settings)
{
    pith_config config;
    pith_config_init(&config, (uint32_t)features);
    OK(apply_settings(&config, settings));
    if (config.conv.count && !config.shape.width && features % 4 == 0)
        config.shape = (pith_shape){4, (uint32_t)features / 4, 1};
    return config;
}

pith_model *model_from(const pith_config *config, pith_options options)
{
    pith_model *model = NULL;
    OK(pith_create(config, &options, &model, &last_error));
    return model;
}

pith_model *model_of(size_t features, const char *settings)
{
    pith_config config = config_of(features, settings);
    return model_from(&config, (pith_options){0});
}

pith_model *saved_and_loaded(const pith_model *model, pith_options options)
{
    void *bytes = NULL;
    size_t size = 0;
    pith_model *copy = NULL;
    OK(pith_save_memory(model, &bytes, &size, &last_error));
    OK(pith_load_memory(bytes, size, &options, &copy, &last_error));
    free(bytes);
    return copy;
}

pith_info info_of(const pith_model *model)
{
    pith_info info;
    pith_get_info(model, &info);
    return info;
}

const char *objective_at(size_t index)
{
    static const char *const objectives[] = {
        "",
        "hidden=none binarize=true",
        "hidden=70,33 activation=tanh samples=3 iwae=true",
        "likelihood=gaussian scaling=standard missing=true samples=2 denoise=0.2",
        "likelihood=mse classes=4 beta=2 free-bits=0.1 kl-warmup=1.5 weight-decay=0.1",
        "likelihood=l1 denoise=0.1 denoise-kind=gaussian lr-schedule=cosine lr-warmup=3",
        "model=ae activation=sigmoid contractive=0.1 sparsity=0.01 mean-bias=true",
        "clip-norm=0.5 adam-beta1=0.5 adam-beta2=0.9 adam-epsilon=1e-3 lr-schedule=linear",
        "likelihood=gaussian freeze=encoder weight-decay=0.1",
        "conv=5 likelihood=mse freeze=decoder clip-norm=0.5",
        "conv=5,9 hidden=none",
        "conv=6,5 norm=batch dropout=0.1 samples=2",
        "hidden=33,33 norm=layer residual=true",
        "conv=7 norm=layer residual=true model=ae sparsity=0.01",
        "conv=18 likelihood=gaussian classes=4 samples=2 iwae=true activation=tanh mean-bias=true",
        "decoder=autoregressive decoder-width=9 prior=mixture prior-components=5 free-bits=0.1",
        "decoder=autoregressive conv=3 decoder-width=11 decoder-reach=1 samples=2 iwae=true",
        "flow=2 latent=3 prior=mixture prior-components=3 samples=2 iwae=true classes=4",
    };
    return index < COUNT_OF(objectives) ? objectives[index] : NULL;
}

typedef pith_status (*tensor_reader)(const pith_model *, const char *, float *, size_t,
                                     pith_error *);

static float *read_tensors(const pith_model *model, tensor_reader read)
{
    float *values = FLOATS(info_of(model).parameters), *next = values;
    pith_tensor_info info;
    for (size_t i = 0; pith_tensor_at(model, i, &info); i++, next += info.count)
        OK(read(model, info.name, next, info.count, &last_error));
    return values;
}

float *weights_of(const pith_model *model) { return read_tensors(model, pith_get_tensor); }
float *gradients_of(const pith_model *model) { return read_tensors(model, pith_get_gradient); }

void set_weights(pith_model *model, const float *weights)
{
    pith_tensor_info info;
    for (size_t i = 0; pith_tensor_at(model, i, &info); i++, weights += info.count)
        OK(pith_set_tensor(model, info.name, weights, info.count, &last_error));
}

size_t tensor_offset(const pith_model *model, const char *name, pith_tensor_info *info)
{
    pith_tensor_info own;
    info = info ? info : &own;
    for (size_t i = 0, offset = 0; pith_tensor_at(model, i, info); i++, offset += info->count)
        if (strcmp(info->name, name) == 0)
            return offset;
    return SIZE_MAX;
}

void fill_tensor(pith_model *model, const char *name, float value)
{
    pith_tensor_info info;
    cr_assert_neq(tensor_offset(model, name, &info), SIZE_MAX, "no tensor %s", name);
    float *values = FLOATS(info.count);
    for (size_t i = 0; i < info.count; i++)
        values[i] = value;
    OK(pith_set_tensor(model, name, values, info.count, &last_error));
}

bool same_weights(const pith_model *a, const pith_model *b)
{
    return same_bits(weights_of(a), weights_of(b), info_of(a).parameters * sizeof(float));
}

bool same_files(const pith_model *a, const pith_model *b)
{
    void *bytes[2] = {NULL, NULL};
    size_t size[2] = {0, 0};
    OK(pith_save_memory(a, &bytes[0], &size[0], &last_error));
    OK(pith_save_memory(b, &bytes[1], &size[1], &last_error));
    bool same = size[0] == size[1] && same_bits(bytes[0], bytes[1], size[0]);
    free(bytes[0]);
    free(bytes[1]);
    return same;
}
