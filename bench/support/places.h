/* Where gclab's own files are: found from the running executable, in the build tree or wherever the installed
 * tree now stands. The caller frees each path. None of them checks that the file exists. */
#ifndef BENCH_SUPPORT_PLACES_H
#define BENCH_SUPPORT_PLACES_H

/* A file that is built in `build_folder`, such as "workloads/capture", and installed in `private_dir`. */
char *places_private_file(const char *build_folder, const char *name);

/* The same, for one that is installed with the libraries. */
char *places_library(const char *build_folder, const char *name);
/* The folder that has gclab/ in it: `source_path` in the checkout, or that of the installed headers. */
char *places_headers(const char *source_path);

/* A file or folder that is `source_path` in the checkout, such as "workloads/traces", and `installed_path`
 * under `data_dir`, such as "traces". */
char *places_data_file(const char *source_path, const char *installed_path);

#endif
