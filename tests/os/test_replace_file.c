#include "folder.h"
#include "os/files.h"
#include "os/paths.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

FOLDER_SUITE(replace_file);

static pith_error error;

static bool write_text(FILE *file, void *text) { return fputs(text, file) >= 0; }

static pith_status replace(const char *path, const char *text)
{
    return pith_replace_file(path, write_text, (void *)text, &error);
}

static struct stat status_of(const char *path)
{
    struct stat status;
    cr_assert_eq(lstat(path, &status), 0, "%s", path);
    return status;
}

static void need_root(void)
{
    if (getuid() != 0 || chown(".", STRANGER, STRANGER) != 0)
        cr_skip_test("only root can give files away");
}

Test(replace_file, links_are_followed_whether_or_not_they_dangle)
{
    put_file("a/b/kept", "");
    cr_assert(symlink("a/second", "first") == 0 && symlink("b/model", "a/second") == 0);
    for (const char *text = "xy"; *text; text++) {
        cr_expect_eq(pith_check_replaceable("first", &error), PITH_OK);
        cr_expect_eq(replace("first", text), PITH_OK);
        cr_expect_str_eq(file_text("a/b/model"), text);
        cr_expect(S_ISLNK(status_of("first").st_mode) && S_ISLNK(status_of("a/second").st_mode));
    }
    cr_assert(symlink("no/folder", "lost") == 0 && symlink("circle", "circle") == 0);
    const char *const nowhere[] = {"lost", "circle", "new/", "", "a", "a/b/kept/x"};
    for (size_t i = 0; i < sizeof nowhere / sizeof *nowhere; i++) {
        cr_expect_eq(pith_check_replaceable(nowhere[i], &error), PITH_IO, "%s", nowhere[i]);
        cr_expect_eq(replace(nowhere[i], "x"), PITH_IO, "%s", nowhere[i]);
    }
    cr_expect_str_eq(folder_listing(), "a\ncircle\nfirst\nlost\n");
}

Test(replace_file, the_owner_group_and_permissions_are_kept)
{
    need_root();
    put_file("m", "old");
    cr_assert(chown("m", 1234, 5678) == 0 && chmod("m", 0640) == 0);
    cr_expect(replace("m", "new") == PITH_OK && pith_create_like("like", "m", &error) == PITH_OK);
    const struct stat made[] = {status_of("m"), status_of("like")};
    for (size_t i = 0; i < 2; i++)
        cr_expect(made[i].st_uid == 1234 && made[i].st_gid == 5678 &&
                  (made[i].st_mode & 0777) == 0640);
}

Test(replace_file, a_user_keeps_what_they_can_and_takes_nobodys_file)
{
    need_root();
    const char *const names[] = {"theirs", "shared", "foreign_group"};
    const uid_t owners[] = {1234, STRANGER, STRANGER};
    const gid_t groups[] = {5678, 5678, 999};
    for (size_t i = 0; i < 3; i++) {
        put_file(names[i], "old");
        cr_assert(chown(names[i], owners[i], groups[i]) == 0 && chmod(names[i], 0664) == 0);
    }
    stop_being_root(5678);
    cr_expect(pith_check_replaceable("theirs", &error) && strstr(error.message, "another user"));
    cr_expect(replace("theirs", "new") && strstr(error.message, "another user"));
    cr_expect_str_eq(file_text("theirs"), "old");
    cr_expect(replace("shared", "new") == PITH_OK && status_of("shared").st_gid == 5678);
    cr_expect_eq(replace("foreign_group", "new"), PITH_OK);
    cr_expect_eq(status_of("foreign_group").st_mode & 0777, 0644);
    cr_expect_str_eq(folder_listing(), "foreign_group\nshared\ntheirs\n");
}

