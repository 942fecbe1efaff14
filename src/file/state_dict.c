/* A file that PyTorch saved has no settings: they are read from its shapes. */
#include "base/error.h"
#include "file/contents.h"

#include <math.h>

static bool find_matrix(const pith_container *c, const char *name, pith_tensor_info *info)
{
    return pith_container_tensor(c, name, info) && info->rank == 2;
}

pith_status pith_infer_settings(const pith_container *c, pith_config *config, pith_error *error)
{
    pith_tensor_info info;
    if (!find_matrix(c, "encoder.fc_mu.weight", &info))
        return PITH_FAIL(error, PITH_BAD_FILE,
                         "it has neither pith's metadata nor a matrix encoder.fc_mu.weight");
    pith_config_init(config, (uint32_t)info.shape[1]);
    config->latent = (uint32_t)info.shape[0];
    pith_layers *hidden = &config->hidden;
    for (hidden->count = 0; hidden->count < PITH_MAX_LAYERS; hidden->count++) {
        char name[32];
        snprintf(name, sizeof name, "encoder.fc%u.weight", (unsigned)hidden->count + 1);
        if (!find_matrix(c, name, &info))
            break;
        hidden->width[hidden->count] = (uint32_t)info.shape[0];
        if (hidden->count == 0)
            config->features = (uint32_t)info.shape[1];
    }
    uint32_t side = (uint32_t)sqrt(config->features);
    if (side * side == config->features)
        config->shape = (pith_shape){side, side, 1};
    return pith_config_check(config, error) == PITH_OK ? PITH_OK : PITH_BAD_FILE;
}
