/* Lets a cross-built test start programs of its own architecture, as Criterion does for each test.
 *
 * QEMU passes execve on to the host's kernel, which refuses a foreign program. These definitions
 * take the C library's place and start that program under the emulator, PITH_EMULATOR, instead. */
#include <errno.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/sizes.h"

enum { MAX_ARGUMENTS = 256 };

__attribute__((visibility("default"))) int execve(const char *path, char *const argv[],
                                                  char *const envp[])
{
    syscall(SYS_execve, path, argv, envp);
    if (errno != ENOEXEC)
        return -1;

    static const char *const emulator[] = {PITH_EMULATOR, "-0"};
    const char *command[MAX_ARGUMENTS];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(emulator); i++)
        command[count++] = emulator[i];
    command[count++] = argv[0];
    command[count++] = path;
    for (size_t i = 1; count < MAX_ARGUMENTS; i++) {
        command[count++] = argv[i];
        if (!argv[i])
            return (int)syscall(SYS_execve, command[0], command, envp);
    }
    errno = E2BIG;
    return -1;
}

__attribute__((visibility("default"))) int execv(const char *path, char *const argv[])
{
    return execve(path, argv, environ);
}
