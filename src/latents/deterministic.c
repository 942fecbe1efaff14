/* A plain auto-encoder's latent: the encoder's output is the code. */
#include "latents/latent.h"

static pith_id add(pith_draft *d, pith_id posterior) { return d->graph.draw = posterior; }

const pith_latent_kind pith_deterministic_latent = {
    .heads = {"encoder.fc_mu"}, .head_count = 1, .add = add};
