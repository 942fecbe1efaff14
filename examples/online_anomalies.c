/* Watches a pump's sensors from a static arena: scores each reading as it arrives, raises an alarm
 * for a strange one, and learns from the others one row at a time. */
#include <math.h>
#include <pith/pith.h>
#include <stdio.h>

enum { SENSORS = 4, BATCH = 300, LEARNING = 6000, END = 9000, LEAK_AT = 8000 };
static const char *const NAMES[SENSORS] = {"speed", "flow", "pressure", "current"};
static unsigned char arena[1 << 20];

/* Stands in for the hardware. All four follow the pump's load, until a leak drops the pressure to a
 * value that is ordinary by itself, but not at that speed. */
static void read_sensors(int time, float reading[SENSORS])
{
    static const float idle[SENSORS] = {900, 20, 2, 5}, swing[SENSORS] = {300, 8, 0.7F, 1.5F};
    static uint32_t noise = 1;
    float load = sinf(0.37F * (float)time);
    for (int i = 0; i < SENSORS; i++) {
        noise = noise * 1664525U + 1013904223U;
        reading[i] = idle[i] + swing[i] * (load + 0.2F * ((float)noise * 0x1p-32F - 0.5F));
    }
    if (time == LEAK_AT)
        reading[2] = idle[2] - swing[2];
}

static pith_data read_batch(int *time)
{
    static float readings[BATCH][SENSORS];
    for (int row = 0; row < BATCH; row++)
        read_sensors((*time)++, readings[row]);
    return (pith_data){.values = readings, .rows = BATCH, .features = SENSORS};
}

static void raise_alarm(int time, float score, const float excess[SENSORS])
{
    int worst = 0;
    for (int i = 1; i < SENSORS; i++)
        worst = excess[i] > excess[worst] ? i : worst;
    printf("alarm at %d: %s (score %.0f)\n", time, NAMES[worst], score);
}

static pith_status watch(pith_model *model, pith_error *error)
{
    /* One row cannot show the sensors' ranges, so the scaling comes from a first batch. */
    int time = 0;
    pith_data batch = read_batch(&time);
    pith_status status = pith_adapt(model, &batch, error);

    double threshold = INFINITY;
    for (; !status && time < END; time++) {
        if (time == LEARNING) {
            /* Training clears the model's threshold, so it is kept here. The margin of 10 nats
             * allows for the drift of a model that goes on learning. */
            batch = read_batch(&time);
            if ((status = pith_calibrate(model, &batch, 0.01, error)))
                break;
            threshold = pith_get_calibration(model).threshold + 10;
        }
        float reading[SENSORS], score, excess[SENSORS];
        read_sensors(time, reading);
        pith_data row = {.values = reading, .rows = 1, .features = SENSORS};
        if ((status = pith_score(model, &row, &score, excess, error)))
            break;
        if (score > threshold)
            raise_alarm(time, score, excess);
        else
            status = pith_train_step(model, &row, NULL, error);
    }
    return status;
}

int main(void)
{
    pith_config config;
    pith_config_init(&config, SENSORS);
    config.scaling = PITH_SCALE_STANDARD;
    config.likelihood = PITH_GAUSSIAN;
    config.hidden.width[0] = 16;
    config.latent = 1;
    config.batch_size = 1;
    pith_options options = {.threads = 1, .arena = arena, .arena_bytes = sizeof arena};

    pith_model *model = NULL;
    pith_error error;
    bool failed = pith_create(&config, &options, &model, &error) || watch(model, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    pith_destroy(model);
    return failed;
}
