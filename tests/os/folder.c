#include "folder.h"

#include <ftw.h>
#include <glob.h>
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[] = "/tmp/pith-os-XXXXXX";
static char text_read[1024];

void enter_folder(void) { cr_assert(mkdtemp(folder) && chdir(folder) == 0); }

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void leave_folder(void) { nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS); }

void put_file(const char *path, const char *text)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        char parent[256];
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdir(parent, 0777);
    }
    FILE *file = fopen(path, "w");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0, "%s", path);
}

const char *file_text(const char *path)
{
    FILE *file = fopen(path, "r");
    cr_assert(file, "no %s", path);
    text_read[fread(text_read, 1, sizeof text_read - 1, file)] = '\0';
    fclose(file);
    return text_read;
}

const char *folder_listing(void)
{
    glob_t found = {0};
    glob("*", 0, NULL, &found);
    text_read[0] = '\0';
    for (size_t i = 0, used = 0; i < found.gl_pathc && used < sizeof text_read; i++)
        used +=
            (size_t)snprintf(text_read + used, sizeof text_read - used, "%s\n", found.gl_pathv[i]);
    globfree(&found);
    return text_read;
}

void stop_being_root(unsigned group)
{
    if (getuid() != 0)
        return;
    const gid_t groups[] = {group};
    cr_assert(chown(folder, STRANGER, STRANGER) == 0 && setgroups(1, groups) == 0 &&
              setgid(STRANGER) == 0 && setuid(STRANGER) == 0);
}
