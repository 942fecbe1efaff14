/* The kind of cores, read from mock lists of them. */
#include "folder.h"
#include "os/posix/proc.h"

FOLDER_SUITE(core_kinds);

#define CORE(maker, part)                                                                          \
    "processor\t: 0\nCPU implementer\t: " maker "\nCPU variant\t: 0x0\nCPU part\t: " part "\n\n"
#define A53 CORE("0x41", "0xd03")
#define A72 CORE("0x41", "0xd08")

static bool in_order(const char *cpuinfo)
{
    put_file("proc/cpuinfo", cpuinfo);
    return pith_lists_only_in_order_cores(".");
}

Test(core_kinds, in_order_only_if_every_core_is)
{
    cr_expect_not(pith_lists_only_in_order_cores("."));
    cr_expect(in_order(A53 A53 A53 A53 "Model\t\t: Raspberry Pi 3 Model B\n"));
    cr_expect(in_order(CORE("0x41", "0xc07")));
    cr_expect_not(in_order(A72 A72));
    cr_expect_not(in_order(A53 A53 A72));
    cr_expect_not(in_order(A72 A53));
    cr_expect_not(in_order(CORE("0x48", "0xd01")), "another maker's numbers mean other cores");
    cr_expect_not(in_order("processor\t: 0\nvendor_id\t: AuthenticAMD\n"));
}