Test(replace_file, a_file_that_is_mounted_on_its_own_is_found_beforehand)
{
    put_file("host", "old");
    put_file("my model", "");
    cr_assert_eq(symlink("my model", "link"), 0);
    /* The mount exists for this process alone. */
    if (unshare(getuid() ? CLONE_NEWUSER | CLONE_NEWNS : CLONE_NEWNS) != 0 ||
        mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount("host", "my model", NULL, MS_BIND, NULL) != 0)
        cr_skip_test("no right to mount");
    cr_expect(pith_check_replaceable("my model", &error) && strstr(error.message, "its folder"));
    cr_expect(pith_check_replaceable("link", &error) && strstr(error.message, "its folder"));
    cr_expect_str_eq(file_text("host"), "old");
    umount("my model");
}

Test(replace_file, a_descriptor_is_written_where_it_stands)
{
    put_file("log", "before ");
    int log = open("log", O_WRONLY | O_APPEND | O_CLOEXEC);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", log);
    cr_expect(replace(path, "new") == PITH_OK && write(log, " after", 6) == 6);
    close(log);
    cr_expect_str_eq(file_text("log"), "before new after");
}

static bool stop_halfway(FILE *file, void *text)
{
    return write_text(file, text) && fflush(file) == 0 && raise(SIGSTOP) == 0 &&
           write_text(file, text);
}

/* A process that stands still in the middle of writing `text` twice. */
static pid_t start_writer(const char *text)
{
    pid_t writer = fork();
    if (writer == 0)
        _exit((int)pith_replace_file("m", stop_halfway, (void *)text, NULL));
    int status;
    cr_assert(waitpid(writer, &status, WUNTRACED) == writer && WIFSTOPPED(status));
    return writer;
}

static int end_writer(pid_t writer, int signal)
{
    int status = -1;
    kill(writer, signal);
    waitpid(writer, &status, 0);
    return status;
}

Test(replace_file, killed_writers_leave_nothing_after_the_next_and_live_ones_are_spared)
{
    put_file("m", "old");
    put_file("m.part", "a download");
    pid_t first = start_writer("a"), second = start_writer("b"), third = start_writer("c");
    cr_expect_eq(status_of("m.0.part").st_mode & 0777, 0600);
    end_writer(first, SIGKILL);
    end_writer(third, SIGKILL);
    cr_expect_str_eq(folder_listing(), "m\nm.0.part\nm.1.part\nm.2.part\nm.part\n");
    cr_expect_str_eq(file_text("m"), "old");

    cr_expect_eq(replace("m", "new"), PITH_OK);
    cr_expect_str_eq(file_text("m"), "new");
    cr_expect_str_eq(folder_listing(), "m\nm.1.part\nm.part\n");
    cr_expect_eq(end_writer(second, SIGCONT), 0);
    cr_expect_str_eq(file_text("m"), "bb");
    cr_expect_str_eq(folder_listing(), "m\nm.part\n");
}

Test(replace_file, racing_writers_all_succeed_and_the_file_is_always_whole)
{
    const char *const texts[] = {"a", "bb", "ccc", "dddd"};
    pid_t writers[4];
    for (size_t i = 0; i < 4; i++) {
        if ((writers[i] = fork()) != 0)
            continue;
        for (int round = 0; round < 50; round++) {
            if (pith_check_replaceable("m", NULL) || replace("m", texts[i]))
                _exit(1);
            const char *text = file_text("m");
            if (!*text || strcmp(text, texts[strlen(text) - 1]) != 0)
                _exit(2);
        }
        _exit(0);
    }
    for (size_t i = 0; i < 4; i++)
        cr_expect_eq(end_writer(writers[i], 0), 0);
    cr_expect_str_eq(folder_listing(), "m\n");
}

Test(replace_file, a_message_holds_no_control_codes)
{
    cr_expect_eq(replace("no/\033[1m\xc2\x9b\xc3\x9b", "x"), PITH_IO);
    cr_expect(strstr(error.message, "no/ [1m  \xc3\x9b:"));
}
