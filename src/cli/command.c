#include "cli/command.h"

const cli_command *const commands[] = {
    &train_command,   &eval_command,   &report_command, &score_command,       &sample_command,
    &impute_command,  &encode_command, &decode_command, &reconstruct_command, &interpolate_command,
    &project_command, &plan_command,   &info_command,   &bench_command,       NULL,
};

const char program_summary[] = "train, diagnose and run variational auto-encoders on a CPU";

const char about_data[] =
    "DATA is a CSV, NumPy, IDX, PNG or JPEG file, gzipped or not; - for standard input; a folder "
    "of "
    "images, whose subfolders are labels; or an MNIST-style folder, where train takes the train-* "
    "files and tests on t10k-*, and the other commands take t10k-*.";

const char about_output[] =
    "Results go to standard output, progress and notices to standard error. The exit status is 0 "
    "on "
    "success, 2 for a wrong call, 1 for any other error, and 130 after Ctrl-C.";
