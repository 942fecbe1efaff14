#include "cli/machine.h"

#include "cli/console.h"
#include "os/process.h"

typedef struct machine {
    char cpu[256];
    const char *available[PITH_ISA_COUNT];
    size_t available_count;
    const char *chosen;
} machine;

static machine inspect(const cli_job *job)
{
    machine found = {.available_count = 0};
    pith_cpu_name(found.cpu, sizeof found.cpu);
    for (pith_isa isa = PITH_ISA_SCALAR; isa < PITH_ISA_COUNT; isa++)
        if (pith_isa_available(isa))
            found.available[found.available_count++] = pith_isa_name(isa);
    pith_isa asked = job_options(job).isa;
    found.chosen = pith_isa_name(asked == PITH_ISA_AUTO ? pith_isa_best() : asked);
    return found;
}

void print_machine(const cli_job *job)
{
    machine found = inspect(job);
    print_field("version", "%s", pith_version());
    print_field("CPU", "%s", found.cpu);
    print_field("usable cores", "%u", pith_usable_cores());
    print_names("instruction sets", found.available, found.available_count);
    print_field("kernels", "%s", found.chosen);
}

json_t *machine_as_json(const cli_job *job)
{
    machine found = inspect(job);
    json_t *object = json_object();
    put_text(object, "version", pith_version());
    put_text(object, "cpu", found.cpu);
    put_count(object, "cores", pith_usable_cores());
    json_object_set_new(object, "isas",
                        array_of_names((pith_names){found.available_count, found.available}));
    put_text(object, "isa", found.chosen);
    return object;
}
