/* A scratch folder for each test, and small files in it. */
#ifndef PITH_TESTS_OS_FOLDER_H
#define PITH_TESTS_OS_FOLDER_H

#include <criterion/criterion.h>

void enter_folder(void);
void leave_folder(void);
#define FOLDER_SUITE(name) TestSuite(name, .init = enter_folder, .fini = leave_folder)

/* Makes the folders on the way too. */
void put_file(const char *path, const char *text);

/* These two return text that lasts until the next call. The listing is sorted, a name a line. */
const char *file_text(const char *path);
const char *folder_listing(void);

enum { STRANGER = 54321 }; /* a user and a group that own nothing */

/* Root becomes STRANGER, who is also in `group`. Anybody else stays who they are. */
void stop_being_root(unsigned group);

#endif
