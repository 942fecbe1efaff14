/* A build without files. */
#include "os/files.h"

#include "base/error.h"
#include "os/cpu.h"

static const char LACKING[] = "this build has no files; configure it with PITH_FILES=ON";

pith_status pith_map_file(const char *path, pith_mapping *mapping, pith_error *error)
{
    (void)path, (void)mapping;
    return PITH_FAIL(error, PITH_UNSUPPORTED, "%s", LACKING);
}

void pith_unmap_file(pith_mapping mapping) { (void)mapping; }

pith_status pith_replace_file(const char *path, pith_write_fn writer, void *user, pith_error *error)
{
    (void)writer, (void)user;
    return PITH_FAIL(error, PITH_UNSUPPORTED, "cannot write %s: %s", path, LACKING);
}

/* Only a file can tell. */
bool pith_cores_run_in_order(void) { return false; }
