#include "os/process.h"

#include <signal.h>
#include <string.h>
#include <sys/utsname.h>

static void catch_signal(int number, void (*handler)(int number))
{
    struct sigaction action = {.sa_handler = handler};
    sigemptyset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

void pith_catch_stop_signals(void (*handler)(int number))
{
    catch_signal(SIGINT, handler);
    catch_signal(SIGTERM, handler);
    catch_signal(SIGPIPE, handler);
    struct sigaction hangup;
    bool under_nohup = sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN;
    if (!under_nohup)
        catch_signal(SIGHUP, handler);
    catch_signal(SIGXFSZ, SIG_IGN);
}

/* x86 names its CPU; a Raspberry Pi names the board, further down. Others give the architecture. */
void pith_cpu_name(char *name, size_t size)
{
    struct utsname system;
    snprintf(name, size, "%s", uname(&system) == 0 ? system.machine : "unknown");
    FILE *file = fopen("/proc/cpuinfo", "r");
    if (!file)
        return;
    char line[256];
    while (fgets(line, sizeof line, file)) {
        const char *colon = strstr(line, ": ");
        if (colon && (!strncmp(line, "model name", 10) || !strncmp(line, "Model", 5)))
            snprintf(name, size, "%.*s", (int)strcspn(colon + 2, "\n"), colon + 2);
    }
    fclose(file);
}
