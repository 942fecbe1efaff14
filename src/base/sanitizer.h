/* Defines PITH_ASAN and PITH_TSAN under those sanitizers, in GCC and Clang alike. */
#ifndef PITH_BASE_SANITIZER_H
#define PITH_BASE_SANITIZER_H

#ifdef __has_feature
#define PITH_HAS_FEATURE(name) __has_feature(name)
#else
#define PITH_HAS_FEATURE(name) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || PITH_HAS_FEATURE(address_sanitizer)
#define PITH_ASAN
#endif
#if defined(__SANITIZE_THREAD__) || PITH_HAS_FEATURE(thread_sanitizer)
#define PITH_TSAN
#endif

#endif
