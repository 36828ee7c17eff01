/* The version of the interface that the C API follows. */
#ifndef INLAY_COMPAT_LIBMATHDX_H
#define INLAY_COMPAT_LIBMATHDX_H

/* NOLINTBEGIN(readability-identifier-naming, modernize-*): it is C, and the interface fixes its names */
#include "libcommondx.h"

#define LIBMATHDX_VER_MAJOR 0
#define LIBMATHDX_VER_MINOR 4
#define LIBMATHDX_VER_PATCH 1
#define LIBMATHDX_COMMIT "inlay"

#ifdef __cplusplus
extern "C" {
#endif

/* 1000 * major + 100 * minor + patch. */
LIBMATHDX_API commondxStatusType mathdxGetVersion(int* version);
LIBMATHDX_API commondxStatusType mathdxGetVersionEx(int* major, int* minor, int* patch);
LIBMATHDX_API commondxStatusType mathdxGetPackageVersion(int* year, int* month, int* patch);
/* "inlay" and its own version, in a static string. */
LIBMATHDX_API commondxStatusType mathdxGetCommit(const char** commit);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(readability-identifier-naming, modernize-*) */
#endif
