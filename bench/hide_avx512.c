/* Preloaded into a process, makes the CPU seem to lack AVX-512: ONNX Runtime and JAX's products
 * obey no switch for that. Linux traps each CPUID instruction, and the handler answers it with
 * fewer features. */
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum { FEATURES_LEAF = 7 };

static long allow_cpuid(int allowed) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed); }

static void answer(int number, siginfo_t *info, void *context)
{
    static const unsigned char cpuid[] = {0x0f, 0xa2};
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const void *instruction;
    memcpy(&instruction, &registers[REG_RIP], sizeof instruction);
    if (info->si_code != SI_KERNEL || memcmp(instruction, cpuid, sizeof cpuid) != 0) {
        signal(number, SIG_DFL); /* a real fault, which now recurs */
        return;
    }
    const unsigned leaf = (unsigned)registers[REG_RAX], part = (unsigned)registers[REG_RCX];
    unsigned a, b, c, d;
    allow_cpuid(1);
    __cpuid_count(leaf, part, a, b, c, d);
    allow_cpuid(0);
    if (leaf == FEATURES_LEAF && part == 0) {
        b &= ~(unsigned)(bit_AVX512F | bit_AVX512DQ | bit_AVX512IFMA | bit_AVX512CD | bit_AVX512BW |
                         bit_AVX512VL);
        c &= ~(unsigned)(bit_AVX512VBMI | bit_AVX512VBMI2 | bit_AVX512VNNI | bit_AVX512BITALG |
                         bit_AVX512VPOPCNTDQ);
    } else if (leaf == FEATURES_LEAF && part == 1) {
        a &= ~(unsigned)bit_AVX512BF16;
    }
    registers[REG_RAX] = a;
    registers[REG_RBX] = b;
    registers[REG_RCX] = c;
    registers[REG_RDX] = d;
    registers[REG_RIP] += sizeof cpuid;
}

__attribute__((constructor)) static void hide(void)
{
    unsigned a, b, c, d;
    if (!__get_cpuid_count(FEATURES_LEAF, 0, &a, &b, &c, &d) || !(b & bit_AVX512F))
        return;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = answer, .sa_flags = SA_SIGINFO}, NULL);
    if (allow_cpuid(0) != 0)
        fputs("This CPU cannot hide its AVX-512, so some peers will still use it.\n", stderr);
}
